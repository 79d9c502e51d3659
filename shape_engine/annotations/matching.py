"""The names in one function's annotations, and the sizes that they stand for."""

from __future__ import annotations

import ast
import functools
from typing import cast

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
from shape_engine.annotations.generics import class_variables
from shape_engine.machine.joins import Junction
from shape_engine.machine.state import Frame
from shape_engine.objects import attributes, classes, construction, kinds, operators
from shape_engine.places import Place, Reason
from shape_engine.rules import application
from shape_engine.rules.context import Context
from shape_engine.rules.conversion import to_tensor
from shape_engine.symbolic import Dim, Expr, Flag, Role, Shape, Size, Symbol, Variadic, lone_symbol
from shape_engine.values import (
    ABSENT,
    Choice,
    ClassValue,
    DType,
    External,
    Function,
    Instance,
    ListValue,
    Many,
    Opaque,
    Scope,
    Tensor,
    Value,
    excluding,
    flattened,
    is_exact,
    settle,
    unknown,
    unknown_size,
)

CODE = "annotation-mismatch"
_NONE = PlainContract("None")


class Terms:
    def __init__(
        self,
        frame: Frame,
        scope: Scope,
        sizes: dict[object, Value],
        receiver: Value,
        function: Function | None,
        arguments: dict[str, Value] | None = None,
    ) -> None:
        self._frame = frame
        self._scope = scope
        self._sizes = sizes
        self._instance = receiver if isinstance(receiver, Instance) else None
        self._class_variables = class_variables(function.owner) if function and function.owner else []
        self._arguments = arguments
        self._deferred: list[tuple[str, ast.expr, Size, Shape]] = []
        self.rigid = False
        """A name that is not bound yet becomes a rigid parameter, and not an unknown size."""
        self.place: Place | None = frame.place
        self.like: Tensor | None = None
        """The tensor whose dtype and device a result has."""

    def keep_on_instance(self) -> None:
        for name in self._class_variables if self._instance else ():
            if self._instance and name in self._sizes:
                self._instance.sizes[name] = self._sizes[name]

    # From a contract to a value

    def value(self, contract: Contract | None, stand_in: Opaque) -> Value:
        match contract:
            case TensorContract(shape, dtypes, kind) if shape is not None:
                like = self.like or Tensor(())
                dtype = DType(min(dtypes)) if dtypes and len(dtypes) == 1 else like.dtype
                dtype = dtype if not dtypes or (dtype and dtype.name in dtypes) else None
                return Tensor(self.shape(shape, stand_in), dtype, like.device, kind=kind)
            case TensorContract():
                return stand_in.as_tensor()
            case SizeContract(size):
                return stand_in.size() if size is None else self.size(size)
            case TupleContract(items):
                return tuple(self.value(item, _part(stand_in, index)) for index, item in enumerate(items))
            case SequenceContract(item):
                return ListValue((Many((self.value(item, _part(stand_in, 0)),), unknown_size(None)),))
            case UnionContract(options):
                values = [self.value(option, _part(stand_in, i)) for i, option in enumerate(options)]
                return functools.reduce(lambda a, b: Choice(Flag(), b, a), values)
            case InstanceContract(node, arguments) if arguments:
                return self._layer(self._evaluate(node), self.shape(arguments, stand_in)) or stand_in
            case PlainContract("None"):
                return None
        return stand_in

    def shape(self, pattern: ShapePattern, stand_in: Opaque) -> Shape:
        dims: list[Dim] = []
        for position, axis in enumerate(pattern):
            if isinstance(axis, Axes):
                dims += self._axes(axis, stand_in)
            elif axis.size is not None:
                size, facts = self.size(axis.size), self._frame.run.facts
                dims.append(Junction(self._frame.run, Flag(), facts, facts).sizes(size, 1) if axis.may_be_one else size)
            else:
                role = Role.AXIS if self.rigid else Role.UNKNOWN
                symbol = Symbol(None, role, place=self.place, reason=stand_in.reason)
                symbol.may_be_one, symbol.position = axis.may_be_one, (stand_in.name or "", position)
                dims.append(symbol.expr)
        is_one_row = sum(isinstance(dim, Variadic) for dim in dims) <= 1
        return tuple(dims) if is_one_row else stand_in.as_tensor().shape

    def _axes(self, axes: Axes, stand_in: Opaque) -> Shape:
        known = self._lookup(f"*{axes.name}") if axes.name and not axes.may_be_one else ABSENT
        if isinstance(known, tuple):
            return known
        row = Variadic(axes.name if self.rigid else None, place=self.place, reason=stand_in.reason)
        row.rigid, row.loose = self.rigid and axes.name is not None and not axes.may_be_one, axes.may_be_one
        row.input = stand_in.name if self.rigid and not row.rigid else None
        if axes.name and not axes.may_be_one:
            self._bind(f"*{axes.name}", (row,))
        return (row,)

    def size(self, node: ast.expr) -> Size:
        value: Value
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.Name(name):
                value = self._lookup(name)
                if value is ABSENT:
                    symbol = Symbol(name, Role.RIGID, place=self.place) if self.rigid else self._unbound(name)
                    value = self._bind(name, symbol.expr)
            case ast.BinOp(left, op, right):
                value = operators.binary(self._frame, type(op), self.size(left), self.size(right))
            case ast.UnaryOp(op, operand):
                value = operators.unary(self._frame, type(op), self.size(operand))
            case ast.Call(ast.Name("min" | "max" as name), arguments):
                facts = self._frame.run.facts
                value = functools.reduce(facts.minimum if name == "min" else facts.maximum, map(self.size, arguments))
            case ast.FormattedValue(inner):
                value = self._evaluate(inner)
            case _:
                value = None
        size = kinds.as_size(self._frame, value)
        return unknown_size(Reason("this size in an annotation is not known", self.place)) if size is None else size

    def _unbound(self, name: str) -> Symbol:
        return Symbol(reason=Reason(f"no argument gives `{name}` its value", self.place))

    def _evaluate(self, node: ast.expr) -> Value:
        scope = Scope(self._scope.module, self._scope)
        scope.cells.update(self._frame.scope.cells if self._arguments is None else self._arguments)
        return Frame(self._frame.run, scope, self._frame.node, self._frame).evaluate(_placed(node, self._frame))

    def _lookup(self, name: str) -> Value:
        if name in self._sizes:
            return self._sizes[name]
        found = self._instance.sizes.get(name, ABSENT) if self._instance else ABSENT
        for value in self._instance.sizes.values() if self._instance and found is ABSENT else ():
            # A field of a config that the constructor read counts as one of its parameters.
            if isinstance(value, (Opaque, Instance)) and found is ABSENT and name not in self._class_variables:
                fields = (
                    value.children
                    if isinstance(value, Opaque)
                    else {}
                    if classes.is_module_class(self._frame, value.cls)
                    else value.cells
                )
                found = fields.get(name, ABSENT)
        if found is ABSENT and name in self._scope.module.index.bindings:
            constant = self._frame.run.evaluator.global_of(self._frame, self._scope.module, name)
            return constant if isinstance(constant, int) else ABSENT
        return found if isinstance(found, (int, Expr, tuple)) or kinds.as_size(self._frame, found) else ABSENT

    def _bind(self, name: str, value: Value) -> Value:
        self._sizes[name] = value
        if self.rigid and self._instance and name.lstrip("*") in self._class_variables:
            self._instance.sizes[name] = value
        return value

    def _layer(self, cls: Value, sizes: Shape) -> Value | None:
        if isinstance(cls, ClassValue):
            return self._frame.run.policy.any_instance(
                self._frame, cls, dict(zip(class_variables(cls), sizes, strict=False))
            )
        declared = self._frame.run.registry.classes.get(cls.name) if isinstance(cls, External) else None
        if declared is None or not isinstance(cls, External):
            return None
        hidden = {"**": Opaque(Role.PARAMETER, "", self.place)}
        with self._frame.run.generically():
            return construction.construct(self._frame, cls, sizes, dict(hidden))

    # Matching a value against a contract

    def match(self, call: application.RuleCall, what: str, contract: Contract | None, value: Value) -> None:
        value = excluding(settle(value, call.facts), None)
        if isinstance(value, Choice) or value is None:
            return
        ctx = Context(call, "")
        match contract:
            case TensorContract(shape, dtypes) if shape is not None and isinstance(value, (Tensor, Opaque)):
                tensor = to_tensor(call.facts, value)
                self._match_shape(ctx, what, shape, tensor.shape)
                if dtypes and tensor.dtype and tensor.dtype.name not in dtypes:
                    ctx.fail(CODE, "{} does not allow the dtype {}", what, tensor.dtype)
            case SizeContract(node) if node is not None and (size := kinds.as_size(self._frame, value)) is not None:
                self._match_size(what, node, size, (size,))
            case TupleContract(items) if isinstance(value, tuple) and is_exact(value) and len(value) == len(items):
                for item, part in zip(items, value, strict=True):
                    self.match(call, what, item, part)
            case SequenceContract(item) if isinstance(value, (tuple, ListValue)):
                for part in flattened(value if isinstance(value, tuple) else value.items):
                    self.match(call, what, item, part)
            case UnionContract(options) if len(others := [option for option in options if option != _NONE]) == 1:
                self.match(call, what, others[0], value)
            case InstanceContract(_, arguments) if arguments and isinstance(value, Instance):
                sizes = tuple(self._sizes_of(value))
                for axis, found in zip(arguments, sizes, strict=False):
                    if isinstance(axis, Axis) and axis.size is not None:
                        self._match_size(what, axis.size, found, sizes)

    def _sizes_of(self, layer: Instance) -> list[Size]:
        if isinstance(layer.cls, ClassValue):
            values = [layer.sizes.get(name) for name in class_variables(layer.cls)]
        else:
            shown = self._frame.run.registry.classes[layer.cls.name].shown
            values = [attributes.get(self._frame, layer, name) for name in shown]
        sizes = [kinds.as_size(self._frame, value) for value in values]
        return [unknown_size(None) if size is None else size for size in sizes]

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
            known = self._lookup(f"*{axes.name}") if axes.name and not axes.may_be_one else None
            if isinstance(known, tuple):
                message = _escaped(what) + f" must have {{}} as `*{axes.name}`, but has {{}}"
                ctx.require_same_shape(middle, known, CODE, message)
            elif known is ABSENT:
                self._bind(f"*{axes.name}", middle)
        for axis, size in pairs:
            if (
                isinstance(axis, Axis)
                and axis.size is not None
                and not (axis.may_be_one and ctx.same(size, 1) is not False)
            ):
                self._match_size(what, axis.size, size, shape)

    def _match_size(self, what: str, node: ast.expr, size: Size, shape: Shape) -> None:
        if isinstance(node, ast.Name) and self._lookup(node.id) is ABSENT:
            self._bind(node.id, size)
            symbol = lone_symbol(size)
            if symbol is not None and symbol.name is None and self._arguments is None:
                symbol.name = node.id
        else:
            self._deferred.append((what, node, size, shape))

    def finish(self, call: application.RuleCall) -> None:
        """Check the sizes that are not lone names, now that every name is bound."""
        deferred, self._deferred = self._deferred, []
        for what, node, size, shape in deferred:
            is_number = isinstance(node, ast.Constant)
            wanted = "{expected}" if is_number else f"`{_escaped(ast.unparse(node))}`, which is {{expected}},"
            message = f"{_escaped(what)} needs {wanted} where {{}} has {{actual}}"
            Context(call, "").require_equal(size, self.size(node), CODE, message, shape)


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _part(whole: Opaque, index: int) -> Opaque:
    if whole.role is Role.UNKNOWN:
        return unknown(whole.reason)
    return Opaque(whole.role, f"{whole.name}[{index}]", whole.place)


def _placed(node: ast.expr, frame: Frame) -> ast.expr:
    """A node from inside a string has no place of its own in the file."""
    return node if hasattr(node, "lineno") else ast.copy_location(node, frame.node)
