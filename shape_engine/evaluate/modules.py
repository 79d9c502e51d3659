"""Imports. A module's globals are evaluated one at a time, when they are first read."""

from __future__ import annotations

import ast
import builtins

from shape_engine.machine.joins import any_one
from shape_engine.machine.state import Frame, PathEnds, Run
from shape_engine.objects import natives
from shape_engine.places import Place, Reason
from shape_engine.sources.loader import NEVER_READ
from shape_engine.sources.module import Binding, Definition, Module
from shape_engine.sources.queries import mentioned_names
from shape_engine.symbolic import Facts
from shape_engine.syntax.nodes import remembered
from shape_engine.values import (
    ABSENT,
    DictValue,
    External,
    ListValue,
    ModuleValue,
    Scope,
    Value,
    unknown,
)

MAX_MUTATIONS = 200
MAX_STAR_IMPORTS = 24


def global_of(frame: Frame, module: Module, name: str) -> Value:
    """ABSENT if the module does not bind the name."""
    run, key = frame.run, (module, name)
    if key not in run.globals:
        bindings = module.index.bindings.get(name)
        run.globals[key] = ABSENT  # An import cycle meets this.
        try:
            value = _starred(frame, module, name, bindings[-1].statement if bindings else None)
            run.globals[key] = _evaluate(frame, module, name, bindings) if bindings and value is ABSENT else value
        except BaseException:
            del run.globals[key]
            raise
    return run.globals[key]


def member_of(frame: Frame, module: Module, name: str) -> Value:
    """What `from module import name` gives."""
    value = frame.run.scope_of(module).cells.get(name, ABSENT)
    if value is ABSENT:
        value = global_of(frame, module, name)
    if value is ABSENT and (inner := frame.run.loader.submodule(module, name)):
        return ModuleValue(inner)
    return frame.unknown(f"`{name}` was not found in its module") if value is ABSENT else value


def _starred(frame: Frame, module: Module, name: str, bound_by: ast.stmt | None) -> Value:
    """What the star imports give for a name, or those after its definition."""
    stars = module.index.star_imports
    if not stars or name.startswith("_") or hasattr(builtins, name) or not isinstance(bound_by, Definition | None):
        return ABSENT
    registry = frame.run.registry
    stars = [star for star in stars if bound_by is None or star.lineno > bound_by.lineno]
    if len(stars) > MAX_STAR_IMPORTS:
        # To read hundreds of modules for one name would take minutes. Try those that it is named after.
        stars = [star for star in stars if (star.module or "").rpartition(".")[2].replace("_", "") in name.lower()]
    for star in reversed(stars):
        origin = _origin(frame.run, module, star.level, star.module)
        if (
            isinstance(origin, Module)
            and origin.exports(name)
            and (value := global_of(frame, origin, name)) is not ABSENT
        ):
            return value
        if isinstance(origin, str):
            found = natives.external(frame.run, f"{origin}.{name}")
            if not isinstance(found, External) or registry.covers(found.name) or found.name in natives.FUNCTIONS:
                return found
    return ABSENT


def _evaluate(frame: Frame, module: Module, name: str, bindings: list[Binding]) -> Value:
    run, last = frame.run, bindings[-1]
    reason = Reason(f"the global `{name}` changes while the program runs", Place(module, last.statement))
    if last.alias is not None:
        return imported(frame, module, last.statement, last.alias)
    if isinstance(last.statement, Definition):
        bindings = [last]
    top_level = module.source.tree.body
    is_simple = all(isinstance(b.statement, (Definition, ast.Assign, ast.AnnAssign)) for b in bindings)
    if name in module.rebound_globals or not is_simple or len(bindings) > 3:
        return unknown(reason)
    if len(bindings) > 1 and all(b.statement in top_level for b in bindings) and module is not run.main:
        bindings = [last]
    values = [evaluate_binding(frame, Scope(module, run.scope_of(module)), b.statement, name) for b in bindings]
    value = run.globals[module, name] = any_one(run, values)
    mutations = module.index.mutations.get(name, [])
    if isinstance(value, (DictValue, ListValue)):
        mutations = [*mutations, *_registrations(module, name)]
    if len(mutations) > MAX_MUTATIONS or any(statement not in top_level for statement in mutations):
        return unknown(reason) if isinstance(value, (DictValue, ListValue)) else value
    for statement in mutations:
        evaluate_binding(frame, Scope(module, run.scope_of(module)), statement, name)
    if isinstance(value, (DictValue, ListValue)) and not (value.cells if isinstance(value, DictValue) else value.items):
        return unknown(reason)
    return value


def _registrations(module: Module, name: str) -> list[ast.stmt]:
    """The definitions that are decorated by a function of this module which uses the global `name`."""
    found: list[ast.stmt] = []
    for statement in module.source.tree.body:
        for decorator in statement.decorator_list if isinstance(statement, Definition) else ():
            function = decorator.func if isinstance(decorator, ast.Call) else decorator
            bindings = module.index.bindings.get(function.id) if isinstance(function, ast.Name) else None
            if bindings and bindings[-1].alias is None and name in remembered(bindings[-1].statement, mentioned_names):
                found.append(statement)
    return found


def evaluate_binding(frame: Frame, scope: Scope, statement: ast.stmt, name: str) -> Value:
    """Run a statement of a module or a class body out of turn, as if nothing were known yet, and read `name`."""
    run = frame.run
    inner = Frame(run, scope, statement, frame)
    saved = run.generic, run.facts, run.constructing, run.journal.horizon
    run.generic, run.facts, run.constructing, run.journal.horizon = True, Facts(), 0, -1
    run.muted += 1
    try:
        with run.uncounted():
            inner.execute([statement])
    except PathEnds:
        pass
    finally:
        run.generic, run.facts, run.constructing, run.journal.horizon = saved
        run.muted -= 1
    value = scope.cells.pop(name, ABSENT)
    return inner.unknown(f"`{name}` could not be evaluated") if value is ABSENT else value


def _origin(run: Run, module: Module, level: int, name: str | None) -> Module | str | None:
    if level or name is None:
        return run.loader.relative(module, level, name)
    root = name.partition(".")[0]
    if root not in run.registry.libraries and root not in NEVER_READ and (found := run.loader.absolute(name)):
        return found
    path = root
    for part in name.split(".")[1:]:
        path = run.registry.aliases.get(f"{path}.{part}", f"{path}.{part}")
    return path


def imported(frame: Frame, module: Module, statement: ast.stmt, alias: ast.alias) -> Value:
    run = frame.run
    if not isinstance(statement, ast.ImportFrom):
        name = alias.name if alias.asname else alias.name.partition(".")[0]
        origin = name if run.registry.has_package(name) else _origin(run, module, 0, name)
        return ModuleValue(origin) if isinstance(origin, Module) else natives.external(run, origin or name)
    if not statement.level and run.registry.covers(dotted := f"{statement.module}.{alias.name}"):
        return natives.external(run, dotted)
    origin = _origin(run, module, statement.level, statement.module)
    if isinstance(origin, Module):
        return member_of(frame, origin, alias.name)
    if origin is None:
        return unknown(Reason("this import was not found", Place(module, statement)))
    return natives.external(run, f"{origin}.{alias.name}")


def behind_external(frame: Frame, name: str) -> Value:
    """For a name in a package that has some rules and also source: what the source binds to it, else ABSENT."""
    run, (root, *path) = frame.run, name.split(".")
    module = None if root in run.registry.libraries or root in NEVER_READ else run.loader.absolute(root)
    value: Value = ModuleValue(module) if module else ABSENT
    for part in path:
        value = member_of(frame, value.module, part) if isinstance(value, ModuleValue) else ABSENT
    return value
