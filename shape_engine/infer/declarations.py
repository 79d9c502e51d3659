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
    reading,
)
from shape_engine.annotations.generics import Sizes
from shape_engine.annotations.vocabulary import LAYER_LISTS
from shape_engine.machine.state import Frame
from shape_engine.objects import classes, kinds
from shape_engine.symbolic import Flag, Role
from shape_engine.values import (
    ABSENT,
    ARRAY,
    NUMERIC,
    TENSOR,
    Choice,
    ClassValue,
    DType,
    External,
    ListValue,
    Opaque,
    OpaqueType,
    Scope,
    Value,
    is_exact,
)

_PLAIN_TYPES: dict[str, OpaqueType] = {"int": "int", "float": "float", "bool": "bool", "str": "str", "dict": "dict"}
_NONE = PlainContract("None")
_HOLD_ALIASES = ("torch", "numpy", "numbers", "typing", "typing_extensions", "builtins", "collections")
"""A name from one of these packages may well stand for a number, a sequence or a tensor."""


def declare(
    frame: Frame, scope: Scope, value: Opaque, annotation: ast.expr | None, default: Value, sizes: Sizes | None = None
) -> Value:
    """Describe `value`, and return it, or what the annotation makes of it if that gives shapes or is a union.

    For a field, `sizes` holds the names that it shares with the other fields of its object.
    """
    contract = reading.read(frame, scope, annotation)
    options = contract.options if isinstance(contract, UnionContract) else (contract,)
    listed = [option for option in options if option != _NONE]
    is_optional = len(listed) < len(options) or default is None
    is_mixed = len(listed) > 1 and None not in listed and any(isinstance(kind, TensorContract) for kind in listed)
    if is_mixed or reading.gives_shapes(contract):
        made = _one_of(frame, scope, value, listed, default, sizes)
        return Choice(Flag(None if default is ABSENT else default is None), None, made) if is_optional else made
    if contract is not None:
        value.may_be_none = is_optional or None in listed
    elif default is ABSENT and value.role is Role.AXIS:
        value.may_be_none = True
    if len(listed) == 1:
        _take_type(frame, scope, value, listed[0])
    elif listed:
        value.type = _common_type(frame, scope, listed)
    _take_default(frame, value, default, is_declared=contract is not None, is_union=len(listed) > 1)
    _take_role(value, default)
    return value


def _one_of(
    frame: Frame, scope: Scope, value: Opaque, options: list[Contract | None], default: Value, sizes: Sizes | None
) -> Value:
    """A value for each option, which a test of its type tells apart. `value` itself serves for the first tensor."""
    first = next((option for option in options if isinstance(option, TensorContract)), options[0])
    role, made = value.role, list[Value]()
    for option in options:
        part = value if option is first else Opaque(role, value.name, value.place, value.reason)
        part.path, part.loose, part.may_be_none = value.path, value.loose, False
        if reading.gives_shapes(option):
            made.append(contracts.instantiate(frame, scope, option, part, sizes))
            continue
        _take_type(frame, scope, part, option)
        part.exact = part.exact or _builtin_class(option)
        if part.type in NUMERIC and type(default) in (int, float):
            part.set_default(default)
        _take_role(part, ABSENT)
        made.append(part)
    result = made.pop()
    for other in reversed(made):
        result = Choice(Flag(), other, result)
    return result


def _builtin_class(contract: Contract | None) -> str | None:
    if isinstance(contract, SequenceContract):
        return contract.cls
    if isinstance(contract, TupleContract):
        return "builtins.tuple"
    return "builtins.float" if contract == PlainContract("float") else None


def _common_type(frame: Frame, scope: Scope, options: list[Contract | None]) -> OpaqueType | None:
    """For a union without tensors, which stays one value."""
    parts = [Opaque(Role.UNKNOWN) for _ in options]
    for part, option in zip(parts, options, strict=True):
        _take_type(frame, scope, part, option)
    types = {part.type for part in parts}
    if types <= {"int", "float"}:
        return "number"
    if types == {"sequence"}:
        return "sequence"
    return "foreign" if "foreign" in types and types <= {"foreign", "object", "str", "sequence"} else None


def _take_default(frame: Frame, value: Opaque, default: Value, is_declared: bool, is_union: bool) -> None:
    if isinstance(default, ListValue) and is_exact(default.items):
        default = default.items
    if kinds.is_callable(frame, default):
        value.candidates, value.may_be_none = default, False
    elif default is not ABSENT and not isinstance(default, Opaque):
        is_optional = value.may_be_none and is_declared
        declared_type = value.type = None if value.type == "foreign" and default is not None else value.type
        value.set_default(default)
        if is_union and value.type in ("str", "bool"):
            value.type = declared_type
        value.may_be_none |= is_optional


def _take_role(value: Opaque, default: Value) -> None:
    is_setting = value.type not in (None, "tensor", "sequence", "dict", "object", "foreign")
    is_tuple = isinstance(default, tuple) or (isinstance(default, ListValue) and is_exact(default.items))
    if value.role is Role.AXIS and (is_setting or (value.type == "sequence" and (value.item == "int" or is_tuple))):
        value.role = Role.PARAMETER


def _take_type(frame: Frame, scope: Scope, value: Opaque, contract: Contract | None) -> None:
    if isinstance(contract, PlainContract):
        value.type = _PLAIN_TYPES.get(contract.type, "object")
    elif isinstance(contract, TensorContract):
        _take_tensor(value)
        if contract.kind == ARRAY:
            dtype = DType(min(contract.dtypes)) if contract.dtypes and len(contract.dtypes) == 1 else None
            value.tensor = value.as_tensor().replace(kind=ARRAY, dtype=dtype)
    elif isinstance(contract, SequenceContract) and contract.cls in LAYER_LISTS:
        value.type = "object"
    elif isinstance(contract, (SequenceContract, TupleContract)):
        items = {contract.item} if isinstance(contract, SequenceContract) else set(contract.items)
        item = items.pop() if len(items) == 1 else None
        value.type = "sequence"
        if isinstance(item, InstanceContract):
            value.item = "foreign" if _is_foreign(_class_of(frame, scope, item)) else None
        elif not isinstance(item, TensorContract):
            value.item = _PLAIN_TYPES.get(getattr(item, "type", ""))
        else:
            value.item, value.kind = "tensor", item.kind
    elif isinstance(contract, InstanceContract):
        _take_class(frame, value, _class_of(frame, scope, contract))
    value.declared = value.type is not None


def _take_tensor(value: Opaque) -> None:
    value.type = "tensor"
    value.role = Role.AXIS if value.role is Role.PARAMETER else value.role


def _class_of(frame: Frame, scope: Scope, contract: InstanceContract) -> Value:
    return Frame(frame.run, scope, contract.cls, frame).evaluate(contract.cls)


def _take_class(frame: Frame, value: Opaque, cls: Value) -> None:
    if isinstance(cls, ClassValue):
        bases = [base.name for base in classes.ancestry(frame, cls) if isinstance(base, External)]
        if TENSOR in bases:
            _take_tensor(value)
        elif not any("enum." in base for base in bases):
            value.cls, value.type = None if classes.is_module_class(frame, cls) else cls, "object"
    elif isinstance(cls, External) and cls.name in frame.run.registry.classes:
        value.type, value.exact = "object", cls.name
    elif isinstance(cls, External) and _is_foreign(cls):
        value.type, value.exact = "foreign", cls.name


def _is_foreign(cls: Value) -> bool:
    """Whether it is a class of a library that is not read, and nothing in its name says that it is a tensor."""
    if not isinstance(cls, External) or cls.name.partition(".")[0] in _HOLD_ALIASES:
        return False
    return "tensor" not in cls.name.lower() or cls.name.startswith("tensorflow.")
