"""Running only the statements that were edited, where nothing else in their function depends on them.

Most keystrokes are of this kind: a new line is typed, and no other line uses its variable or attribute yet.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass, replace

from shape_engine.guesses import EVERY_GUESS
from shape_engine.ide.changes import WORD
from shape_engine.ide.labels import tensor_of
from shape_engine.ide.presentation import Presentation
from shape_engine.ide.recording import missing_rules
from shape_engine.ide.records import Body, Record, text_of
from shape_engine.ide.shifting import Edited, Layout, Shift
from shape_engine.infer import checkpoints, inputs
from shape_engine.infer.log import Checkpoint, Log
from shape_engine.infer.policy import ViewPolicy
from shape_engine.infer.units import Unit
from shape_engine.infer.views import Runner, View, takes_instance
from shape_engine.machine import budgets
from shape_engine.machine.state import Frame, PathEnds, Run
from shape_engine.results import Hint
from shape_engine.sources.module import Module
from shape_engine.sources.queries import last_line, mentioned_names, named_parameters
from shape_engine.symbolic import Expr, Variadic, sizes_of
from shape_engine.syntax.nodes import remembered
from shape_engine.values import ClassValue, External, Instance, Scope, Tensor, Value

_NOT_PLAIN = (ast.Yield, ast.YieldFrom, ast.Await, ast.NamedExpr)


@dataclass(frozen=True, slots=True)
class Edit:
    """Some statements in a row, directly in the body of a function, replaced by others."""

    start: int
    removed: list[ast.stmt]
    added: list[ast.stmt]
    following: int
    """How many statements come after them."""
    variables: frozenset[str]
    """Those that the statements bind."""
    attributes: frozenset[str]
    """Those that they set."""

    @property
    def statements(self) -> list[ast.stmt]:
        return self.removed + self.added

    def was_on(self, line: int) -> bool:
        return bool(self.removed) and self.removed[0].lineno <= line <= last_line(self.removed[-1])


def edit_of(earlier: Unit, earlier_module: Module, unit: Unit, module: Module) -> Edit | None:
    """None unless the edit is to simple statements, whose targets the rest of the function does not mention."""
    if earlier.node is None or unit.node is None:
        return None
    old_body, new_body = earlier.node.body, unit.node.body
    old, new = [text_of(earlier_module, each) for each in old_body], [text_of(module, each) for each in new_body]
    shorter = min(len(old), len(new))
    start = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    same = next((i for i in range(shorter - start) if old[~i] != new[~i]), shorter - start)
    removed, added = old_body[start : len(old) - same], new_body[start : len(new) - same]
    rest = new_body[:start] + new_body[len(new) - same :]
    # Comments and docstrings may state shapes, and a body that only passes or raises has a meaning of its own.
    is_simple = all(map(_is_simple, removed + added)) and not (start == 0 and rest and _is_prose(rest[0]))
    is_stub = not rest or isinstance(rest[-1], ast.Pass | ast.Raise) or _is_constant(rest[-1])
    if not is_simple or is_stub or _commented(earlier_module, earlier.node) != _commented(module, unit.node):
        return None
    kept = [line for text in new[:start] + new[len(new) - same :] for line in text]
    changed = [line for text in old[start : len(old) - same] + new[start : len(new) - same] for line in text]
    nodes = [node for each in removed + added for node in ast.walk(each)]
    stores = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    variables = frozenset(node.id for node in stores if isinstance(node, ast.Name))
    attributes = frozenset(node.attr for node in stores if isinstance(node, ast.Attribute))
    words = set(WORD.findall("\n".join(kept)))
    is_used = "locals" in words or not variables.isdisjoint(p.arg for p in named_parameters(unit.node))
    is_used |= not attributes.isdisjoint(words) or not set(filter(WORD.search, changed)).isdisjoint(kept)
    is_used |= not variables.isdisjoint(words) and any(not variables.isdisjoint(_mentions(each)) for each in rest)
    if is_used or any(isinstance(node, _NOT_PLAIN) for node in nodes):
        return None
    return Edit(start, removed, added, same, variables, attributes)


def _is_constant(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _is_prose(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(getattr(statement.value, "value", None), str)


def _is_simple(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign | ast.Expr | ast.Pass) and not _is_prose(statement)


def _commented(module: Module, node: ast.stmt) -> list[str]:
    return [line for line in text_of(module, node) if "#" in line]


def _mentions(statement: ast.stmt) -> frozenset[str]:
    return remembered(statement, mentioned_names)


def isolated(runner: Runner, unit: Unit, body: Body, edit: Edit) -> list[View] | None:
    """The views of the removed and of the added statements, if they do the same for every caller.

    They do if they read none of the function's variables, and change only their targets.
    """
    assert unit.node is not None
    parameters = named_parameters(unit.node)
    receiver = parameters[0].arg if parameters and (unit.is_constructor or takes_instance(unit)) else None
    foreign = body.variables - edit.variables | {"super"}
    if edit.following < body.unfinished or any(_reads(each, foreign, receiver) for each in edit.statements):
        return None
    views, run = [], runner.new_run(Log(), EVERY_GUESS)
    run.generic, run.constructing = unit.is_constructor, int(unit.is_constructor)
    cls = unit.owner and ClassValue(unit.owner, run.scope_of(run.main))
    for statements in (edit.removed, edit.added):
        log, scope = Log(), Scope(run.main, run.scope_of(run.main))
        run.observer, run.policy = log, ViewPolicy(log, runner.seeds)
        if receiver and cls:
            scope.cells[receiver] = inputs.blank_instance(cls)
        if not _run(run, log, scope, statements) or not log.contained.issuperset(statements):
            return None
        views.append(View(unit, run.main, log, run.facts))
    return views


def _reads(statement: ast.stmt, variables: frozenset[object], receiver: str | None) -> bool:
    """To set an attribute of the receiver is not to read it."""
    owners = [target.value for target in getattr(statement, "targets", ()) if isinstance(target, ast.Attribute)]
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return any(node.id in variables and not (node.id == receiver and node in owners) for node in names)


def patched(record: Record, edit: Edit, added: Presentation, layout: Layout) -> Record | None:
    """A function's record after an isolated edit. None if that may change how its other lines read."""
    if record.faults or not edit.variables.isdisjoint(record.reads.names):
        return None
    hints = tuple(hint for hint in record.hints if not edit.was_on(hint.span.line))
    missing = tuple(each for each in record.missing if each.span and not edit.was_on(each.span.line))
    moved = replace(record, hints=hints, missing=missing).at(layout)
    if moved is None:
        return None
    texts = {text_of(added.view.module, statement) for statement in edit.added}
    variables = record.body.variables - edit.variables | {*added.view.log.variables}
    body = Body(variables, record.body.contained | texts, record.body.unfinished)
    return replace(moved, hints=moved.hints + added.hints, missing=moved.missing + missing_rules(added.view), body=body)


def names_no_size(value: Value) -> bool:
    """Whether to bind it leaves the names of the function's sizes as they are."""
    if isinstance(value, Tensor):
        return not value.basis and not any(isinstance(dim, Expr | Variadic) for dim in value.shape)
    if isinstance(value, Instance):
        return isinstance(value.cls, External)
    return isinstance(value, str | float | External) or checkpoints.is_lost_or_tensor(value)


def hints_from(runner: Runner, shown: Presentation, shift: Shift, unit: Unit) -> tuple[Hint, ...] | None:
    """A function's hints, by running the edit from a checkpoint of an earlier view. None if that will not do."""
    view, module = shown.view, runner.outline.module
    is_clean = not (unit.is_constructor or view.log.findings or view.has_echoes)
    edit = edit_of(view.unit, view.module, unit, module) if is_clean else None
    if edit is None or edit.start + len(edit.removed) >= len(view.log.checkpoints):
        return None
    before = view.log.checkpoints[edit.start]
    if (
        before.variables.keys() & edit.variables
        or not before.is_pristine
        or not view.log.inert.issuperset(edit.removed)
    ):
        return None
    log = None if _reads_rank_learned_later(edit, before, view) else _from_checkpoint(runner, edit, before)
    if log is None:
        return None
    merged = Log()
    merged.sightings = [each for each in view.log.sightings if not edit.was_on(each.node.lineno)] + log.sightings
    merged.declared, merged.checkpoints = view.log.declared, view.log.checkpoints
    sites = {sighting.node for sighting in log.sightings}
    fresh = Presentation(replace(view, log=merged), runner.registry, only=sites, module=module).hints
    try:
        moved = [shift.hint(hint) for hint in shown.hints if not edit.was_on(hint.span.line)]
        return (*moved, *(replace(hint, label=shift.label(hint.label)) for hint in fresh))
    except Edited:
        return None


def _reads_rank_learned_later(edit: Edit, before: Checkpoint, view: View) -> bool:
    """Such a statement may gain from a second pass over the whole function."""
    read = (tensor_of(before.variables.get(name)) for statement in edit.added for name in _mentions(statement))
    shapes = (before.facts.shape(tensor.shape) for tensor in read if tensor is not None)
    return any(sizes_of(shape) is None and sizes_of(view.facts.shape(shape)) is not None for shape in shapes)


def _from_checkpoint(runner: Runner, edit: Edit, before: Checkpoint) -> Log | None:
    run = runner.new_run(log := Log(), 0)
    run.facts = before.facts.copy()
    scope = Scope(run.main, run.scope_of(run.main))
    scope.cells.update(before.variables)
    if edit.attributes or not _run(run, log, scope, edit.added) or not log.inert.issuperset(edit.added):
        return None
    for sighting in log.sightings:
        sighting.facts = before.site_facts if sighting.facts is run.facts else sighting.facts
    # A size that the new lines make would link to a place in the new text, and the others to the old.
    shapes = [s.value.shape for s in log.sightings if s.kind == "binding" and isinstance(s.value, Tensor)]
    places = [symbol.place for shape in shapes for dim in shape if isinstance(dim, Expr) for symbol in dim.symbols]
    return None if any(place and place.module is run.main for place in places) else log


def _run(run: Run, log: Log, scope: Scope, statements: list[ast.stmt]) -> bool:
    """Whether they ran to their end."""
    if statements:
        frame = Frame(run, scope, statements[0])
        frame.watched = True
        try:
            checkpoints.execute_body(log, frame, statements)
        except (PathEnds, budgets.LimitReached, RecursionError):
            return False
    return not log.limits
