"""The state between the statements of the function under analysis, so that one of them can be run again alone."""

from __future__ import annotations

import ast

from shape_engine.evaluate import statements
from shape_engine.infer.log import Checkpoint, Log
from shape_engine.machine.state import Frame
from shape_engine.sources.queries import mentioned_names
from shape_engine.symbolic import Role, lone_symbol, symbols_of
from shape_engine.syntax.nodes import remembered
from shape_engine.values import Instance, Opaque, Tensor, Value

MAX_STATEMENTS = 200
"""A longer function is run again as a whole, since each checkpoint holds all of its variables."""


def execute_body(log: Log, frame: Frame, body: list[ast.stmt]) -> None:
    if len(body) > MAX_STATEMENTS:
        frame.execute(body)
        return
    run, version = frame.run, frame.run.journal.version
    for statement in body:
        before = Checkpoint(dict(frame.scope.cells), run.facts.copy(), run.facts, run.journal.version == version)
        log.checkpoints.append(before)
        if execute_inert(log, frame, statement, before):
            log.inert.add(statement)


def execute_inert(log: Log, frame: Frame, statement: ast.stmt, before: Checkpoint) -> bool:
    """Run a statement, and say whether all that it did was to bind tensors to variables, or nothing."""
    run = frame.run
    read = [before.variables.get(name) for name in remembered(statement, mentioned_names)]
    is_settled = isinstance(statement, (ast.Assign, ast.Expr, ast.Pass)) and all(map(_is_settled, read))
    marks = run.journal.version, log.calls, len(log.findings), len(log.requirements), len(log.sightings)
    statements.execute(frame, statement)
    if not is_settled or marks[:4] != (run.journal.version, log.calls, len(log.findings), len(log.requirements)):
        return False
    bound = [sighting for sighting in log.sightings[marks[4] :] if sighting.kind == "binding"]
    is_plain = all(isinstance(s.node, ast.Name) and _is_lost_or_tensor(s.value) for s in bound)
    changed = {name for name, value in frame.scope.cells.items() if before.variables.get(name) is not value}
    return (
        is_plain and changed <= {getattr(s.node, "id", None) for s in bound} and run.facts.is_level_with(before.facts)
    )


def _is_settled(value: Value) -> bool:
    """Whether using the value can teach nothing about it, and give none of its axes a name."""
    if isinstance(value, Opaque):
        value = value.tensor or value
    if isinstance(value, Tensor):
        symbols = [symbol for dim in value.shape if lone_symbol(dim) for symbol in symbols_of(dim)]  # type: ignore[arg-type]
        return all(symbol.name is not None or symbol.role is not Role.AXIS for symbol in symbols)
    return value is None or isinstance(value, (Instance, int, float, str)) or lone_symbol(value) is not None


def _is_lost_or_tensor(value: Value) -> bool:
    return isinstance(value, Tensor) or (isinstance(value, Opaque) and value.symbol is None and value.type is None)
