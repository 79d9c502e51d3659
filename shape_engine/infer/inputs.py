"""The arguments with which a function is run on its own, and the instance on which a method is."""

from __future__ import annotations

import ast
import contextlib
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from shape_engine.annotations import Axes, Axis, ShapePattern, contracts, parameter_shapes, reading
from shape_engine.evaluate import functions
from shape_engine.guesses import Guess
from shape_engine.infer import checkpoints, configs, declarations
from shape_engine.infer.log import Log
from shape_engine.infer.planting import Planter
from shape_engine.infer.seeds import Seeds
from shape_engine.machine.state import Frame, PathEnds
from shape_engine.objects import arguments, classes, construction, dicts
from shape_engine.places import Place, Reason
from shape_engine.sources.module import class_index
from shape_engine.sources.queries import named_parameters
from shape_engine.symbolic import Dim, Expr, Role, Size, Symbol, Variadic, lone_symbol, sizes_of
from shape_engine.syntax.nodes import remembered
from shape_engine.values import (
    ABSENT,
    UNKNOWN_KEYWORDS,
    Bound,
    ClassValue,
    DictValue,
    Function,
    Instance,
    Many,
    Opaque,
    Tensor,
    Value,
    unknown_size,
)


@dataclass(slots=True)
class Lessons:
    """What an earlier pass over a function learned about its inputs."""

    ranks: dict[str, int] = field(default_factory=dict)
    bases: dict[str, int] = field(default_factory=dict)
    """The guesses that each of those ranks rests on."""
    tensors: dict[str, str] = field(default_factory=dict)
    """The inputs that are arrays, each with its class."""
    numbers: set[str] = field(default_factory=set)
    documented: set[str] = field(default_factory=set)
    """The inputs whose shape was taken from a docstring or a leading comment."""

    def without_guesses(self) -> Lessons:
        """What a run that trusts fewer guesses can start from."""
        ranks = {name: rank for name, rank in self.ranks.items() if self.bases.get(name) == 0}
        return Lessons(ranks, dict.fromkeys(ranks, 0), {name: self.tensors[name] for name in ranks}, set(self.numbers))


def generic_instance(frame: Frame, seeds: Seeds, cls: ClassValue, sizes: dict[str, Dim] | None = None) -> Value:
    """An instance that was built with a symbol for each parameter."""
    if classes.is_record_class(frame, cls) and not classes.is_module_class(frame, cls):
        config = Opaque(Role.PARAMETER, "self", Place(cls.scope.module, cls.node))
        config.cls, config.type, config.may_be_none = cls, "object", False
        return config
    instance = blank_instance(cls)
    instance.sizes.update(sizes or {})
    init = classes.bound_member(frame, instance, cls, "__init__")
    if isinstance(init, Bound) and isinstance(init.function, Function):
        with contextlib.suppress(PathEnds):
            construct(frame, seeds, instance, init.function, Lessons(), None)
    else:
        hidden = Opaque(Role.PARAMETER, "kwargs", instance.place)
        takes_layers = "__iter__" in class_index(cls.node).bindings or _is_container(frame, instance)
        args = (Many((frame.unknown("these layers are not known"),), unknown_size(None)),) if takes_layers else ()
        with frame.run.generically():
            construction.initialize(frame, instance, args, {} if args else {UNKNOWN_KEYWORDS: hidden})
    return instance


def _is_container(frame: Frame, instance: Instance) -> bool:
    return classes.bound_member(frame, instance, instance.cls, "__iter__") is not ABSENT


def blank_instance(cls: ClassValue) -> Instance:
    instance = Instance(cls, Place(cls.scope.module, cls.node))
    instance.generic = True
    return instance


def construct(
    frame: Frame, seeds: Seeds, instance: Instance, init: Function, lessons: Lessons, log: Log | None
) -> dict[str, Value]:
    """Run a constructor with a symbol for each parameter, and return those. With a log, it is watched."""
    run = frame.run
    with run.generically():
        run.constructing += 1
        try:
            inner, values = enter(frame, seeds, init, instance, lessons, watched=log is not None)
            functions.run_body(inner, init, partial(checkpoints.execute_body, log) if log else Frame.execute)
            instance.variables = _named_formulas(inner, init)
        finally:
            run.constructing -= 1
        run.policy.constructed(frame, instance)
    return values


def _named_formulas(frame: Frame, init: Function) -> dict[str, tuple[Expr, Place]]:
    """The variables that a constructor has assigned just once, to a size that is computed from others."""
    found = {}
    for name, target in remembered(init.node, _assigned_once).items():
        size = frame.scope.cells.get(name)
        if isinstance(size, Expr) and lone_symbol(size) is None and name.strip("_"):
            found[name] = size, Place(frame.module, target)
    return found


def _assigned_once(node: ast.FunctionDef) -> dict[str, ast.Name]:
    targets = [name for name in ast.walk(node) if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)]
    counts = Counter([*[target.id for target in targets], *[parameter.arg for parameter in named_parameters(node)]])
    plain = [target for statement in node.body if isinstance(statement, ast.Assign) for target in statement.targets]
    return {target.id: target for target in plain if isinstance(target, ast.Name) and counts[target.id] == 1}


def enter(
    frame: Frame, seeds: Seeds, function: Function, receiver: Value, lessons: Lessons, watched: bool
) -> tuple[Frame, dict[str, Value]]:
    """A frame for the function with a value for each parameter. `receiver` is ABSENT if it takes none."""
    node = function.node
    assert not isinstance(node, ast.Lambda)
    inner = functions.enter(frame, function, {})
    inner.caller, inner.depth, inner.watched = (None, 0, True) if watched else (frame, inner.depth, False)
    parameters = named_parameters(node)
    if receiver is not ABSENT and parameters:
        inner.scope.cells[parameters.pop(0).arg] = receiver
    if watched:
        is_entry = function.name in frame.run.registry.conventions.entry_points and receiver is not ABSENT
        frame.run.main_input = parameters[0].arg if is_entry and parameters else None
    maker = _Maker(inner, seeds, function, lessons)
    for parameter in parameters:
        value = inner.scope.cells[parameter.arg] = maker.value(parameter)
        if watched:
            inner.see(parameter, value, "parameter")
    if watched:
        reading.read(inner, function.scope, node.returns)
    role = Role.PARAMETER if function.name == "__init__" else Role.UNKNOWN
    if (rest := node.args.vararg) is not None:
        item = Opaque(role, rest.arg, Place(inner.module, rest))
        inner.scope.cells[rest.arg] = (Many((item,), unknown_size(None, low=0)),)
    if (keywords := node.args.kwarg) is not None:
        hidden = Opaque(role, keywords.arg, Place(inner.module, keywords))
        inner.scope.cells[keywords.arg] = dicts.opened(DictValue(), hidden, is_passed_on=role is Role.PARAMETER)
    values = {str(name): value for name, value in inner.scope.cells.items()}
    contracts.remember_parameters(function, values)
    return inner, values


class _Maker:
    """Trusts, in order: annotations, what the code forces, callers, documentation, and conventions."""

    def __init__(self, frame: Frame, seeds: Seeds, function: Function, lessons: Lessons) -> None:
        self._frame = frame
        self._function = function
        self._lessons = lessons
        self._is_layer = function.name in frame.run.registry.conventions.entry_points
        self._is_constructor = function.name == "__init__"
        self._defaults = arguments.defaults(frame, function)
        known = seeds.of(function.node)
        self._seeds = known if known and frame.guess(Guess.CALLERS) else {}
        self._planter = Planter(frame)
        self._documented: dict[str, ShapePattern] | None = None
        self._named: dict[str, Size] = {}
        self._has_input = False

    def value(self, parameter: ast.arg) -> Value:
        frame, name = self._frame, parameter.arg
        is_setting = self._is_constructor or configs.is_config_name(frame, name) or name in self._lessons.numbers
        opaque = Opaque(Role.PARAMETER if is_setting else Role.AXIS, name, Place(frame.module, parameter))
        opaque.loose = self._has_input
        frame.node = parameter
        default = self._defaults.get(name, ABSENT)
        value = declarations.declare(frame, self._function.scope, opaque, parameter.annotation, default)
        if value is not opaque:
            if opaque.type == "tensor":
                # It is one option of a union.
                self._planter.plant(self._seeds.get(name), opaque)
                self._shape(opaque)
            self._has_input |= opaque.role is Role.AXIS
            return value
        if isinstance(default, int) and not isinstance(default, bool):
            opaque.agreed = default
        if name in self._lessons.tensors and opaque.type is None:
            opaque.type, opaque.kind = "tensor", self._lessons.tensors[name]
        if name in self._seeds and not self._is_layer and self._documentation().get(name, ())[:1] == (Axes(),):
            del self._seeds[name]  # `(*, 3, 3)` is not `[B, 3, 3]`, whatever the callers in this file pass.
        value = self._planter.plant(self._seeds.get(name), opaque)
        if opaque.role is Role.AXIS and opaque.type in (None, "tensor") and value is opaque:
            self._shape(opaque)
            self._share_batch(opaque)
            self._has_input = True
        return value

    def _share_batch(self, value: Opaque) -> None:
        """Two inputs whose first axes are both called the batch have the same one, unless one may be broadcast."""
        shape, facts = value.tensor.shape if value.tensor else (), self._frame.run.facts
        symbol = lone_symbol(shape[0]) if len(shape) > 1 else None
        if symbol is None or symbol.may_be_one or symbol.name not in self._frame.run.registry.conventions.batch_names:
            return
        first = self._named.setdefault("the batch", symbol.expr)
        if not facts.equal(first, symbol.expr) and self._frame.guess(Guess.ONE_BATCH):
            facts.learn_equal(first, symbol.expr)

    def _shape(self, value: Opaque) -> None:
        name, frame = value.name or "", self._frame
        ledger = frame.run.facts.ledger
        ledger.current = self._lessons.bases.get(name, 0)
        known = sizes_of(value.tensor.shape) if value.tensor else None
        rank = len(known) if known is not None else self._lessons.ranks.get(name)
        is_open = name not in self._seeds or known is not None
        usual = frame.run.registry.conventions.inputs.get(name, "").split() if is_open else []
        pattern = self._documentation().get(name) if is_open else None
        usual = usual if usual and frame.guess(Guess.INPUT_NAMES) else []
        if pattern is not None and rank is None and not frame.guess(Guess.DOCUMENTED):
            pattern = None
        if pattern is None and usual:
            pattern = tuple(Axis(None if role == "_" else ast.Name(role)) for role in usual)
        if pattern is not None and rank is not None and (len(pattern) != rank or Axes() in pattern):
            pattern = None
        if (pattern is None and rank is None) or (value.tensor is not None and known is None):
            return
        axes = pattern if pattern is not None else (Axis(None),) * (rank or 0)
        roles = usual if len(usual) == len(axes) else ["_"] * len(axes)
        if known is None:
            self._lessons.documented.update([name] if name in self._documentation() and pattern is not None else [])
            dims = [self._dim(axis, role, value, i) for i, (axis, role) in enumerate(zip(axes, roles, strict=True))]
            value.type = "tensor"
            value.tensor = Tensor(tuple(dims), kind=value.as_operand().kind).resting_on(ledger.current)
            return
        for size, axis, role in zip(known, axes, roles, strict=True):
            if (symbol := lone_symbol(size)) and isinstance(axis, Axis) and isinstance(axis.size, ast.Name):
                if name in self._documentation() or symbol.name is None:
                    symbol.name = axis.size.id
                first = self._named.setdefault(f"role {role}", size)
                symbol.may_be_one &= role == "_"
                if role != "_" and first is not size:
                    frame.run.facts.learn_equal(first, size)

    def _documentation(self) -> dict[str, ShapePattern]:
        if self._documented is None:
            node = cast("ast.FunctionDef", self._function.node)
            self._documented = parameter_shapes(self._frame.module.source, node)
        return self._documented

    def _dim(self, axis: Axis | Axes, role: str, value: Opaque, position: int) -> Dim:
        """Two axes are one if they have the same name in the documentation, or the same role by convention."""
        if isinstance(axis, Axes):
            row = Variadic(place=value.place, reason=Reason(f"the rank of `{value.name}` is not known", value.place))
            row.input, row.loose, row.is_any = value.name, value.loose, True
            return row
        number = axis.size.value if isinstance(axis.size, ast.Constant) else None
        if isinstance(number, int) and self._frame.guess(Guess.DOCUMENTED_SIZES):
            return number
        name = axis.size.id if isinstance(axis.size, ast.Name) else None
        is_free = position == 0 and self._frame.run.registry.conventions.inputs.get(value.name or "", "").startswith(
            "_"
        )
        keys = [] if is_free else [key for key in (f"role {role}", name) if key and key != "role _"]
        shared = (key for key in keys if key in self._named)
        size = next((self._named[k] for k in shared if k != name or self._frame.guess(Guess.DOCUMENTED_SIZES)), None)
        if size is None:
            symbol = Symbol(name, Role.AXIS, place=value.place)
            symbol.position, symbol.may_be_one = (value.name or "", position), value.loose and not keys
            size = symbol.expr
        self._named |= dict.fromkeys(keys, size) | self._named
        return size
