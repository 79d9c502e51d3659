"""What shapelens knows about torch, einops and NumPy. Imports only the rule API."""

import functools
import importlib
import pkgutil
from importlib.metadata import entry_points

from shape_engine.rules import Registry

ENTRY_POINT_GROUP = "shapelens.rules"


@functools.cache
def load_registry() -> Registry:
    """The `specs` of every module in this package, and those that installed packages add."""
    from operator_specs.conventions import CONVENTIONS

    registry = Registry()
    registry.conventions = CONVENTIONS
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        specs = getattr(importlib.import_module(module.name), "specs", None)
        if specs is not None:
            registry.include(specs)
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            specs = entry.load()
            if not isinstance(specs, Registry):
                raise TypeError(f"{entry.value} is not a Registry")
            registry.include(specs)
        except Exception as error:
            registry.problems.append(f"The rules of the plugin {entry.name} could not be loaded: {error}")
    return registry
