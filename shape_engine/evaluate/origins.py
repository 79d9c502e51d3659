"""Where an import leads: to a file that is read, or to a dotted name that rules may stand for."""

from __future__ import annotations

import ast

from shape_engine.machine.state import Run
from shape_engine.sources.loader import NEVER_READ
from shape_engine.sources.module import Module
from shape_engine.sources.steps import Import, top_level


def origin_of(run: Run, module: Module, level: int, name: str | None) -> Module | str | None:
    if level or name is None:
        return run.loader.relative(module, level, name)
    root = name.partition(".")[0]
    run.registry.need(root)
    if not is_modelled(run, name) and root not in NEVER_READ and (found := run.loader.absolute(name)):
        return found
    path = root
    for part in name.split(".")[1:]:
        path = run.registry.aliases.get(f"{path}.{part}", f"{path}.{part}")
    return path


def is_modelled(run: Run, name: str) -> bool:
    """Whether rules take the place of this module's source."""
    return run.registry.stands_for(name) and not is_shadowed(run, name)


def is_shadowed(run: Run, name: str) -> bool:
    """Whether the project has its own `gym.py` or `lightning/`, say."""
    root = name.partition(".")[0]
    return root in run.registry.optional and run.loader.is_own(root)


def missing_module(run: Run, module: Module, node: Import) -> str | None:
    """The name for which this import raises `ImportError`, if there is one."""
    if isinstance(node, ast.Import):
        return next((alias.name for alias in node.names if not run.can_import(alias.name)), None)
    if not node.level and not run.can_import(node.module or ""):
        return node.module
    origin = origin_of(run, module, node.level, node.module)
    if origin is None:
        return None if run.loader.has_extension(module, node.level, node.module or "") else node.module
    if isinstance(origin, Module):
        return next((alias.name for alias in node.names if not _may_have(run, origin, alias.name)), None)
    return None


def _may_have(run: Run, module: Module, name: str) -> bool:
    top = top_level(module)
    is_open = top.stars or top.dynamic or top.replacement or "__getattr__" in top.binders
    if is_open or name == "*" or name in top.binders or name in module.rebound_globals:
        return True
    return run.loader.submodule(module, name) is not None or run.loader.has_extension(module, 1, name)
