"""Raising exceptions. A path that raises leaves through the innermost catcher, or ends if none would stop it."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from typing import NoReturn

from shape_engine.machine.branches import Catcher, Exits, fork
from shape_engine.machine.state import Frame, PathEnds
from shape_engine.symbolic import Flag, Truth
from shape_engine.values import External, Instance, Value


def builtin_class(name: str) -> type[BaseException] | None:
    found = getattr(builtins, name.removeprefix("builtins."), None) if name.startswith("builtins.") else None
    return found if isinstance(found, type) and issubclass(found, BaseException) else None


def make(frame: Frame, name: str, *args: Value) -> Instance:
    """An exception of a builtin class, by its bare name."""
    exception = Instance(External(f"builtins.{name}"), frame.place)
    exception.cells.update(args=args, __cause__=None)
    if name == "StopIteration":
        exception.cells["value"] = args[0] if args else None
    return exception


def is_caught(frame: Frame, exception: Value) -> bool:
    """Whether a handler may stop it."""
    return any(catcher.takes(exception) is not False for catcher in reversed(frame.run.catchers))


def throw(frame: Frame, exception: Value) -> NoReturn:
    if is_caught(frame, exception):
        frame.run.catchers[-1].leave(exception)
    raise PathEnds


def implicit(frame: Frame, name: str, *args: Value) -> None:
    """Python itself certainly raises here. Unless a handler is waiting for that, the run goes on."""
    if frame.run.catchers:
        exception = make(frame, name, *(args or (frame.unknown("this message is not known", "str"),)))
        if is_caught(frame, exception):
            frame.run.catchers[-1].leave(exception)


def may_raise(frame: Frame) -> None:
    """An operation that is not known may have raised anything."""
    waiting = [catcher for catcher in frame.run.catchers if catcher.doubts]
    for catcher in waiting:
        catcher.doubts -= 1
    if waiting:
        fork(frame.run, Flag(), lambda: throw(frame, frame.unknown("this exception is not known")), lambda: None)


def may_fail(frame: Frame) -> None:
    """An operator is about to run, for whose failure a handler may have another way."""
    waiting = [catcher for catcher in frame.run.catchers if catcher.has_fallback]
    for catcher in waiting:
        catcher.has_fallback = False
    if waiting:
        fork(frame.run, Flag(), lambda: throw(frame, frame.unknown("this exception is not known")), lambda: None)


def guarded(
    frame: Frame,
    body: Callable[[], Value],
    takes: Callable[[Value], Truth],
    handle: Callable[[Value], Value],
    otherwise: Callable[[], object] | None = None,
    doubts: int = 0,
    has_fallback: bool = False,
) -> Value:
    """The value of `body`, after which `otherwise` is run, joined with that of `handle` on whatever it raises."""
    run = frame.run
    done = Exits(run)

    def attempt() -> None:
        catcher = Catcher(run, takes, doubts)
        catcher.has_fallback = has_fallback

        def succeed() -> None:
            with run.catching((*run.catchers, catcher)):
                result = body()
            if otherwise is not None:
                otherwise()
            done.leave(result)

        done.leave(handle(catcher.gather(succeed)))

    return done.gather(attempt)
