"""Reading and writing attributes."""

from __future__ import annotations

from collections.abc import Callable

from shape_engine.interpreter import calls, classes, configs, names, stdlib
from shape_engine.interpreter.branches import each_case
from shape_engine.interpreter.joins import name_size
from shape_engine.interpreter.state import Frame
from shape_engine.places import Reason
from shape_engine.symbolic import Role
from shape_engine.values import (
    ABSENT,
    ARRAY,
    TENSOR,
    Bound,
    Choice,
    ClassValue,
    Device,
    DType,
    External,
    Function,
    Instance,
    ModuleValue,
    Opaque,
    Record,
    SizeTuple,
    Store,
    Super,
    Tensor,
    Value,
    excluding,
    present,
    settle,
)

_LIBRARY_TYPES: dict[type, str] = {SizeTuple: "torch.Size", DType: "torch.dtype", Device: "torch.device"}


def over_present(frame: Frame, value: Choice, action: Callable[[Value], Value]) -> Value:
    """Apply `action` to each alternative but None, on which it would raise."""
    return each_case(frame.run, excluding(settle(value, frame.run.facts), None), action)


def get(frame: Frame, owner: Value, name: str) -> Value:
    if isinstance(owner, Choice):
        value = over_present(frame, owner, lambda option: get(frame, option, name))
        name_size(value, name)
        return value
    value = find(frame, owner, name)
    if isinstance(value, Choice):
        value = present(settle(value, frame.run.facts))
    return _missing(frame, owner, name) if value is ABSENT else value


def _missing(frame: Frame, owner: Value, name: str) -> Value:
    if isinstance(owner, Tensor):
        frame.run.log.missing.setdefault(frame.place, f"{owner.kind}.{name}")
        return frame.unknown(f"there is no rule for `{owner.kind}.{name}`")
    if isinstance(owner, (Instance, Super)) and name == "get":
        return Bound(External("shapelens.opaque.get"), (frame.unknown("this mapping is not known"),))
    if not isinstance(owner, Instance):
        return frame.unknown(f"the attribute `{name}` is not known")
    if name not in owner.assumed:
        is_config = configs.is_config_name(frame, name)
        value = Opaque(Role.PARAMETER if is_config else Role.UNKNOWN, name, frame.place)
        value.reason = (
            None if is_config else Reason(f"the attribute `{name}` is not set by the constructor", frame.place)
        )
        owner.assumed[name] = value
    return owner.assumed[name]


def find(frame: Frame, owner: Value, name: str) -> Value:
    """The attribute, which may be ABSENT, or ABSENT on some paths."""
    if isinstance(owner, Tensor):
        return library_member(frame, owner.kind, name, owner)
    if isinstance(owner, Instance):
        value = owner.cells.get(name, ABSENT)
        if value is not ABSENT:
            return value
        return owner.cls if name == "__class__" else classes.bound_member(frame, owner, owner.cls, name)
    if isinstance(owner, External):
        return _of_external(frame, owner, name)
    if isinstance(owner, Opaque):
        return _of_opaque(frame, owner, name)
    if isinstance(owner, ModuleValue):
        return names.member_of(frame, owner.module, name)
    if isinstance(owner, ClassValue):
        return owner.node.name if name == "__name__" else classes.bound_member(frame, None, owner, name)
    if isinstance(owner, Super):
        receiver = owner.receiver
        cls = receiver.cls if isinstance(receiver, (Instance, Opaque)) else receiver
        instance = None if cls is receiver else receiver
        found = classes.bound_member(
            frame, instance, cls if isinstance(cls, ClassValue) else owner.after, name, owner.after
        )
        return (
            Bound(External("builtins.object.__setattr__"), (receiver,))
            if found is ABSENT and name == "__setattr__"
            else found
        )
    if isinstance(owner, Record):
        if name in owner.fields:
            return owner[owner.fields.index(name)]
        if (
            isinstance(owner.cls, ClassValue)
            and (found := classes.bound_member(frame, owner, owner.cls, name)) is not ABSENT
        ):
            return found
    if isinstance(owner, Function):
        return owner.name if name == "__name__" else owner.cells.get(name, ABSENT)
    if (
        type(owner) in _LIBRARY_TYPES
        and (found := library_member(frame, _LIBRARY_TYPES[type(owner)], name, owner)) is not ABSENT
    ):
        return found
    return stdlib.method(owner, name)


def library_member(frame: Frame, cls: str, name: str, receiver: Value) -> Value:
    """The rule `cls.name`, bound to the receiver if there is one."""
    registry, dotted = frame.run.registry, f"{cls}.{name}"
    rules = registry.rules.get(dotted)
    if rules is None and dotted not in registry.stubs:
        return registry.constants.get(dotted, ABSENT)
    if receiver is None:
        return External(dotted)
    if rules is not None and rules[0].is_property:
        return calls.call(frame, External(dotted), (receiver,), {})
    return Bound(External(dotted), (receiver,))


def _of_external(frame: Frame, owner: External, name: str) -> Value:
    if (
        owner.name in frame.run.registry.classes
        and (found := classes.bound_member(frame, None, owner, name)) is not ABSENT
    ):
        return found
    if name.startswith("__") and name != "__init__":
        return frame.unknown(f"`{owner.name}.{name}` is not known")
    return names.external(frame.run, f"{owner.name}.{name}")


def _of_opaque(frame: Frame, owner: Opaque, name: str) -> Value:
    if name in owner.cells:
        return owner.cells[name]
    if owner.candidates is not ABSENT:
        return get(frame, owner.candidates, name)
    if owner.tensor is not None or owner.type == "tensor":
        return find(frame, owner.as_tensor(), name)
    conventions = frame.run.registry.conventions
    if owner.type is None and owner.cls is None and owner.symbol is None:
        if name in conventions.moving_methods:
            return Bound(External("shapelens.moved"), (owner,))
        kind = TENSOR if _uses_torch(frame) else ARRAY
        rules = frame.run.registry.rules.get(f"{kind}.{name}")
        if rules and name not in conventions.shared_methods and _may_be_tensor(frame, owner, name):
            if kind == ARRAY and owner.source is None:
                owner.tensor = owner.as_tensor().replace(kind=ARRAY)
            return find(frame, owner.as_tensor(), name)
        frame.run.blurred.add(owner.place)
    if name in stdlib.OPAQUE_METHODS and frame.callee is frame.node and not configs.defines(frame, owner, name):
        return Bound(External(f"shapelens.opaque.{name}"), (owner,))
    return configs.field(frame, owner, name)


def _uses_torch(frame: Frame) -> bool:
    text = frame.module.source.text
    if _uses_torch not in frame.module.memo:
        frame.module.memo[_uses_torch] = "torch" in text or "numpy" not in text
    return bool(frame.module.memo[_uses_torch])


def _may_be_tensor(frame: Frame, owner: Opaque, name: str) -> bool:
    """A config's field may have any name, so only a call or `.shape` makes a hyperparameter a tensor."""
    if configs.is_config_name(frame, owner.name):
        return False
    is_called = frame.callee is frame.node
    return is_called or name == "shape" or (owner.role is not Role.PARAMETER and name in ("ndim", "T", "mT"))


def put(frame: Frame, owner: Value, name: str, value: Value) -> None:
    if isinstance(owner, Choice):
        over_present(frame, owner, lambda option: put(frame, option, name, value))
    elif isinstance(owner, Instance):
        if value is not ABSENT and (setter := classes.setter(frame, owner, name)) is not None:
            calls.call(frame, setter, (value,), {})
        else:
            frame.run.journal.write(owner, name, value)
    elif isinstance(owner, Store):
        frame.run.journal.write(owner, name, value)
