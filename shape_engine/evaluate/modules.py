"""Globals and imports. A global is evaluated when it is first read, by running the steps that can affect it."""

from __future__ import annotations

import ast
import builtins
import os
from bisect import bisect_left
from itertools import pairwise

from shape_engine.evaluate import registries, steps
from shape_engine.evaluate.origins import is_shadowed, origin_of
from shape_engine.evaluate.steps import END, Progress, StepScope, progress_of
from shape_engine.machine.joins import Junction, any_one
from shape_engine.machine.state import Frame, PathEnds
from shape_engine.objects import natives
from shape_engine.places import Place, Reason
from shape_engine.sources.module import Definition, Module
from shape_engine.sources.steps import Import, Step, position_of, top_level
from shape_engine.symbolic import Condition, Facts, Truth
from shape_engine.values import (
    ABSENT,
    Choice,
    ClassValue,
    DictValue,
    External,
    Instance,
    ListValue,
    ModuleValue,
    Scope,
    Store,
    Value,
    alternatives,
    is_exact,
    present,
    unknown,
)

MANY_STAR_IMPORTS = 24


def global_of(frame: Frame, module: Module, name: str) -> Value:
    """The global as the code of this frame sees it. ABSENT if the module does not bind the name."""
    run, key = frame.run, (module, name)
    if module is run.main:
        run.observer.names.add(name)
    progress = progress_of(run, module)
    position = _position(frame, module, progress)
    if name in module.rebound_globals:
        return _at(frame, module, name, position, is_strict=False)
    if position != END:
        value = _at(frame, module, name, position, is_strict=False)
        if value is not ABSENT or hasattr(builtins, name):
            return value
        return _at(frame, module, name, END, is_strict=False) if name in progress.top.binders else value
    if progress.is_script and _is_early(frame, module, name):
        return ABSENT
    if key in run.globals:
        return run.globals[key]
    if (shared := (global_of, run.policy.knows_history, key)) in run.loader.memo:
        return run.loader.memo[shared]
    value = _at(frame, module, name, END, is_strict=False)
    if run.policy.knows_history:
        if not registries.fill(frame, module, name, value):
            return value
    else:
        value = _for_any_caller(frame, module, name, value)
    if value is not ABSENT or not (run.registering or run.resolving):
        run.globals[key] = value
    if module is not run.main and _is_constant(value):
        run.loader.memo[shared] = value
    return value


def is_bound(frame: Frame, module: Module, name: str) -> bool:
    """Whether a step that binds the name may be reached."""
    return _at(frame, module, name, END, is_strict=True) is not ABSENT


def _is_early(frame: Frame, module: Module, name: str) -> bool:
    """Whether a script reads a variable above the first line that binds it. An annotation may name a later class."""
    if frame.function is not None or frame.module is not module or frame.run.fixed_points:
        return False
    first = next((step.statement for step in top_level(module).binders.get(name, ())), None)
    is_later = first is not None and first.lineno > frame.node.lineno and not isinstance(first, Definition | Import)
    return is_later and not top_level(module).stars


def _position(frame: Frame, module: Module, progress: Progress) -> int:
    if frame.function is None and frame.module is module:
        scope: Scope | None = frame.scope
        while scope is not None:
            if type(scope) is StepScope:
                return scope.position
            scope = scope.parent
    return progress.position


def _is_constant(value: Value) -> bool:
    if type(value) is tuple:
        return all(map(_is_constant, value))
    return value is None or isinstance(value, (int, float, str, External, ModuleValue))


def _changing(module: Module, name: str) -> Value:
    binders = top_level(module).binders.get(name)
    place = Place(module, binders[-1].statement) if binders else None
    return unknown(Reason(f"the global `{name}` changes while the program runs", place))


def _for_any_caller(frame: Frame, module: Module, name: str, value: Value) -> Value:
    """A view's function may be called at any time: after others have filled a container, or midway through a script."""
    if isinstance(value, (DictValue, ListValue)) and not (value.cells if isinstance(value, DictValue) else value.items):
        return _changing(module, name)
    if isinstance(value, Instance):
        empty = [field for field, held in value.cells.items() if isinstance(held, ListValue) and not held.items]
        value.cells.update({field: _changing(module, name) for field in empty if f".{field}." in module.text})
    top = top_level(module)
    binders = top.binders.get(name, ()) if module is frame.run.main else ()
    if len(binders) < 2 or isinstance(binders[-1].statement, Definition | Import):
        return value
    defined = [other for other, found in top.binders.items() if isinstance(found[-1].statement, Definition)]
    calls = [s.position for s in top.calling(defined) if not isinstance(s.statement, Definition)]
    ends = [b for a, b in pairwise(binders) if any(a.position < p <= b.position for p in calls)]
    earlier = [_at(frame, module, name, step.position, is_strict=False) for step in ends]
    return any_one(frame.run, [*(version for version in earlier if version is not ABSENT), value])


def _at(frame: Frame, module: Module, name: str, position: int, is_strict: bool) -> Value:
    """The global just before a position. Unless `is_strict`, the name is taken to be bound, since it is being read."""
    run, progress = frame.run, progress_of(frame.run, module)
    top, cells = progress.top, run.scope_of(module).cells
    if name in module.rebound_globals:
        if not run.policy.knows_history:
            return cells[name] if name in cells else _changing(module, name)
        # It lives in the module's own scope, so all its steps run in order.
        if not progress.is_script:
            uses = sorted({*top.binders.get(name, ()), *top.affecting(name, True)}, key=position_of)
            steps.take_effect(frame, module, [step for step in uses if step.position < position])
        if name in cells or not (progress.is_script or _is_imported(top.binders.get(name, []))):
            return cells.get(name, ABSENT)
    binders = _before(top.binders.get(name, []), position)
    if top.stars and not hasattr(builtins, name) and not name.startswith("__"):
        binders = _with_stars(frame, module, name, binders, position)
    key = (name, binders[-1].position if binders else -1, is_strict)
    if key not in progress.versions:
        value = _bound(frame, module, name, binders, is_strict)
        if value is not ABSENT:
            progress.versions[key] = value
    value = progress.versions.get(key, ABSENT)
    if progress.is_script or top.is_lazy:
        return _builtin_global(frame, module, name) if value is ABSENT else value
    if value is ABSENT and (value := _builtin_global(frame, module, name)) is ABSENT and not hasattr(builtins, name):
        steps.take_effect(frame, module, [step for step in top.dynamic if step.position < position])
        return cells.get(name, ABSENT)
    changes = _before(_changes(frame, module, name, value), position)
    if changes and not steps.take_effect(frame, module, changes) and isinstance(value, (DictValue, ListValue)):
        return _changing(module, name)
    return value


def _before(ordered: list[Step], position: int) -> list[Step]:
    return ordered[: bisect_left(ordered, position, key=position_of)]


def _is_imported(binders: list[Step]) -> bool:
    return any(isinstance(step.statement, Import) for step in binders)


def _changes(frame: Frame, module: Module, name: str, value: Value) -> list[Step]:
    top, is_exact_run = top_level(module), frame.run.policy.knows_history
    options = [option for option in alternatives(value) if isinstance(option, Store)]
    if any(isinstance(option, (DictValue, ListValue)) for option in options):
        return top.affecting(name, is_thorough=is_exact_run)
    if is_exact_run and any(isinstance(option, Instance) or registries.is_holder(option) for option in options):
        return top.affecting(name, is_thorough=True)
    if is_exact_run and any(isinstance(option, ClassValue) for option in options) and f"{name}." in module.text:
        return top.affecting(name, is_thorough=False)
    return top.changing(name) if options else []


def _builtin_global(frame: Frame, module: Module, name: str) -> Value:
    if not name.startswith("__"):
        return ABSENT
    own, folder = frame.run.loader.name_of(module), os.path.dirname(module.path)
    package = own if module.is_package else None if module is frame.run.main else own.rpartition(".")[0]
    known: dict[str, Value] = {"__name__": own, "__file__": module.path, "__package__": package}
    if name == "__doc__":
        return ast.get_docstring(module.source.tree, clean=False)
    return ListValue((folder,)) if name == "__path__" and module.is_package else known.get(name, ABSENT)


def _with_stars(frame: Frame, module: Module, name: str, binders: list[Step], position: int) -> list[Step]:
    """The binders with the star imports that may give the name, from the first to the last that is to be tried."""
    top = top_level(module)
    stars = [step for step in top.stars if step.position < position]
    if top.is_lazy:
        if any(all(guard.holds or guard.is_test for guard in step.guards) for step in binders):
            return binders  # A lazy package lists each name once.
        stars = [step for step in stars if all(guard.holds or guard.is_test for guard in step.guards)]
    if len(stars) <= MANY_STAR_IMPORTS:
        return sorted((*binders, *stars), key=position_of)
    # To read hundreds of modules for one name would take seconds. Start with those that it is named after.
    plain = name.lower().replace("_", "")

    def likeness(step: Step) -> int:
        stem = (getattr(step.statement, "module", None) or "").rpartition(".")[2].replace("_", "")
        return len(stem) + plain.startswith(stem) * len(plain) if stem in plain else 0

    return [*sorted((s for s in stars if frame.run.policy.knows_history or likeness(s)), key=likeness), *binders]


def _bound(frame: Frame, module: Module, name: str, binders: list[Step], is_strict: bool) -> Value:
    """What the last of these steps that is reached binds."""
    top = top_level(module)
    if top.is_lazy:
        binders = sorted(binders, key=lambda step: all(guard.holds or guard.is_test for guard in step.guards))
    is_plain = top.is_lazy or (len(binders) == 1 >= len(top.binders.get(name, ())) and not is_strict)
    found: list[tuple[Truth, Value]] = []
    for step in reversed(binders):
        if step.guards and not is_plain and name not in step.names and _given(frame, module, step, name) is ABSENT:
            continue
        test = is_plain or steps.reached(frame, module, step)
        if test is not False:
            value = _given(frame, module, step, name)
            if value is not ABSENT or isinstance(step.statement, ast.Delete):
                found.append((test, value))
                if test is True:
                    break
    if not found and not is_strict and not is_plain and not hasattr(builtins, name):
        # Annotations name what only type checkers import.
        unreached = (_given(frame, module, step, name) for step in reversed(binders) if step.guards)
        return next((value for value in unreached if value is not ABSENT), ABSENT)
    result: Value = ABSENT
    for test, value in reversed(found):
        if not isinstance(test, Condition) or (result is ABSENT and not is_strict):
            result = value
        elif result is ABSENT or value is ABSENT:
            result = Choice(test, value, result)
        else:
            result = Junction(frame.run, test, Facts(), Facts()).join(value, result)
    return result if is_strict else present(result)


def _given(frame: Frame, module: Module, step: Step, name: str) -> Value:
    """What one step binds to a name, if it is reached."""
    run, node = frame.run, step.statement
    if not isinstance(node, Import):
        if isinstance(node, ast.Delete):
            return ABSENT
        outcome = steps.run_step(frame, module, step)
        if outcome.is_lost or (outcome.raised and name not in outcome.bound):
            return unknown(Reason(f"`{name}` could not be evaluated", Place(module, node)))
        return outcome.bound.get(name, ABSENT)
    if (step, name) in run.resolving:
        return ABSENT  # An import cycle.
    run.resolving.add((step, name))
    try:
        if name in step.names:
            alias = next(a for a in reversed(node.names) if name == (a.asname or a.name.partition(".")[0]))
            return imported(frame, module, node, alias)
        assert isinstance(node, ast.ImportFrom)
        return _starred(frame, origin_of(run, module, node.level, node.module), name)
    finally:
        run.resolving.discard((step, name))


def _starred(frame: Frame, origin: Module | str | None, name: str) -> Value:
    if isinstance(origin, str):
        found = natives.external(frame.run, f"{origin}.{name}")
        if not isinstance(found, External) or frame.run.registry.covers(found.name) or found.name in natives.FUNCTIONS:
            return found
    if not isinstance(origin, Module) or not (name in origin.text or "import *" in origin.text):
        return ABSENT
    binders = top_level(origin).binders
    is_decorated = any(getattr(step.statement, "decorator_list", None) for step in binders.get(name, ()))
    if not origin.exports(name) and not is_decorated and (origin.has_plain_exports or "__all__" not in binders):
        return ABSENT
    value = frame.run.scope_of(origin).cells.get(name, ABSENT)
    value = global_of(frame, origin, name) if value is ABSENT else value
    if value is ABSENT or (origin.exports(name) and origin.has_plain_exports):
        return value
    if not frame.run.policy.knows_history:
        return ABSENT if name.startswith("_") else value
    # A decorator may have added the name.
    listed = global_of(frame, origin, "__all__")
    items = listed.items if isinstance(listed, ListValue) else listed
    is_known = isinstance(items, tuple) and is_exact(items) and all(isinstance(item, str) for item in items)
    return value if (name in items if is_known else not name.startswith("_")) else ABSENT  # type: ignore[operator]


def evaluate_binding(frame: Frame, scope: Scope, statement: ast.stmt, name: str) -> Value:
    """Run a statement of a class body out of turn, and read `name`."""
    inner = Frame(frame.run, scope, statement, frame)
    try:
        steps.out_of_turn(frame, lambda: inner.execute([statement]))
    except PathEnds:
        scope.cells.pop(name, None)
    value = scope.cells.pop(name, ABSENT)
    return inner.unknown(f"`{name}` could not be evaluated") if value is ABSENT else value


def imported(frame: Frame, module: Module, statement: ast.stmt, alias: ast.alias) -> Value:
    run = frame.run
    if not isinstance(statement, ast.ImportFrom):
        name = alias.name if alias.asname else alias.name.partition(".")[0]
        is_plugin = run.registry.has_package(name) and name.partition(".")[0] not in run.registry.optional
        origin = name if is_plugin else origin_of(run, module, 0, name)
        return ModuleValue(origin) if isinstance(origin, Module) else natives.external(run, origin or name)
    dotted = f"{statement.module}.{alias.name}"
    if not statement.level and run.registry.covers(dotted) and not is_shadowed(run, dotted):
        return natives.external(run, dotted)
    origin = origin_of(run, module, statement.level, statement.module)
    if isinstance(origin, Module):
        if origin is module and (inner := run.loader.submodule(module, alias.name)):
            return ModuleValue(inner)
        return run.evaluator.module_member(frame, origin, alias.name)
    if origin is None:
        return unknown(Reason("this import was not found", Place(module, statement)))
    return natives.external(run, f"{origin}.{alias.name}")
