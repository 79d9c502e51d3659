"""From the values of a call to seeds."""

from __future__ import annotations

from typing import cast

from shape_engine.guesses import Guess
from shape_engine.infer.seeds import (
    FROM_AFAR,
    Blind,
    CallableSeed,
    ConfigSeed,
    ListSeed,
    Mixed,
    Seed,
    Seeds,
    SizeSeed,
    TensorSeed,
    TupleSeed,
)
from shape_engine.machine.state import Arguments, Frame
from shape_engine.places import Reason
from shape_engine.symbolic import (
    Condition,
    Expr,
    Role,
    Shape,
    Size,
    Variadic,
    lone_symbol,
    sizes_of,
    symbols_of,
    variadic_index,
)
from shape_engine.symbolic.conditions import NonNegative, Zero, simple_tests
from shape_engine.values import (
    ABSENT,
    NUMERIC,
    Bound,
    Choice,
    ClassValue,
    External,
    Function,
    Instance,
    ListValue,
    Opaque,
    Tensor,
    Value,
    alternatives,
    constant_of,
    flattened,
    is_exact,
    is_parametric,
    may_be_one,
    settle,
    unknown_size,
)

_RESULT = "return"
MAX_TUPLE = 8


def observe_call(frame: Frame, seeds: Seeds, function: Function, values: dict[str, Value]) -> None:
    if function.node not in seeds.keys:
        return
    skipped = int(function.owner is not None and function.kind != "staticmethod")
    given = list(values.items())[skipped:]
    if function.name == "__init__":
        # A constructor's sizes stay symbols, and an annotation already says which config it takes.
        annotated = {parameter.arg for parameter in function.node.args.args if parameter.annotation}
        given = [(name, value) for name, value in given if _informs_constructor(value, name in annotated)]
    for call in _Describer(frame, function.owner is None).calls(given):
        seeds.observe(function.node, "" if frame.watched else FROM_AFAR, call)


def _informs_constructor(value: Value, is_annotated: bool) -> bool:
    if isinstance(value, Opaque):
        return (
            value.candidates is not ABSENT or value.tensor is not None or (value.cls is not None and not is_annotated)
        )
    if isinstance(value, Instance):
        return not is_annotated
    # A number may be that of an axis, on which the callers must agree.
    return not isinstance(value, (tuple, ListValue, float, str))


def observe_result(frame: Frame, seeds: Seeds, callee: str, args: Arguments, result: Value) -> None:
    """Note what a layer returned, for when its method is analysed alone and the layer is a parameter."""
    if frame.function is not None and frame.function.node in seeds.keys and isinstance(result, Tensor):
        for call in _Describer(frame).calls([*[("0", arg) for arg in args[:1]], (_RESULT, result)]):
            seeds.observe(frame.function.node, callee, call)


def result_seen_by_callers(frame: Frame, seeds: Seeds, callee: str, args: Arguments) -> Value | None:
    seen = seeds.of(frame.function.node, callee) if frame.function else {}
    result, argument = seen.get(_RESULT), seen.get("0")
    if not isinstance(result, TensorSeed) or result.is_open:
        return None
    first = args[0].tensor if args and isinstance(args[0], Opaque) else args[0] if args else None
    given = sizes_of(frame.run.facts.shape(first.shape)) if isinstance(first, Tensor) else None
    known: dict[int, Size] = {}
    if isinstance(argument, TensorSeed) and not argument.is_open:
        if given is None or len(given) != len(argument.axes):
            return None
        known = {axis.group: size for axis, size in zip(argument.axes, given, strict=True)}
    reason = Reason(f"`{callee}` is passed in, and what it returns differs between callers", frame.place)
    shape = tuple(known.get(axis.group) or unknown_size(reason) for axis in result.axes)
    return Tensor(shape, kind=result.kind).resting_on(Guess.CALLERS.bit) if frame.guess(Guess.CALLERS) else None


class _Describer:
    def __init__(self, frame: Frame, is_helper: bool = False) -> None:
        self._frame = frame
        self._is_helper = is_helper
        self._is_on_trial = not frame.watched and any(map(_tests_rank, frame.run.path))
        """Some code on the way here allows for this rank, which does not show that anyone passes it."""
        self._groups: dict[object, int] = {}

    def calls(self, values: list[tuple[str, Value]]) -> list[tuple[tuple[str, Seed], ...]]:
        """One call with each parameter's first alternative, and one more for each further alternative."""
        # A first argument that is lost on one path is taken to keep its rank. A mask is as likely to change it.
        options = [
            (name, [Blind()] if i and self._is_partly_lost(v) else self._seeds(v)) for i, (name, v) in enumerate(values)
        ]
        count = max([len(seeds) for _, seeds in options], default=0)
        return [tuple((name, seeds[min(i, len(seeds) - 1)]) for name, seeds in options if seeds) for i in range(count)]

    def _is_partly_lost(self, value: Value) -> bool:
        facts = self._frame.run.facts
        if isinstance(value, Choice):
            options = list(alternatives(settle(value, facts)))
            return any(self._is_partly_lost(o) or (isinstance(o, Opaque) and o.role is Role.UNKNOWN) for o in options)
        shape = facts.shape(value.shape) if isinstance(value, Tensor) else ()
        rows = [dim.cases for dim in shape if isinstance(dim, Variadic)]
        return any(cases is None or any(self._is_partly_lost(Tensor(row)) for row in cases[1:]) for cases in rows)

    def _seeds(self, value: Value) -> list[Seed]:
        if isinstance(value, Choice):
            return [
                seed for option in alternatives(settle(value, self._frame.run.facts)) for seed in self._seeds(option)
            ]
        if isinstance(value, Opaque):
            return self._of_opaque(value)
        if isinstance(value, Tensor):
            rows = [] if self._is_on_trial else self._rows(value.shape)
            seeds = (TensorSeed(value.kind, tuple(self._axis(row, i) for i in range(len(row)))) for row in rows)
            return [*seeds] or [self._of_open(value)]
        if isinstance(value, (int, Expr)) and not isinstance(value, bool):
            size = self._frame.run.facts.resolve(value)
            return [SizeSeed(self._group(size), constant_of(size))]
        if isinstance(value, (tuple, ListValue)):
            return self._of_sequence(value)
        if (reference := reference_to(value)) is not None:
            return [CallableSeed((reference,))]
        if isinstance(value, Instance) and (reference := reference_to(value.cls)):
            return [ConfigSeed(reference)]
        return [] if value is None or isinstance(value, (bool, str, float)) else [Mixed()]

    def _of_opaque(self, value: Opaque) -> list[Seed]:
        if value.candidates is not ABSENT:
            return self._seeds(value.candidates)
        if value.tensor is not None:
            return self._seeds(value.tensor)
        if value.cls is not None and (reference := reference_to(value.cls)):
            return [ConfigSeed(reference)]
        return self._seeds(value.size()) if value.type in NUMERIC or value.symbol is not None else [Blind()]

    def _of_open(self, value: Tensor) -> Seed:
        """An input of any rank passes that freedom on. A shape that was only lost leaves the rank to other callers."""
        shape = self._frame.run.facts.shape(value.shape)
        index = variadic_index(shape)
        if index is None:
            return Blind()
        axes, last = cast("Variadic", shape[index]), cast("tuple[Size, ...]", shape[index + 1 :])
        if not (axes.is_any or (self._is_helper and axes.input)):
            return Blind()
        return TensorSeed(value.kind, tuple(self._axis((0, *last), i + 1) for i in range(len(last))), is_open=True)

    def _of_sequence(self, value: tuple[Value, ...] | ListValue) -> list[Seed]:
        items = value if isinstance(value, tuple) else value.items
        if isinstance(value, tuple) and is_exact(items) and 0 < len(items) <= MAX_TUPLE:
            return [TupleSeed(tuple(next(iter(self._seeds(item)), None) for item in items))]
        tensors = [item for item in flattened(items) if isinstance(item, Tensor)][:MAX_TUPLE]
        return [ListSeed(seed) for tensor in tensors for seed in self._seeds(tensor)]

    def _rows(self, shape: Shape) -> list[tuple[Size, ...]]:
        """The shapes of known rank that this one may be."""
        shape = self._frame.run.facts.shape(shape)
        if (sizes := sizes_of(shape)) is not None:
            return [sizes]
        index, axes = next((i, dim) for i, dim in enumerate(shape) if isinstance(dim, Variadic))
        cases = _usual_cases(*axes.cases) if axes.cases else ()
        return [row for case in cases for row in self._rows((*shape[:index], *case, *shape[index + 1 :]))][:4]

    def _group(self, size: Size) -> int:
        # Two concrete axes are one only if they are the very same: equal numbers may be chance.
        is_varying = any(symbol.varying for symbol in symbols_of(size))
        key = object() if type(size) is int or is_varying else id(size)
        return self._groups.setdefault(key, len(self._groups))

    def _axis(self, row: tuple[Size, ...], position: int) -> SizeSeed:
        size = row[position]
        # A batch of 1 is this caller's own affair.
        is_structural = size == 1 and position > 0 and any(isinstance(other, Expr) for other in row)
        symbol = lone_symbol(size)
        axes = [s for s in symbols_of(size) if s.role is Role.AXIS]
        named = symbol or (axes[0] if len(axes) == 1 else None)
        name = named.name if named and named.name and named.name.isidentifier() else None
        is_lost = symbol is not None and symbol.role is Role.UNKNOWN and symbol.cases is None
        return SizeSeed(self._group(size), 1 if is_structural else None, may_be_one(size) or is_lost, name)


def reference_to(value: Value) -> tuple[str, str] | None:
    while isinstance(value, Bound) and not value.args and set(value.kwargs or ()) <= {"eps", "momentum", "inplace"}:
        value = value.function
    if isinstance(value, External):
        return "", value.name
    if isinstance(value, (ClassValue, Function)):
        module, name = value.scope.module, getattr(value.node, "name", "")
        if any(binding.statement is value.node for binding in module.index.bindings.get(name, ())):
            return module.path, name
    return None


def _usual_cases(test: Condition, if_true: Shape, if_false: Shape) -> tuple[Shape, ...]:
    """`squeeze(1)` would drop an axis of features if there were only one. That is not the rank that callers mean."""
    is_one = isinstance(test, Zero) and test.size.const == -1 and is_parametric(test.size)
    return (if_false,) if is_one and len(if_true) < len(if_false) else (if_true, if_false)


def _tests_rank(test: Condition) -> bool:
    sizes = (part.size for part in simple_tests(test) if isinstance(part, (Zero, NonNegative)))
    return any(symbol.counts is not None for size in sizes for symbol in size.symbols)
