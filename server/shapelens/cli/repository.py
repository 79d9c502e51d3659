"""Paths as a code host knows them: from the root of the repository, wherever `check` was run."""

from __future__ import annotations

import os
from pathlib import Path


def repository_path(shown: str) -> str:
    """A file in no repository keeps the path that it is shown by."""
    given, here = Path(os.path.abspath(shown)), Path.cwd()
    real = Path(os.path.realpath(given))
    # A submodule has a `.git` of its own, but a job's annotations belong to the repository that it checked out.
    job = Path(os.path.realpath(workspace)) if (workspace := os.environ.get("GITHUB_WORKSPACE")) else None
    for root in (job if job and _is_root(job) else None, _root_above(here), _root_above(real.parent), job):
        for path in (real, given):
            if root and path.is_relative_to(root):
                return str(path.relative_to(root))
    return shown


def _root_above(folder: Path) -> Path | None:
    return next(filter(_is_root, (folder, *folder.parents)), None)


def _is_root(folder: Path) -> bool:
    return os.path.exists(folder / ".git")
