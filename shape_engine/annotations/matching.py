"""Holding values against contracts, which binds the names in them."""

from __future__ import annotations

import ast
import contextlib
from typing import cast

from shape_engine.annotations import reading
from shape_engine.annotations.contract import (
    Axes,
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
from shape_engine.annotations.generics import Sizes, is_described_by_fields, keys_of_variables, sizes_in
from shape_engine.annotations.terms import Terms
from shape_engine.annotations.vocabulary import LAYER_LISTS
from shape_engine.objects import attributes, classes, iteration, kinds, records
from shape_engine.rules.call import RuleCall
from shape_engine.rules.context import Context
from shape_engine.rules.conversion import to_tensor
from shape_engine.rules.signals import Failure
from shape_engine.symbolic import Shape, Size, lone_symbol
from shape_engine.values import (
    ABSENT,
    Choice,
    ClassValue,
    External,
    Instance,
    ListValue,
    Opaque,
    Tensor,
    Value,
    excluding,
    flattened,
    is_exact,
    settle,
    unknown_size,
)

CODE = "annotation-mismatch"


class Matcher:
    def __init__(self, terms: Terms, call: RuleCall) -> None:
        self._terms = terms
        self._frame = terms.frame
        self._call = call
        self._deferred: list[tuple[str, Axis, Size, Shape]] = []

    def match(self, what: str, contract: Contract | None, value: Value) -> None:
        facts = self._call.facts
        value = excluding(settle(value, facts), None)
        if isinstance(value, Choice) or value is None:
            return
        ctx = Context(self._call, "")
        match contract:
            case TensorContract(shape, dtypes) if shape is not None and isinstance(value, (Tensor, Opaque)):
                tensor = to_tensor(facts, value)
                self._match_shape(ctx, what, shape, tensor.shape)
                if dtypes and tensor.dtype and tensor.dtype.name not in dtypes:
                    ctx.fail(CODE, "{} does not allow the dtype {}", what, tensor.dtype)
            case SizeContract(node) if node is not None and (size := kinds.as_size(self._frame, value)) is not None:
                self._match_size(what, Axis(node), size, (size,))
            case TupleContract(items) if isinstance(value, tuple) and is_exact(value) and len(value) == len(items):
                for item, part in zip(items, value, strict=True):
                    self.match(what, item, part)
            case SequenceContract(item) if isinstance(value, (tuple, ListValue)) or _is_layer_list(value):
                for part in flattened(iteration.items_of(self._frame, value)):
                    self.match(what, item, part)
            case UnionContract(options) if len(fitting := [o for o in options if _may_hold(o, value)]) == 1:
                self.match(what, fitting[0], value)
            case InstanceContract(node, arguments) if arguments and isinstance(value, (Instance, Opaque)):
                sizes = self._type_arguments(value, self._terms.evaluate(node))
                shown = tuple(unknown_size(None) if size is None else size for size in sizes)
                for axis, found in zip(arguments, sizes, strict=False):
                    if not isinstance(axis, Axis):
                        break
                    if axis.size is not None and found is not None:
                        self._match_size(what, axis, found, shown)

    def _type_arguments(self, value: Instance | Opaque, cls: Value) -> list[Size | None]:
        """The sizes that an object has for the type parameters of `cls`."""
        frame = self._frame
        if cls not in classes.ancestry(frame, value.cls):
            return []
        if isinstance(cls, ClassValue):
            keys = keys_of_variables(cls, value.cls)
            if is_described_by_fields(frame, cls):
                sizes = self._of_fields(value, cls)
                return [kinds.as_size(frame, sizes.get(name)) for name in keys]
            return [kinds.as_size(frame, getattr(value, "sizes", {}).get(key)) for key in keys.values()]
        declared = frame.run.registry.classes.get(cls.name) if isinstance(cls, External) else None
        return [
            kinds.as_size(frame, attributes.get(frame, value, name)) for name in (declared.shown if declared else ())
        ]

    def _of_fields(self, record: Instance | Opaque, cls: ClassValue) -> Sizes:
        """What the fields of a config bind, as they are now."""
        frame = self._frame
        sizes: Sizes = {}
        for name, field in records.fields_of(frame, cls).items():
            contract = reading.read(frame, field.owner.scope, field.node.annotation)
            if reading.gives_shapes(contract):
                # A field that does not fit was reported when it was set.
                with contextlib.suppress(Failure):
                    matcher = Matcher(Terms(frame, field.owner.scope, sizes, arguments={}), self._call)
                    matcher.match("", contract, attributes.get(frame, record, name))
        return (sizes_in(record) if isinstance(record, Opaque) else {}) | sizes

    def _match_shape(self, ctx: Context, what: str, pattern: ShapePattern, shape: Shape) -> None:
        row = next((index for index, axis in enumerate(pattern) if isinstance(axis, Axes)), None)
        rank, fixed = ctx.rank(shape), len(pattern) - (row is not None)
        if (len(shape) - (rank is None) > fixed and row is None) or (rank is not None and rank < fixed):
            more = "" if row is None else " or more"
            ctx.fail(CODE, "{} must have {} axes{}, but the shape is {}", what, fixed, more, shape)
        if row is None:
            pairs = list(zip(pattern, ctx.dims(shape, fixed), strict=True))
        else:
            front, rest = ctx.leading(shape, row)
            middle, back = ctx.trailing(rest, fixed - row)
            pairs = list(zip(pattern[:row] + pattern[row + 1 :], front + back, strict=True))
            axes = cast("Axes", pattern[row])
            known = self._terms.lookup(f"*{axes.name}") if axes.name and not axes.may_be_one else None
            if isinstance(known, tuple):
                message = _escaped(what) + f" must have {{}} as `*{axes.name}`, but has {{}}"
                ctx.require_same_shape(middle, known, CODE, message)
            elif known is ABSENT:
                self._terms.bind(f"*{axes.name}", middle)
        for axis, size in pairs:
            if (
                isinstance(axis, Axis)
                and axis.size is not None
                and not (axis.may_be_one and ctx.same(size, 1) is not False)
            ):
                self._match_size(what, axis, size, shape)

    def _match_size(self, what: str, axis: Axis, size: Size, shape: Shape) -> None:
        terms, node = self._terms, axis.size
        if isinstance(node, ast.Name) and terms.lookup(node.id, axis.per_call) is ABSENT:
            terms.bind(node.id, size)
            symbol = lone_symbol(size)
            if symbol is not None and symbol.name is None and terms.arguments is None:
                symbol.name = node.id
        else:
            self._deferred.append((what, axis, size, shape))

    def finish(self) -> None:
        """Check the sizes that are not lone names, now that every name is bound."""
        for what, axis, size, shape in self._deferred:
            node = cast("ast.expr", axis.size)
            expected, written = self._terms.size(node, axis.per_call), _escaped(ast.unparse(node))
            is_plain = isinstance(node, ast.Constant) or getattr(lone_symbol(expected), "name", None) == written
            wanted = "{expected}" if is_plain else f"`{written}`, which is {{expected}},"
            message = f"{_escaped(what)} needs {wanted} where {{}} has {{actual}}"
            Context(self._call, "").require_equal(size, expected, CODE, message, shape)


def _may_hold(option: Contract | None, value: Value) -> bool:
    """Whether a value that is not None may be meant by this option of a union."""
    if option == PlainContract("None"):
        return False
    if not isinstance(value, Tensor) or option is None or isinstance(option, InstanceContract):
        return True
    return isinstance(option, TensorContract) and option.kind == value.kind


def _is_layer_list(value: Value) -> bool:
    return isinstance(value, Instance) and isinstance(value.cls, External) and value.cls.name in LAYER_LISTS


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
