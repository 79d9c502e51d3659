"""Import statements that a run executes itself: those of a function, and those of a script."""

from __future__ import annotations

import ast

from shape_engine.evaluate import modules, names, registries, steps
from shape_engine.evaluate.origins import missing_module, origin_of
from shape_engine.machine.state import Frame
from shape_engine.objects import exceptions, natives
from shape_engine.sources.module import Module, statements
from shape_engine.sources.steps import Import, catches_import, top_level
from shape_engine.values import ABSENT, ModuleValue, Value


def execute_import(frame: Frame, node: Import) -> None:
    run, is_at_top = frame.run, frame.scope.parent is None
    if is_at_top:
        steps.progress_of(run, frame.module).is_script = True
    if run.catchers and _is_attempted(frame, node) and missing_module(run, frame.module, node) is not None:
        exceptions.implicit(frame, "ModuleNotFoundError")
    if run.policy.knows_history:
        for module in _modules_of(frame, node):
            registries.note_import(frame, module)
    for alias in node.names:
        name = alias.asname or alias.name.partition(".")[0]
        # A script's import is left until the name is read, unless that would find another binding.
        if name != "*" and (not is_at_top or len(top_level(frame.module).binders.get(name, ())) > 1):
            names.write(frame, name, modules.imported(frame, frame.module, node, alias))


def _is_attempted(frame: Frame, node: Import) -> bool:
    """Whether the code goes on without the import. Otherwise the module is just not where it was looked for."""
    body = frame.module.source.tree.body if frame.function is None else getattr(frame.function.node, "body", [])
    return "except" in frame.module.text and any(
        isinstance(other, ast.Try)
        and other.lineno < node.lineno <= (other.body[-1].end_lineno or 0)
        and any(catches_import(handler) and not isinstance(handler.body[-1], ast.Raise) for handler in other.handlers)
        for other in statements(body)
    )


def _modules_of(frame: Frame, node: Import) -> list[Module]:
    run = frame.run
    if isinstance(node, ast.Import):
        found = [origin_of(run, frame.module, 0, alias.name) for alias in node.names]
    elif isinstance(origin := origin_of(run, frame.module, node.level, node.module), Module):
        found = [origin, *(run.loader.submodule(origin, alias.name) for alias in node.names)]
    else:
        found = []
    return [module for module in found if isinstance(module, Module)]


def import_module(frame: Frame, name: str) -> Value:
    if name == "__main__":
        return ModuleValue(frame.run.main)
    if not all(part.isidentifier() or part.isalnum() for part in name.split(".")) or not frame.run.can_import(name):
        return ABSENT
    origin = origin_of(frame.run, frame.module, 0, name)
    if not isinstance(origin, Module):
        return natives.external(frame.run, origin or name)
    registries.note_import(frame, origin)
    return ModuleValue(origin)
