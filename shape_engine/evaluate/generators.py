"""Generators. A `yield` calls its reader, and notes its place so that the body can go on from there if that leaves."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Iterator

from shape_engine.machine.branches import Exits, each_case
from shape_engine.machine.state import Frame
from shape_engine.objects import exceptions, iteration, iterators, loops
from shape_engine.sources.module import Definition
from shape_engine.syntax.nodes import remembered
from shape_engine.values import ABSENT, Generator, Many, Value, alternatives, present, unknown_size

Consumer = Callable[[Value], object]
Block = list[ast.stmt]
_START, _RUNNING, _DONE, _OVERTAKEN = (ast.Pass() for _ in range(4))


class Resumed(ast.stmt):
    """A loop or a `with` that is entered in the middle."""

    def __init__(self, statement: ast.stmt, rest: Block) -> None:
        self.statement, self.rest = statement, rest
        ast.copy_location(self, statement)


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    pending = list(ast.iter_child_nodes(node))
    for child in pending:
        yield child
        if not isinstance(child, Definition | ast.Lambda):
            pending += ast.iter_child_nodes(child)


def yields(node: ast.AST) -> bool:
    return any(isinstance(child, (ast.Yield, ast.YieldFrom)) for child in _own_nodes(node))


def _endless_loops(function: ast.AST) -> list[ast.AST]:
    """Each `for` or `yield from` that a `while True` starts again and again, with no other `yield` and no way out."""
    found: list[ast.AST] = []
    for loop in _own_nodes(function):
        if isinstance(loop, ast.While) and isinstance(loop.test, ast.Constant):
            yielding = [statement for statement in loop.body if yields(statement)]
            if len(yielding) == 1 and not any(isinstance(node, ast.Break | ast.Return) for node in _own_nodes(loop)):
                found.append(getattr(yielding[0], "value", yielding[0]))
    return found


def keep(frame: Frame, node: ast.AST, value: Value) -> None:
    """Hold on to what a statement is in the middle of, if the generator can be suspended in it."""
    if frame.generator is not None:
        frame.run.journal.write(frame.generator, node, value)


def kept(frame: Frame, node: ast.AST) -> Value:
    value = present(frame.generator.cells.get(node, ABSENT)) if frame.generator else ABSENT
    return frame.unknown("how far this generator has got is not known") if value is ABSENT else value


def forget(frame: Frame, node: ast.AST) -> None:
    keep(frame, node, ABSENT)


def iterable_of(frame: Frame, loop: ast.AST, node: ast.expr, is_resumed: bool) -> Value:
    """What a `for` or a `yield from` reads."""
    if is_resumed:
        return kept(frame, loop)
    iterable = frame.evaluate(node)
    if frame.generator is not None and (isinstance(loop, ast.YieldFrom) or remembered(loop, yields)):
        is_repeated = frame.function is not None and loop in remembered(frame.function.node, _endless_loops)
        repeated = iterators.endless(frame, iterable) if is_repeated else ABSENT
        iterable = iterators.iterator_of(frame, iterable) if repeated is ABSENT else repeated
        keep(frame, loop, iterable)
    return iterable


def evaluate_yield(frame: Frame, node: ast.Yield | ast.YieldFrom) -> Value:
    resumed, hand_over, frame.resumed = frame.resumed, frame.yields or (lambda node, value: None), None
    sent = None if resumed is None else resumed()
    if isinstance(node, ast.YieldFrom):
        source = iterable_of(frame, node, node.value, resumed is not None)
        if sent is not None:
            source = frame.unknown("what is sent through `yield from` is not followed")
        loops.loop_over(frame, source, (), lambda item: hand_over(node, item))
        forget(frame, node)
        is_known = isinstance(source, Generator) or iterators.is_iterator(source)
        return getattr(source, "cells", {}).get("result") if is_known else frame.unknown("this result is not known")
    if resumed is None:
        hand_over(node, None if node.value is None else frame.evaluate(node.value))
    return sent if frame.generator is not None else frame.unknown("what a generator is sent is not known")


def make(origin: Frame, body: Block) -> Generator:
    """A generator that runs `body` in the scope of `origin`."""

    def drive(reader: Frame, consume: Consumer) -> None:
        # A reader that calls `next` inside its own loop overtakes the activation that serves that loop.
        for _ in range(reader.run.policy.longest_loop()):
            outcome = each_case(reader.run, generator.cells["at"], lambda at: activate(reader, at, consume))
            if not any(option is _OVERTAKEN for option in alternatives(outcome)):
                return
            if outcome is not _OVERTAKEN:
                break
        _unknown_rest(reader, generator, consume)

    def activate(reader: Frame, at: Value, consume: Consumer) -> Value:
        rest = body if at is _START else _after(body, at) if isinstance(at, ast.expr) else None
        if (at is _START or at is _DONE) and (error := generator.cells.get("thrown")) is not None:
            reader.run.journal.write(generator, "thrown", ABSENT)
            reader.run.journal.write(generator, "at", _DONE)
            exceptions.throw(reader, error)
        if at is _DONE or rest is None:
            if at is not _DONE:
                _unknown_rest(reader, generator, consume)
            return None
        run = reader.run
        run.step()
        catchers, muted, overtaken = run.catchers, run.muted, Exits(run)

        def hand_over(node: ast.expr, item: Value) -> None:
            run.journal.write(generator, "at", node)
            inner, run.muted = run.muted, muted
            try:
                with run.catching(catchers):
                    consume(item)
            finally:
                run.muted = inner
            if generator.cells.get("turn") is not turn:
                overtaken.leave(_OVERTAKEN)
            run.journal.write(generator, "at", _RUNNING)

        frame, turn = _continuation(origin, reader), ast.Pass()
        frame.generator, frame.yields = generator, hand_over
        sent, thrown = generator.cells.get("sent"), generator.cells.get("thrown")
        if at is not _START:
            frame.resumed = lambda: sent if thrown is None else exceptions.throw(frame, thrown)
        for key, value in (("at", _RUNNING), ("turn", turn), ("sent", ABSENT), ("thrown", ABSENT)):
            run.journal.write(generator, key, value)

        def finish() -> None:
            frame.returns = returns = Exits(run)
            run.journal.write(generator, "result", returns.gather(lambda: frame.execute(rest)))
            run.journal.write(generator, "at", _DONE)

        return overtaken.gather(finish)

    generator = Generator(drive, is_native=False)
    generator.cells["at"] = _START
    return generator


def _continuation(origin: Frame, reader: Frame) -> Frame:
    is_inline = origin.scope.is_inline
    frame = Frame(reader.run, origin.scope, origin.node, origin.caller if is_inline else reader)
    frame.function, frame.watched, frame.sizes = origin.function, origin.watched, origin.sizes
    frame.depth, frame.has_raised = reader.depth + (not is_inline), reader.has_raised
    frame.path_depth = origin.path_depth if is_inline else frame.path_depth
    return frame


def _unknown_rest(reader: Frame, generator: Generator, consume: Consumer) -> None:
    lost = reader.unknown("how far this generator has got is not known")
    for key in ("at", "result"):
        reader.run.journal.write(generator, key, lost)
    item = iteration.any_item(lost)
    loops.loop_over_items(reader, (Many((item,), unknown_size(None, low=0)),), consume)


def _after(block: Block, place: ast.expr) -> Block | None:
    """The statements that are left when the generator is suspended at `place`, starting with the one that holds it.

    None unless the `yield` is the whole value of a statement in the block.
    """
    for index, statement in enumerate(block):
        if getattr(statement, "value", None) is place:
            return block[index:]
        if (inner := _inside(statement, place)) is not None:
            return [*inner, *block[index + 1 :]]
    return None


def _inside(statement: ast.stmt, place: ast.expr) -> Block | None:
    if isinstance(statement, Definition):
        return None
    rest = _after(getattr(statement, "body", []), place)
    if rest is not None and isinstance(statement, (ast.Try, ast.TryStar)):
        statement = copy.copy(statement)
        statement.body = rest
        return [statement]
    if rest is not None:
        return rest if isinstance(statement, ast.If) else [Resumed(statement, rest)]
    clauses = getattr(statement, "handlers", None) or getattr(statement, "cases", ())
    final = getattr(statement, "finalbody", [])
    for block in (getattr(statement, "orelse", []), *[clause.body for clause in clauses]):
        if (rest := _after(block, place)) is not None:
            return [ast.copy_location(ast.Try(rest, [], [], final), statement)] if final else rest
    return _after(final, place)
