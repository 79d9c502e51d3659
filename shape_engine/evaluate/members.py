"""The attributes of a module: its globals, its submodules, and what a lazy module gives."""

from __future__ import annotations

import ast

from shape_engine.evaluate import steps
from shape_engine.evaluate.modules import MANY_STAR_IMPORTS, global_of, is_bound
from shape_engine.evaluate.origins import is_modelled, is_shadowed, origin_of
from shape_engine.evaluate.steps import END, progress_of
from shape_engine.machine.state import Frame, PathEnds
from shape_engine.objects import attributes, natives
from shape_engine.sources.loader import NEVER_READ
from shape_engine.sources.module import Module
from shape_engine.sources.steps import top_level
from shape_engine.values import (
    ABSENT,
    DictValue,
    Instance,
    ModuleValue,
    Opaque,
    Value,
)


def member_of(frame: Frame, module: Module, name: str, is_required: bool = True) -> Value:
    """An attribute of a module. Unless it `is_required`, it may be ABSENT."""
    run = frame.run
    dotted = f"{run.loader.name_of(module)}.{name}"
    if dotted in run.registry.libraries and not is_shadowed(run, dotted):
        return natives.external(run, dotted)
    if name == "__dict__":
        return _names_of(module)
    value = run.scope_of(module).cells.get(name, ABSENT)
    if value is not ABSENT and name not in module.rebound_globals:
        return value
    if name == "__dict__" and run.policy.knows_history:
        table = DictValue()
        table.lookup = lambda frame, key, is_required: member_of(frame, module, key, is_required)
        return table
    top = top_level(module)
    if top.replacement is not None and not top.is_lazy and (value := _replaced(frame, module, name)) is not ABSENT:
        return value
    has_hook = "__getattr__" in top.binders and not name.startswith("__")
    is_guarded = name in top.binders and all(step.guards for step in top.binders[name]) and not top.is_lazy
    is_unbound = is_guarded and (has_hook or not is_required) and not is_bound(frame, module, name)
    if not is_unbound and (name in top.binders or not _is_only_submodule(frame, module, name)):
        value = global_of(frame, module, name)
    if value is ABSENT and (inner := run.loader.submodule(module, name)):
        return ModuleValue(inner)
    if value is ABSENT and has_hook and (module, name) not in run.resolving:
        value = _from_hook(frame, module, name)
        if is_guarded and (value is ABSENT or isinstance(value, Opaque)):
            value = global_of(frame, module, name)
    if value is ABSENT and (is_required or (name.startswith("__") and name != "__all__") or _is_open(frame, module)):
        return frame.unknown(f"`{name}` was not found in its module")
    return value


def _names_of(module: Module) -> DictValue:
    table = DictValue()

    def lookup(frame: Frame, name: str, is_required: bool) -> Value:
        return table.cells[name] if name in table.cells else member_of(frame, module, name, is_required)

    table.lookup = lookup
    return table


def _is_open(frame: Frame, module: Module) -> bool:
    """Whether it may have names that cannot be found."""
    stars = (step.statement for step in top_level(module).stars)
    origins = (origin_of(frame.run, module, s.level, s.module) for s in stars if isinstance(s, ast.ImportFrom))
    return not frame.run.policy.knows_history or not all(isinstance(origin, Module) for origin in origins)


def _is_only_submodule(frame: Frame, module: Module, name: str) -> bool:
    """Whether a submodule has this name, which is then not looked for behind hundreds of star imports."""
    top = top_level(module)
    return (top.is_lazy or len(top.stars) > MANY_STAR_IMPORTS) and bool(frame.run.loader.submodule(module, name))


def _replaced(frame: Frame, module: Module, name: str) -> Value:
    """The attribute of the object that took the module's place in `sys.modules`."""
    progress = progress_of(frame.run, module)
    if progress.position != END or progress.top.replacement is None:
        return ABSENT
    steps.take_effect(frame, module, [progress.top.replacement])
    table = natives.external(frame.run, "sys.modules")
    stand_in = table.cells.get(frame.run.loader.name_of(module)) if isinstance(table, DictValue) else None
    return attributes.get(frame, stand_in, name) if isinstance(stand_in, Instance) else ABSENT


def _from_hook(frame: Frame, module: Module, name: str) -> Value:
    found: list[Value] = [ABSENT]

    def call() -> None:
        hook = global_of(frame, module, "__getattr__")
        found[0] = attributes.unless_missing(frame, lambda: frame.call(hook, (name,), {}))

    frame.run.resolving.add((module, name))
    try:
        is_done = steps.out_of_turn(frame, call, frame.run.policy.steps_at_top)
    except PathEnds:
        return ABSENT
    finally:
        frame.run.resolving.discard((module, name))
    return found[0] if is_done else frame.unknown(f"`{name}` takes too long to look up")


def behind_external(frame: Frame, name: str) -> Value:
    """For a name in a package that has some rules and also source: what the source binds to it, else ABSENT."""
    run, (root, *path) = frame.run, name.split(".")
    module = None if is_modelled(run, name) or root in NEVER_READ else run.loader.absolute(root)
    value: Value = ModuleValue(module) if module else ABSENT
    for part in path:
        value = member_of(frame, value.module, part) if isinstance(value, ModuleValue) else ABSENT
    return value
