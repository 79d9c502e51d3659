"""`copy`."""

from __future__ import annotations

from shape_engine.machine.state import Frame
from shape_engine.objects import (
    special,
)
from shape_engine.objects.natives import builtin
from shape_engine.symbolic import Role
from shape_engine.values import (
    Choice,
    DictValue,
    Instance,
    ListValue,
    Many,
    Member,
    Opaque,
    Store,
    Tensor,
    Value,
)


@builtin("copy.copy")
def _shallow_copy(frame: Frame, value: Value) -> Value:
    if special.has(frame, value, "__copy__"):
        return frame.call_method(value, "__copy__")
    return _copy(frame, value, is_deep=False)


@builtin("copy.deepcopy")
def _deep_copy(frame: Frame, value: Value, memo: Value = None) -> Value:
    if special.has(frame, value, "__deepcopy__") and frame.run.policy.knows_history:
        return frame.call_method(value, "__deepcopy__", DictValue())
    return _copy(frame, value, is_deep=True)


def _copy(frame: Frame, value: Value, is_deep: bool) -> Value:
    copies: dict[int, Value] = {}
    result = _duplicate(value, copies, is_deep)
    frame.run.spend(len(copies))
    if isinstance(value, Opaque) and value.role is Role.PARAMETER and value.type in (None, "object"):
        # The copy has the same fields until they are assigned.
        result = Opaque(value.role, value.name, value.place)
        result.cls, result.type, result.candidates, result.may_be_none = value.cls, value.type, value.candidates, False
        result.children, result.cells = value.children, dict(value.cells)
    return result


def _duplicate(value: Value, copies: dict[int, Value], is_deep: bool = True) -> Value:
    if id(value) in copies:
        return copies[id(value)]
    if isinstance(value, Member) or not (is_deep or isinstance(value, Store)):
        return value
    if isinstance(value, Choice):
        return Choice(value.test, _duplicate(value.if_true, copies), _duplicate(value.if_false, copies))
    if isinstance(value, Many):
        return Many(tuple(_duplicate(item, copies) for item in value.items), value.count, value.guard)
    if type(value) is tuple:
        return tuple(_duplicate(item, copies) for item in value)
    if isinstance(value, Tensor) and value.leaf is not None:
        return value.restated(leaf=copies.setdefault(id(value.leaf), value.leaf.copy()))
    result: Instance | ListValue | DictValue
    if isinstance(value, Instance):
        result = Instance(value.cls, value.place)
        result.arguments, result.sizes, result.generic = value.arguments, value.sizes, value.generic
        result.is_key, copies[id(value)] = value.is_key, result
        result.content = _duplicate(value.content, copies, is_deep)
    elif isinstance(value, ListValue):
        result = ListValue((), value.kind)
    elif isinstance(value, DictValue):
        result = DictValue()
        result.origin, result.kind = value.origin, value.kind
    else:
        return value
    copies[id(value)] = result
    result.cells.update({key: _duplicate(item, copies) if is_deep else item for key, item in value.cells.items()})
    return result
