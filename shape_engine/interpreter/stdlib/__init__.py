"""Builtins and the standard library, as far as model code uses them."""

from shape_engine.interpreter.stdlib.table import CONSTANTS, FUNCTIONS, call
from shape_engine.values import ABSENT, Bound, DictValue, External, ListValue, Value

OPAQUE_METHODS = frozenset(("get", "pop", "items", "keys", "values", "copy", "update", "eval", "train"))
_TYPES = ((ListValue, "list"), (DictValue, "dict"), (tuple, "tuple"))

__all__ = ["CONSTANTS", "FUNCTIONS", "OPAQUE_METHODS", "call", "method"]


def method(owner: Value, name: str) -> Value:
    """A method of a builtin type, or ABSENT."""
    if isinstance(owner, str):
        return Bound(External("shapelens.string_method"), (owner, name)) if hasattr(str, name) else ABSENT
    if isinstance(owner, slice) and name in ("start", "stop", "step"):
        return getattr(owner, name)
    dotted = next((f"builtins.{kind}.{name}" for cls, kind in _TYPES if isinstance(owner, cls)), None)
    return Bound(External(dotted), (owner,)) if dotted in FUNCTIONS else ABSENT
