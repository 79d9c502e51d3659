"""What shapelens knows about libraries, with one folder for each. Imports only the rule API."""

import functools
import importlib
import pkgutil
from importlib.metadata import entry_points
from types import ModuleType

from shape_engine.rules import Library, Registry

ENTRY_POINT_GROUP = "shapelens.rules"


def libraries() -> dict[ModuleType, Library]:
    """By folder."""
    names = (found.name for found in pkgutil.iter_modules(__path__, f"{__name__}.") if found.ispkg)
    return {folder: folder.LIBRARY for folder in map(importlib.import_module, names) if hasattr(folder, "LIBRARY")}


def specs_in(folder: ModuleType) -> Registry:
    """The `specs` of every module in a folder."""
    gathered = Registry()
    for found in pkgutil.walk_packages(folder.__path__, f"{folder.__name__}."):
        if (specs := getattr(importlib.import_module(found.name), "specs", None)) is not None:
            gathered.include(specs)
    return gathered


@functools.cache
def load_registry() -> Registry:
    """The libraries in this package, and the rules that installed packages add."""
    from operator_specs import conventions

    registry = Registry()
    registry.conventions = conventions.CONVENTIONS
    registry.include(conventions.specs)
    for folder, library in libraries().items():
        registry.add_library(library, functools.partial(specs_in, folder))
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            specs = entry.load()
            if not isinstance(specs, Registry):
                raise TypeError(f"{entry.value} is not a Registry")
            registry.include(specs)
        except Exception as error:
            registry.problems.append(f"The rules of the plugin {entry.name} could not be loaded: {error}")
    return registry
