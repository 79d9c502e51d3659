"""From a contract to a value that stands for all that meet it."""

from __future__ import annotations

import functools

from shape_engine.annotations.contract import (
    Axis,
    Contract,
    InstanceContract,
    PlainContract,
    SequenceContract,
    ShapePattern,
    SizeContract,
    TensorContract,
    TupleContract,
    UnionContract,
)
from shape_engine.annotations.generics import class_variables, is_described_by_fields, sizes_in
from shape_engine.annotations.terms import Terms
from shape_engine.annotations.vocabulary import LAYER_LISTS
from shape_engine.objects import construction
from shape_engine.symbolic import Dim, Flag, Role
from shape_engine.values import (
    Choice,
    ClassValue,
    DType,
    External,
    ListValue,
    Many,
    Opaque,
    Tensor,
    Value,
    unknown,
    unknown_size,
)


def make(terms: Terms, contract: Contract | None, stand_in: Opaque, like: Tensor | None = None) -> Value:
    """`stand_in` serves for what the contract leaves open. A tensor has the dtype and the device of `like`."""

    def part(index: int, item: Contract | None) -> Value:
        return make(terms, item, _part(stand_in, index), like)

    match contract:
        case TensorContract(shape, dtypes, kind) if shape is not None:
            like = like or Tensor(())
            dtype = DType(min(dtypes)) if dtypes and len(dtypes) == 1 else like.dtype
            dtype = dtype if not dtypes or (dtype and dtype.name in dtypes) else None
            return Tensor(terms.shape(shape, stand_in), dtype, like.device, kind=kind)
        case TensorContract(kind=kind):
            return stand_in.as_tensor().replace(kind=kind)
        case SizeContract(size):
            return stand_in.size() if size is None else terms.size(size)
        case TupleContract(items):
            return tuple(part(index, item) for index, item in enumerate(items))
        case SequenceContract(item, cls):
            listed = ListValue((Many((part(0, item),), unknown_size(None)),))
            return construction.construct(terms.frame, External(cls), (listed,), {}) if cls in LAYER_LISTS else listed
        case UnionContract(options):
            values = [part(index, option) for index, option in enumerate(options)]
            return functools.reduce(lambda a, b: Choice(Flag(), b, a), values)
        case InstanceContract(node, arguments) if arguments:
            return _instance(terms, terms.evaluate(node), arguments, stand_in)
        case PlainContract("None"):
            return None
    return stand_in


def _instance(terms: Terms, cls: Value, arguments: ShapePattern, stand_in: Opaque) -> Value:
    frame = terms.frame
    if isinstance(cls, ClassValue):
        sizes = _type_arguments(terms, cls, arguments)
        if cls in frame.run.resolving:  # Its constructor takes others of its class.
            return stand_in
        if not is_described_by_fields(frame, cls):
            frame.run.resolving.add(cls)
            try:
                return frame.run.policy.any_instance(frame, cls, sizes)
            finally:
                frame.run.resolving.discard(cls)
        stand_in.cls, stand_in.type, stand_in.declared, stand_in.may_be_none = cls, "object", True, False
        sizes_in(stand_in).update(sizes.items())
        return stand_in
    declared = frame.run.registry.classes.get(cls.name) if isinstance(cls, External) else None
    if declared is None or not declared.shown or not isinstance(cls, External):
        return stand_in
    hidden: dict[str, Value] = {"**": Opaque(Role.PARAMETER, "", terms.place)}
    with frame.run.generically():
        return construction.construct(frame, cls, terms.shape(arguments, stand_in), hidden)


def _type_arguments(terms: Terms, cls: ClassValue, arguments: ShapePattern) -> dict[str, Dim]:
    """The sizes that the arguments give the class's type parameters. `Any` leaves one to the class."""
    sizes: dict[str, Dim] = {}
    for name, axis in zip(class_variables(cls), arguments, strict=False):
        if not isinstance(axis, Axis):
            break
        if axis.size is not None:
            sizes[name] = terms.size(axis.size)
    return sizes


def _part(whole: Opaque, index: int) -> Opaque:
    if whole.role is Role.UNKNOWN:
        return unknown(whole.reason)
    return Opaque(whole.role, f"{whole.name}[{index}]", whole.place)
