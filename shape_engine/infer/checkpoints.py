"""The state between the statements of the function under analysis, so that one of them can be run again alone."""

from __future__ import annotations

import ast

from shape_engine.evaluate import statements
from shape_engine.infer.log import Checkpoint, Log
from shape_engine.machine.state import Frame
from shape_engine.sources.queries import mentioned_names
from shape_engine.symbolic import Expr, Role, lone_symbol, symbols_of
from shape_engine.syntax.nodes import remembered
from shape_engine.values import Choice, Instance, Opaque, Tensor, Value

MAX_STATEMENTS = 200
"""A longer function is run again as a whole, since each checkpoint holds all of its variables."""


def execute_body(log: Log, frame: Frame, body: list[ast.stmt]) -> None:
    if len(body) > MAX_STATEMENTS:
        frame.execute(body)
        return
    run, version = frame.run, frame.run.journal.version
    for index, statement in enumerate(body):
        before = Checkpoint(dict(frame.scope.cells), run.facts.copy(), run.facts, run.journal.version == version)
        log.checkpoints.append(before)
        log.variables.update(before.variables)
        is_usual = log.completed == index and not any(run.settings.cells.values())
        execute(log, frame, statement, before)
        log.completed += is_usual and not any(run.settings.cells.values())
    log.variables.update(frame.scope.cells)


def execute(log: Log, frame: Frame, statement: ast.stmt, before: Checkpoint) -> None:
    """Run a statement, and note in the log if it was contained, or even inert."""
    if not isinstance(statement, (ast.Assign, ast.Expr, ast.Pass)):
        statements.execute(frame, statement)
        return
    run, marks, seen = frame.run, (log.calls, len(log.findings)), len(log.sightings)
    needs, version = len(log.requirements), run.journal.version
    is_settled = all(_is_settled(before.variables.get(name)) for name in remembered(statement, mentioned_names))
    written = _writes(frame, statement)
    if marks != (log.calls, len(log.findings)) or not run.facts.is_level_with(before.facts):
        return
    bound = [sighting for sighting in log.sightings[seen:] if sighting.kind == "binding"]
    receiver = next(iter(before.variables.values()), None)
    own = {(frame.scope, s.node.id) for s in bound if isinstance(s.node, ast.Name)}
    stored = {(receiver, s.node.attr) for s in bound if isinstance(s.node, ast.Attribute) and s.value is not None}
    if not written <= own | stored or any(isinstance(s.value, (Expr, Choice)) for s in bound):
        return
    log.contained.add(statement)
    is_plain = all(isinstance(s.node, ast.Name) and is_lost_or_tensor(s.value) for s in bound)
    if is_settled and is_plain and (needs, version) == (len(log.requirements), run.journal.version):
        log.inert.add(statement)


def _writes(frame: Frame, statement: ast.stmt) -> set[tuple[Value, object]]:
    """Run a statement that cannot leave its block, and give the cells of older objects that it wrote."""
    journal = frame.run.journal
    horizon, mark = journal.horizon, len(journal.trail)
    journal.protect()
    start = journal.horizon
    try:
        statements.execute(frame, statement)
        return {(store, key) for store, key, _ in journal.trail[mark:] if store.born < start}
    finally:
        journal.horizon = horizon
        journal.trail[mark:] = [entry for entry in journal.trail[mark:] if entry[0].born < horizon]


def _is_settled(value: Value) -> bool:
    """Whether using the value can teach nothing about it, and give none of its axes a name."""
    if isinstance(value, Opaque):
        value = value.tensor or value
    if isinstance(value, Tensor):
        symbols = [symbol for dim in value.shape if lone_symbol(dim) for symbol in symbols_of(dim)]  # type: ignore[arg-type]
        return all(symbol.name is not None or symbol.role is not Role.AXIS for symbol in symbols)
    return value is None or isinstance(value, (Instance, int, float, str)) or lone_symbol(value) is not None


def is_lost_or_tensor(value: Value) -> bool:
    return isinstance(value, Tensor) or (isinstance(value, Opaque) and value.symbol is None and value.type is None)
