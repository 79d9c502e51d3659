"""The hints of a function after an edit to statements that nothing else in it depends on.

Most keystrokes are of this kind: a new line is typed, and no other line uses its variable yet.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass, replace

from shape_engine.ide.labels import tensor_of
from shape_engine.ide.presentation import Presentation
from shape_engine.ide.shifting import LineShift
from shape_engine.infer import checkpoints
from shape_engine.infer.log import Checkpoint, Log
from shape_engine.infer.units import FunctionDef, Outline, Unit
from shape_engine.infer.views import Runner, View
from shape_engine.machine import budgets
from shape_engine.machine.state import Frame, PathEnds
from shape_engine.results import Hint
from shape_engine.sources.module import Module
from shape_engine.sources.queries import last_line, mentioned_names
from shape_engine.symbolic import Expr, sizes_of
from shape_engine.syntax.nodes import remembered
from shape_engine.values import Scope, Tensor


@dataclass(frozen=True, slots=True)
class _Edit:
    start: int
    removed: list[ast.stmt]
    added: list[ast.stmt]

    @property
    def statements(self) -> list[ast.stmt]:
        return self.removed + self.added


def _texts(module: Module, body: list[ast.stmt]) -> list[list[str]]:
    return [module.source.lines[statement.lineno - 1 : last_line(statement)] for statement in body]


def _edit(earlier: Unit, earlier_module: Module, unit: Unit, module: Module) -> _Edit | None:
    """None unless the edit is to statements whose variables the rest of the function does not mention."""
    if earlier.node is None or unit.node is None:
        return None
    old_body, new_body = earlier.node.body, unit.node.body
    old, new = _texts(earlier_module, old_body), _texts(module, new_body)
    shorter = min(len(old), len(new))
    start = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    same = next((i for i in range(shorter - start) if old[~i] != new[~i]), shorter - start)
    edit = _Edit(start, old_body[start : len(old) - same], new_body[start : len(new) - same])
    # Comments and docstrings may state shapes.
    is_prose = any(isinstance(s, ast.Expr) and isinstance(getattr(s.value, "value", 0), str) for s in edit.statements)
    if is_prose or _commented(earlier_module, earlier.node) != _commented(module, unit.node):
        return None
    taken = _parameters(unit.node).union(*[_mentions(s) for s in old_body if s not in edit.removed])
    return edit if all(taken.isdisjoint(_targets(statement)) for statement in edit.statements) else None


def _commented(module: Module, node: ast.stmt) -> list[str]:
    return [line for line in module.source.lines[node.lineno - 1 : last_line(node)] if "#" in line]


def _mentions(statement: ast.stmt) -> frozenset[str]:
    return remembered(statement, mentioned_names)


def _parameters(function: FunctionDef) -> set[str]:
    return {node.arg for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg)}


def _targets(statement: ast.stmt) -> frozenset[str]:
    return frozenset(n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))


def is_isolated(old: Outline, new: Outline, unit: Unit) -> bool:
    """Whether the edited statements read none of the function's variables, and so do the same for every caller."""
    edit = _edit(old.units[unit.key], old.module, unit, new.module)
    if edit is None or unit.node is None:
        return False
    others = [remembered(statement, _targets) for statement in unit.node.body if statement not in edit.added]
    variables = _parameters(unit.node).union(["super"], *others)
    return all(
        isinstance(statement, ast.Assign | ast.Expr | ast.Pass) and variables.isdisjoint(_mentions(statement))
        for statement in edit.statements
    )


def patched_hints(runner: Runner, shown: Presentation, unit: Unit) -> tuple[Hint, ...] | None:
    """None if the function must be run again as a whole."""
    view, module = shown.view, runner.outline.module
    edit = (
        None
        if unit.is_constructor or view.log.findings or view.has_echoes
        else _edit(view.unit, view.module, unit, module)
    )
    if edit is None or edit.start + len(edit.removed) >= len(view.log.checkpoints):
        return None
    before = view.log.checkpoints[edit.start]
    is_rebinding = any(before.variables.keys() & _targets(statement) for statement in edit.statements)
    if is_rebinding or not before.is_pristine or not view.log.inert.issuperset(edit.removed):
        return None
    if _reads_rank_learned_later(edit, before, view):
        return None
    log = _run(runner, edit, before)
    if log is None:
        return None
    gone = {line for statement in edit.removed for line in range(statement.lineno, last_line(statement) + 1)}
    kept = [s for s in view.log.sightings if s.node.lineno not in gone]
    new_sites = {sighting.node for sighting in log.sightings}
    merged = Log()
    merged.sightings, merged.declared = kept + log.sightings, view.log.declared
    merged.checkpoints = view.log.checkpoints
    fresh = Presentation(replace(view, log=merged), runner.registry, only=new_sites, module=module).hints
    shift = LineShift(module.path, view.module.source.lines, module.source.lines)
    moved = shift.hints(tuple(hint for hint in shown.hints if hint.span.line not in gone))
    linked = shift.hints(fresh, only_links=True)
    return None if moved is None or linked is None else tuple(sorted(moved + linked, key=lambda hint: hint.span))


def _reads_rank_learned_later(edit: _Edit, before: Checkpoint, view: View) -> bool:
    """Such a statement may gain from a second pass over the whole function."""
    read = (tensor_of(before.variables.get(name)) for statement in edit.added for name in _mentions(statement))
    shapes = (before.facts.shape(tensor.shape) for tensor in read if tensor is not None)
    return any(sizes_of(shape) is None and sizes_of(view.facts.shape(shape)) is not None for shape in shapes)


def _run(runner: Runner, edit: _Edit, before: Checkpoint) -> Log | None:
    run = runner.new_run(log := Log(), 0)
    run.facts = before.facts.copy()
    scope = Scope(run.main, run.scope_of(run.main))
    scope.cells.update(before.variables)
    for statement in edit.added:
        frame = Frame(run, scope, statement)
        frame.watched = True
        try:
            if not checkpoints.execute_inert(log, frame, statement, before._replace(variables=dict(scope.cells))):
                return None
        except (PathEnds, budgets.LimitReached, RecursionError):
            return None
    for sighting in log.sightings:
        sighting.facts = before.site_facts if sighting.facts is run.facts else sighting.facts
    # A size that the new lines make would link to a place in the new text, and the others to the old.
    shapes = [s.value.shape for s in log.sightings if s.kind == "binding" and isinstance(s.value, Tensor)]
    places = [symbol.place for shape in shapes for dim in shape if isinstance(dim, Expr) for symbol in dim.symbols]
    return (
        None
        if run.observer.limits or log.outputs or any(place and place.module is run.main for place in places)
        else log
    )
