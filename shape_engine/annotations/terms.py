"""The names in one function's annotations, and the sizes that they stand for."""

from __future__ import annotations

import ast
import functools

from shape_engine import syntax
from shape_engine.annotations.contract import Axes, ShapePattern
from shape_engine.annotations.generics import Sizes, keys_of_variables
from shape_engine.machine.joins import Junction
from shape_engine.machine.state import Frame
from shape_engine.objects import classes, kinds, operators
from shape_engine.places import Place, Reason
from shape_engine.symbolic import Dim, Expr, Flag, Role, Shape, Size, Symbol, Variadic
from shape_engine.symbolic.terms import Traced
from shape_engine.values import ABSENT, Function, Instance, Opaque, Scope, Value, unknown_size


class Terms:
    def __init__(
        self,
        frame: Frame,
        scope: Scope,
        sizes: Sizes,
        receiver: Value = None,
        function: Function | None = None,
        arguments: dict[str, Value] | None = None,
    ) -> None:
        self.frame = frame
        self.arguments = arguments
        """Those of the call that is being checked. None inside the function."""
        self.rigid = False
        """A name that is not bound yet becomes a parameter, and not an unknown size."""
        self.place: Place | None = frame.place
        self._scope = scope
        self._sizes = sizes
        self._instance = receiver if isinstance(receiver, Instance) else None
        owner = function.owner if function else None
        self._class_variables = keys_of_variables(owner, getattr(receiver, "cls", None)) if owner else {}
        node = function.node if function else None
        self._own_variables = [p.name for p in syntax.type_params(node)] if isinstance(node, ast.FunctionDef) else []

    def keep_on_instance(self) -> None:
        for name, key in self._class_variables.items():
            if self._instance and name in self._sizes:
                self._instance.sizes[key] = self._sizes[name]

    def shape(self, pattern: ShapePattern, stand_in: Opaque) -> Shape:
        dims: list[Dim] = []
        for position, axis in enumerate(pattern):
            if isinstance(axis, Axes):
                dims += self._axes(axis, stand_in)
            elif axis.size is not None:
                size, facts = self._traced(self.size(axis.size, axis.per_call)), self.frame.run.facts
                dims.append(Junction(self.frame.run, Flag(), facts, facts).sizes(size, 1) if axis.may_be_one else size)
            else:
                role = Role.AXIS if self.rigid else Role.UNKNOWN
                symbol = Symbol(None, role, place=self.place, reason=stand_in.reason)
                symbol.may_be_one, symbol.position = axis.may_be_one, (stand_in.name or "", position)
                dims.append(symbol.expr)
        is_one_row = sum(isinstance(dim, Variadic) for dim in dims) <= 1
        return tuple(dims) if is_one_row else stand_in.as_tensor().shape

    def _traced(self, size: Size) -> Size:
        """A number in the annotation of an input comes from that input."""
        if type(size) is not int or not self.rigid or self.place is None:
            return size
        traced = Traced(size)
        traced.place = self.place
        return traced

    def _axes(self, axes: Axes, stand_in: Opaque) -> Shape:
        known = self.lookup(f"*{axes.name}") if axes.name and not axes.may_be_one else ABSENT
        if isinstance(known, tuple):
            return known
        row = Variadic(axes.name if self.rigid else None, place=self.place, reason=stand_in.reason)
        row.rigid, row.loose = self.rigid and axes.name is not None and not axes.may_be_one, axes.may_be_one
        row.input = stand_in.name if self.rigid and not row.rigid else None
        if axes.name and not axes.may_be_one:
            self.bind(f"*{axes.name}", (row,))
        return (row,)

    def size(self, node: ast.expr, per_call: bool = False) -> Size:
        value: Value
        part = functools.partial(self.size, per_call=per_call)
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.Name(name):
                value = self.lookup(name, per_call)
                value = self.bind(name, self._new(name, per_call).expr) if value is ABSENT else value
            case ast.BinOp(left, op, right):
                value = operators.binary(self.frame, type(op), part(left), part(right))
            case ast.UnaryOp(op, operand):
                value = operators.unary(self.frame, type(op), part(operand))
            case ast.Call(ast.Name("min" | "max" as name), arguments):
                facts = self.frame.run.facts
                value = functools.reduce(facts.minimum if name == "min" else facts.maximum, map(part, arguments))
            case ast.FormattedValue(inner):
                value = self.evaluate(inner)
            case _:
                value = None
        size = kinds.as_size(self.frame, value)
        return unknown_size(Reason("this size in an annotation is not known", self.place)) if size is None else size

    def _new(self, name: str, per_call: bool) -> Symbol:
        if not self.rigid:
            return Symbol(reason=Reason(f"no argument gives `{name}` its value", self.place))
        symbol = Symbol(name, Role.RIGID, place=self.place)
        symbol.derived, symbol.is_setting = per_call, name in self._class_variables
        return symbol

    def evaluate(self, node: ast.expr) -> Value:
        frame, scope = self.frame, Scope(self._scope.module, self._scope)
        scope.cells.update(frame.scope.cells if self.arguments is None else self.arguments)
        # A node from inside a string has no place of its own in the file.
        placed = node if hasattr(node, "lineno") else ast.copy_location(node, frame.node)
        return Frame(frame.run, scope, frame.node, frame).evaluate(placed)

    def lookup(self, name: str, per_call: bool = False) -> Value:
        """What a name stands for: in this call, else in the object, else as a constant of the module."""
        if name in self._sizes:
            return self._sizes[name]
        if name in self._own_variables:
            return ABSENT
        found = self._of_instance(name)
        if found is not ABSENT:
            return found if isinstance(found, (int, Expr, tuple)) or kinds.as_size(self.frame, found) else ABSENT
        if per_call or name in self._class_variables or name not in self._scope.module.index.bindings:
            return ABSENT
        constant = self.frame.run.evaluator.global_of(self.frame, self._scope.module, name)
        return constant if isinstance(constant, int) else ABSENT

    def _of_instance(self, name: str) -> Value:
        """A parameter of the constructor, or a field of a config that the constructor read."""
        given = self._instance.sizes if self._instance else {}
        if name in given or name in self._class_variables:
            return given.get(self._class_variables.get(name, name), ABSENT)
        for value in given.values():
            if isinstance(value, Opaque) and name in value.children:
                return value.children[name]
            if isinstance(value, Instance) and name in value.cells and not self._is_layer(value):
                return value.cells[name]
        return ABSENT

    def _is_layer(self, value: Instance) -> bool:
        return classes.is_module_class(self.frame, value.cls)

    def bind(self, name: str, value: Value) -> Value:
        self._sizes[name] = value
        if self.rigid and self._instance and name.lstrip("*") in self._class_variables:
            self._instance.sizes[self._class_variables.get(name, name)] = value
        return value
