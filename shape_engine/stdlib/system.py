"""The environment's variables, and what `sys` says about the interpreter."""

from __future__ import annotations

import sys

from shape_engine.machine.state import Frame
from shape_engine.objects import dicts, natives
from shape_engine.objects.natives import builtin
from shape_engine.values import ABSENT, Choice, DictValue, Record, Value

natives.CONSTANTS.update(
    {
        "sys.maxsize": sys.maxsize,
        "sys.byteorder": sys.byteorder,
        "sys.platform": sys.platform,
        "sys.version_info": Record(major=sys.version_info.major, minor=sys.version_info.minor, micro=0),
    }
)


def _environment() -> DictValue:
    """A program starts with no variable set but those that it cannot do without. A view does not know which are."""
    table, outside = DictValue(), dict[str, Value]()

    def lookup(frame: Frame, name: str, is_required: bool) -> Value:
        if name in table.cells or (frame.run.policy.knows_history and not is_required and name not in outside):
            return table.cells.get(name, ABSENT)
        text = outside.setdefault(name, frame.unknown(f"the environment variable `{name}` is not known", "str"))
        return text if is_required else Choice(frame.run.flag(("variable", name)), text, ABSENT)

    table.lookup, table.born = lookup, 0
    return table


natives.STATEFUL["os.environ"] = _environment


@builtin("os.getenv")
def _getenv(frame: Frame, key: Value, default: Value = None) -> Value:
    table = natives.external(frame.run, "os.environ")
    assert isinstance(table, DictValue)
    return dicts.get(frame, table, key, default) if isinstance(key, str) else frame.unknown("this name is not known")
