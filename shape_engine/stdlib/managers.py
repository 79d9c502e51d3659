"""`contextlib`."""

from __future__ import annotations

from shape_engine.machine.branches import each_case
from shape_engine.machine.state import Frame
from shape_engine.objects import exceptions, iterators, types
from shape_engine.objects.natives import builtin
from shape_engine.values import ABSENT, External, Function, Generator, Instance, Value, present


@builtin("contextlib.contextmanager")
def _contextmanager(frame: Frame, function: Value) -> Value:
    if not isinstance(function, Function):
        return frame.unknown("this context manager is not known")
    result = Function(function.node, function.scope, function.owner, "contextmanager")
    result.defaults = function.defaults
    return result


@builtin("shapelens.generator_manager")
def _generator_manager(frame: Frame, function: Function, generator: Generator) -> Value:
    manager = Instance(External("contextlib._GeneratorContextManager"), frame.place)
    manager.cells.update(generating=function, gen=generator)
    return manager


@builtin("contextlib._GeneratorContextManager.__enter__")
def _enter(frame: Frame, manager: Instance) -> Value:
    item = present(iterators.advance(frame, manager.cells["gen"]))
    return frame.unknown("this generator does not yield") if item is ABSENT else item


@builtin("contextlib._GeneratorContextManager.__exit__")
def _exit(frame: Frame, manager: Instance, kind: Value, exception: Value, traceback: Value) -> Value:
    generator = manager.cells["gen"]
    assert isinstance(generator, Generator)
    if exception is None:
        iterators.advance(frame, generator)
        return False

    def finish() -> bool:
        iterators.advance(frame, generator)
        return True

    def passed_on(raised: Value) -> bool:
        return False if raised is exception else exceptions.throw(frame, raised)

    frame.run.journal.write(generator, "thrown", exception)
    return exceptions.guarded(frame, finish, lambda _: True, lambda raised: each_case(frame.run, raised, passed_on))


@builtin("contextlib.suppress")
def _suppress(frame: Frame, *classes: Value) -> Value:
    manager = Instance(External("contextlib.suppress"), frame.place)
    manager.cells["suppressed"] = classes
    return manager


@builtin("contextlib.suppress.__enter__")
def _nothing(frame: Frame, manager: Instance) -> None:
    return None


@builtin("contextlib.suppress.__exit__")
def _suppresses(frame: Frame, manager: Instance, kind: Value, exception: Value, traceback: Value) -> Value:
    return exception is not None and types.is_instance(frame, exception, manager.cells["suppressed"])


@builtin("builtins.BaseException.__init__")
def _exception(frame: Frame, exception: Value, /, *args: Value) -> None:
    if isinstance(exception, Instance):
        frame.run.journal.write(exception, "args", args)
