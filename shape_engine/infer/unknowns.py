"""What the use of an attribute says about a value that is not known."""

from __future__ import annotations

from shape_engine.infer import configs
from shape_engine.machine.state import Frame
from shape_engine.objects import attributes
from shape_engine.places import Reason
from shape_engine.symbolic import Role
from shape_engine.values import ARRAY, TENSOR, Bound, External, Opaque, Value

_METHODS = frozenset(("get", "pop", "items", "keys", "values", "copy", "update", "eval", "train"))


def attribute(frame: Frame, owner: Opaque, name: str) -> Value:
    conventions = frame.run.registry.conventions
    if owner.type is None and owner.cls is None and owner.symbol is None:
        if name in conventions.moving_methods:
            return Bound(External("shapelens.moved"), (owner,))
        kind = TENSOR if _uses_torch(frame) else ARRAY
        rules = frame.run.registry.rules.get(f"{kind}.{name}")
        if rules and name not in conventions.shared_methods and _may_be_tensor(frame, owner, name):
            if kind == ARRAY and owner.source is None:
                owner.tensor = owner.as_tensor().replace(kind=ARRAY)
            return attributes.find(frame, owner.as_tensor(), name)
        frame.run.observer.blur(owner.place)
    if name in _METHODS and frame.callee is frame.node and not configs.defines(frame, owner, name):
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


def unset_attribute(frame: Frame, name: str) -> Opaque:
    if configs.is_config_name(frame, name):
        return Opaque(Role.PARAMETER, name, frame.place)
    reason = Reason(f"the attribute `{name}` is not set by the constructor", frame.place)
    return Opaque(Role.UNKNOWN, name, frame.place, reason)
