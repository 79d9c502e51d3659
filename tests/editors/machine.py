"""What the editor tests take from the machine, and what they keep from the editors."""

import os
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PATIENCE_S = int(os.environ.get("EDITOR_PATIENCE_S", 240))


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.fail(f"{names[0]} is not on PATH; docs/editors.md says how to install it", pytrace=False)


def write_script(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["#!/bin/sh", *lines, ""]))
    path.chmod(0o755)
    return path


def calls(target):
    """A line of a script that hands over to another program."""
    return f'exec {shlex.quote(str(target))} "$@"'


def environment(path, **variables):
    """An environment whose PATH is exactly these folders, with no Python environment active."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH") and not name.startswith("VSCODE_")
    }
    return inherited | {"PATH": os.pathsep.join(map(str, path))} | variables
