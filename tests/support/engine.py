"""The engine, as tests use it."""

from textwrap import dedent

from operator_specs import load_registry
from shape_engine.workspace import Workspace

PATH = "buffer.py"


def opened(source, path=PATH, **options):
    workspace = Workspace(load_registry(), **options)
    workspace.set_text(str(path), dedent(source))
    return workspace


def report_of(source, path=PATH, **options):
    return opened(source, path, **options).report(str(path))


def shapes_of(report):
    """The last hint of each name."""
    return {hint.name: hint.label.text for hint in report.hints}


def codes_of(report):
    return [diagnostic.code for diagnostic in report.diagnostics]
