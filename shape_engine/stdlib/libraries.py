"""What a program finds when it looks at a library that rules stand for."""

from __future__ import annotations

from shape_engine.machine.state import Frame
from shape_engine.objects import classes, kinds
from shape_engine.objects.natives import builtin
from shape_engine.symbolic import Truth
from shape_engine.values import ABSENT, External, ListValue, Many, Value, unknown_size


def _names_in(frame: Frame, owner: External) -> tuple[str, ...]:
    """The members of a module that have rules, or that hold something which has."""
    registry, memo = frame.run.registry, frame.run.loader.memo
    if (_names_in, owner) not in memo:
        tables, prefix = (registry.rules, registry.classes, registry.stubs, registry.aliases), f"{owner.name}."
        inside = (name for table in (*tables, registry.constants) for name in table if name.startswith(prefix))
        memo[_names_in, owner] = tuple(sorted({name[len(prefix) :].partition(".")[0] for name in inside}))
    found: tuple[str, ...] = memo[_names_in, owner]
    return found


def has_member(frame: Frame, owner: External, name: str) -> Truth:
    """A scenario runs on the release that the rules describe. What has no rule may be there all the same."""
    is_described = frame.run.policy.knows_history and kinds.is_library(frame, owner)
    if is_described and (
        name in _names_in(frame, owner) or classes.bound_member(frame, None, owner, name) is not ABSENT
    ):
        return True
    return frame.run.flag((owner, name))


@builtin("dir")
def _dir(frame: Frame, owner: Value = None) -> Value:
    known = _names_in(frame, owner) if isinstance(owner, External) and frame.run.policy.knows_history else ()
    return ListValue((*known, Many((frame.unknown("this name is not known", "str"),), unknown_size(None, low=0))))
