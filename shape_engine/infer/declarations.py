"""What a parameter's annotation and default say about a value that is not known."""

from __future__ import annotations

import ast

from shape_engine.annotations import (
    Contract,
    InstanceContract,
    PlainContract,
    SequenceContract,
    TensorContract,
    TupleContract,
    UnionContract,
    contracts,
)
from shape_engine.machine.state import Frame
from shape_engine.objects import classes, kinds
from shape_engine.symbolic import Role
from shape_engine.values import (
    ABSENT,
    ARRAY,
    ClassValue,
    External,
    ListValue,
    Opaque,
    OpaqueType,
    Scope,
    Value,
    is_exact,
)

_PLAIN_TYPES: dict[str, OpaqueType] = {"int": "int", "float": "float", "bool": "bool", "str": "str", "dict": "dict"}


def declare(frame: Frame, scope: Scope, value: Opaque, annotation: ast.expr | None, default: Value) -> Value:
    """Describe `value`, and return it, or what the annotation makes of it if that gives shapes."""
    contract = contracts.read(frame, scope, annotation)
    if contracts.gives_shapes(contract):
        return contracts.instantiate(frame, scope, contract, value, is_optional=default is None)
    options = contract.options if isinstance(contract, UnionContract) else (contract,)
    listed = [option for option in options if option != PlainContract("None")]
    if contract is not None:
        value.may_be_none = len(listed) < len(options) or None in listed or default is None
    elif default is ABSENT and value.role is Role.AXIS:
        value.may_be_none = True
    if len(listed) == 1:
        _take_type(frame, scope, value, listed[0])
    elif listed and all(isinstance(kind, PlainContract) and kind.type in ("int", "float") for kind in listed):
        value.type = "number"
    if isinstance(default, ListValue) and is_exact(default.items):
        default = default.items
    if kinds.is_callable(frame, default):
        value.candidates, value.may_be_none = default, False
    elif default is not ABSENT and not isinstance(default, Opaque):
        optional = value.may_be_none and contract is not None
        declared_type = value.type
        value.set_default(default)
        if len(listed) > 1 and value.type in ("str", "bool"):
            value.type = declared_type
        value.may_be_none |= optional
    is_setting = value.type not in (None, "tensor", "sequence", "dict", "object")
    if is_setting or (value.type == "sequence" and (value.item == "int" or isinstance(default, tuple))):
        value.role = Role.PARAMETER if value.role is Role.AXIS else value.role
    return value


def _take_type(frame: Frame, scope: Scope, value: Opaque, contract: Contract | None) -> None:
    value.declared = contract is not None
    if isinstance(contract, PlainContract):
        value.type = _PLAIN_TYPES.get(contract.type, "object")
    elif isinstance(contract, TensorContract):
        value.type = "tensor"
        value.role = Role.AXIS if value.role is Role.PARAMETER else value.role
        if contract.kind == ARRAY:
            value.tensor = value.as_tensor().replace(kind=ARRAY)
    elif isinstance(contract, (SequenceContract, TupleContract)):
        items = {contract.item} if isinstance(contract, SequenceContract) else set(contract.items)
        item = items.pop() if len(items) == 1 else None
        value.type = "sequence"
        value.item = "tensor" if isinstance(item, TensorContract) else _PLAIN_TYPES.get(getattr(item, "type", ""))
    elif isinstance(contract, InstanceContract):
        cls = Frame(frame.run, scope, contract.cls, frame).evaluate(contract.cls)
        if isinstance(cls, ClassValue) and not classes.is_module_class(frame, cls):
            is_enum = any(isinstance(base, External) and "enum." in base.name for base in classes.ancestry(frame, cls))
            value.cls, value.type = (None, None) if is_enum else (cls, "object")
        elif isinstance(cls, ClassValue) or (isinstance(cls, External) and cls.name in frame.run.registry.classes):
            value.type = "object"
        value.declared = value.type is not None
