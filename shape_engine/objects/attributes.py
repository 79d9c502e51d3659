"""Reading and writing attributes."""

from __future__ import annotations

from collections.abc import Callable

from shape_engine.guesses import Guess
from shape_engine.machine.branches import each_case
from shape_engine.machine.joins import name_size
from shape_engine.machine.state import Frame
from shape_engine.objects import classes, natives
from shape_engine.values import (
    ABSENT,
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
        frame.run.observer.missing_rule(frame.place, f"{owner.kind}.{name}")
        return frame.unknown(f"there is no rule for `{owner.kind}.{name}`")
    if isinstance(owner, ModuleValue):
        return frame.run.evaluator.module_member(frame, owner.module, name)
    if isinstance(owner, (Instance, Super)) and name == "get":
        return Bound(External("shapelens.opaque.get"), (frame.unknown("this mapping is not known"),))
    if not isinstance(owner, Instance):
        return frame.unknown(f"the attribute `{name}` is not known")
    if name not in owner.assumed:
        owner.assumed[name] = frame.run.policy.unset_attribute(frame, owner, name)
    return owner.assumed[name]


def find(frame: Frame, owner: Value, name: str) -> Value:
    """The attribute, which may be ABSENT, or ABSENT on some paths."""
    if isinstance(owner, Tensor):
        if owner.leaf is not None and name in owner.leaf.cells:
            return owner.leaf.cells[name]
        return natives.member(frame, owner.kind, name, owner)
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
        return frame.run.evaluator.module_member(frame, owner.module, name, False)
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
        and (found := natives.member(frame, _LIBRARY_TYPES[type(owner)], name, owner)) is not ABSENT
    ):
        return found
    return natives.method(owner, name)


def _of_external(frame: Frame, owner: External, name: str) -> Value:
    if (
        owner.name in frame.run.registry.classes
        and (found := classes.bound_member(frame, None, owner, name)) is not ABSENT
    ):
        return found
    if name == "__version__" and owner.name in frame.run.registry.libraries:
        return frame.call(External("importlib.metadata.version"), (owner.name,), {})
    if name.startswith("__") and name != "__init__":
        return frame.unknown(f"`{owner.name}.{name}` is not known")
    return natives.external(frame.run, f"{owner.name}.{name}")


def _of_opaque(frame: Frame, owner: Opaque, name: str) -> Value:
    if name in owner.cells:
        return owner.cells[name]
    if owner.candidates is not ABSENT and frame.guess(Guess.DEFAULTS):
        return get(frame, owner.candidates, name)
    if owner.tensor is not None or owner.type == "tensor":
        return find(frame, owner.as_tensor(), name)
    return frame.run.policy.unknown_attribute(frame, owner, name)


def put(frame: Frame, owner: Value, name: str, value: Value) -> None:
    if isinstance(owner, Choice):
        over_present(frame, owner, lambda option: put(frame, option, name, value))
    elif isinstance(owner, Instance):
        if value is not ABSENT and (setter := classes.setter(frame, owner, name)) is not None:
            frame.call(setter, (value,), {})
        else:
            frame.run.journal.write(owner, name, value)
    elif isinstance(owner, ModuleValue):
        frame.run.journal.write(frame.run.scope_of(owner.module), name, value)
    elif isinstance(owner, Store):
        frame.run.journal.write(owner, name, value)
    elif isinstance(owner, Tensor) and owner.leaf is not None and name not in ("data", "grad"):
        frame.run.journal.write(owner.leaf, name, value)
