"""One value that describes the values of two paths."""

from __future__ import annotations

from typing import cast

from shape_engine.guesses import Guess
from shape_engine.machine import budgets
from shape_engine.machine.state import Run
from shape_engine.machine.typical import TOO_MANY, any_number_of, typical
from shape_engine.places import Reason
from shape_engine.symbolic import (
    Condition,
    Dim,
    Expr,
    Facts,
    Flag,
    Role,
    Shape,
    Size,
    Symbol,
    Variadic,
    exact_quotient,
    le,
    lone_symbol,
    negate,
    symbols_of,
    variadic_index,
)
from shape_engine.symbolic.conditions import PER_ITEM, NonNegative, Not, either
from shape_engine.values import (
    ABSENT,
    NUMERIC,
    OTHER_KEYS,
    Choice,
    Device,
    DType,
    External,
    Host,
    Leaf,
    ListValue,
    Many,
    ModuleValue,
    Opaque,
    Ratio,
    Record,
    Scope,
    SizeTuple,
    Store,
    Tensor,
    Value,
    alternatives,
    flattened,
    is_exact,
    item_of,
    may_be_fraction,
    settle,
    unknown,
    unknown_size,
    weight_of,
)

MAX_CASE_DEPTH = 3
_COMPARABLE = (str, float, bytes, External, DType, Device, ModuleValue, Ratio, Host)

DISAGREEMENT = "the branches that lead here disagree"


def holds_items(store: Store, key: object) -> bool:
    return isinstance(store, ListValue) or key is OTHER_KEYS


def is_size(value: Value) -> bool:
    return isinstance(value, (int, Expr)) and not isinstance(value, bool)


def is_same_constant(a: Value, b: Value) -> bool:
    return type(a) is type(b) and isinstance(a, _COMPARABLE) and a == b


def any_one(run: Run, values: list[Value], basis: int = 0) -> Value:
    """A value that is one of these, though nothing says which."""
    distinct = list({id(value): value for value in values}.values())
    if not distinct or len(distinct) > 4 * budgets.ALTERNATIVES:
        return typical(distinct)
    are_records = run.policy.knows_history and all(type(value) in (tuple, Record) for value in distinct)
    if are_records and isinstance(record := typical(distinct), tuple) and any(map(_is_tensor, record)):
        return record
    result = distinct[-1]
    for value in reversed(distinct[:-1]):
        test = Flag()
        test.basis, test.serial = basis, PER_ITEM if run.policy.knows_history else test.serial
        result = Junction(run, test, run.facts, run.facts).join(value, result)
    return result


class Junction:
    """Where the path on which `test` holds meets the one on which it does not."""

    __slots__ = ("_a", "_b", "_run", "_test")

    def __init__(self, run: Run, test: Condition, if_true: Facts, if_false: Facts) -> None:
        self._run = run
        self._test = test
        self._a = if_true
        self._b = if_false

    def cell(self, store: Store, key: object, a: Value, b: Value) -> Value:
        if holds_items(store, key):
            return self._items(*(() if items is ABSENT else cast("tuple[Value, ...]", items) for items in (a, b)))
        if a is ABSENT or b is ABSENT:
            # A path that reads an unbound variable does not run to the end, but attributes and keys are tested for.
            return (b if a is ABSENT else a) if isinstance(store, Scope) else Choice(self._test, a, b)
        joined = self.join(a, b)
        if self._run.constructing and isinstance(key, str) and is_size(a) | is_size(b) and not _is_helpers(store):
            named = [symbol for side in (a, b) if (symbol := lone_symbol(side)) and symbol.role is Role.UNKNOWN]
            is_default = self._run.policy.knows_history and len(named) == 1
            name_size(joined, (is_default and named[0].name) or key)
        return joined

    def join(self, a: Value, b: Value) -> Value:
        if a is b:
            return a
        a, b = _narrowed(a, self._a), _narrowed(b, self._b)
        if a is b or is_same_constant(a, b):
            return a
        if _is_tensor(a) or _is_tensor(b):
            left, right = _tensor(a, self._a), _tensor(b, self._b)
            if left and right and left.kind == right.kind:
                return self._tensors(left, right)
        elif isinstance(a, (bool, Condition)) and isinstance(b, (bool, Condition)):
            return either(self._test, a, b)
        elif (sizes := self._as_sizes(a, b)) is not None:
            return self.sizes(*sizes)
        elif isinstance(a, tuple) and isinstance(b, tuple):
            if (joined := self._tuples(a, b)) is not None:
                return joined
        elif (pair := _int_or_tuple(a, b) or _int_or_tuple(b, a)) is not None:
            return pair
        elif _is_setting(a, self._a) and _is_setting(b, self._b):
            return _either_setting(self._test, cast("Opaque", a), cast("Opaque", b))
        elif _is_number(a) and _is_number(b):
            return unknown(self._disagreement(), "number")
        elif isinstance(a, Opaque) and isinstance(b, Opaque) and a.role is b.role is Role.UNKNOWN and not a.may_be_none:
            return unknown(a.reason, a.type if a.type == b.type and not b.may_be_none else None)
        for side in (a, b):
            if isinstance(side, Opaque) and side.reason is TOO_MANY:
                return side
        choice = Choice(self._test, a, b)
        is_nested = isinstance(a, Choice) or isinstance(b, Choice)
        if is_nested and sum(1 for _ in alternatives(choice)) > budgets.ALTERNATIVES:
            return self._flattened(choice)
        return choice

    def _disagreement(self) -> Reason:
        return Reason(DISAGREEMENT, self._run.tests.get(self._test))

    def sizes(self, a: Size, b: Size) -> Size:
        if a is b:
            return a
        left, right = self._a.resolve(a), self._b.resolve(b)
        if self._b.resolve(a) == right:
            return a
        if self._a.resolve(b) == left:
            return b
        if left == right:
            return left
        at_most, at_least = self._clamps(left, right)
        if at_most is not None and at_least is not None:
            return at_most
        key = (self._test, left, right)
        if key not in self._run.joined and (multiple := self._multiple_of_named(left, right)) is not None:
            return multiple
        if key not in self._run.joined:
            lost = [s.reason for side in (left, right) for s in symbols_of(side) if s.role is Role.UNKNOWN and s.reason]
            symbol = Symbol(low=None, reason=lost[0] if len(lost) == 1 else self._disagreement())
            symbol.name = pinned_name(left, right) or _entry_name(left, right) or _entry_name(right, left)
            symbol.split(*key)
            symbol.high = at_most
            symbol.may_be_real = may_be_fraction(left) or may_be_fraction(right)
            self._run.joined[key] = symbol.expr
            self._run.joined_on.setdefault(self._test, []).append(symbol)
        return self._run.joined[key]

    def _clamps(self, a: Size, b: Size) -> tuple[int | None, int | None]:
        """A branch cuts or pads a size to a number: that number, if the other has no more, and if it has no less."""
        number, other, facts = (a, b, self._b) if isinstance(a, int) else (b, a, self._a)
        test = self._test.inner if isinstance(self._test, Not) else self._test
        if not (isinstance(number, int) and isinstance(other, Expr) and isinstance(test, NonNegative)):
            return None, None
        if test.size.symbols.isdisjoint(other.symbols):
            return None, None
        return number if facts.decide(le(other, number)) else None, number if facts.decide(le(number, other)) else None

    def _multiple_of_named(self, a: Size, b: Size) -> Size | None:
        """`64` on one path and `256` on the other are `64 * expansion`, if that is `1` and `4` on them."""
        for symbol in self._run.joined_on.get(self._test, ()):
            if symbol.name is not None and symbol.cases is not None:
                times = exact_quotient(a, symbol.cases[1])
                if times is not None and times * symbol.cases[2] == b:
                    return times * symbol.expr
        return None

    def shapes(self, a: Shape, b: Shape) -> Shape:
        if a == b:
            return a
        left, right = self._a.shape(a), self._b.shape(b)
        if self._b.shape(a) == right:
            return a
        if self._a.shape(b) == left:
            return b
        i, j = variadic_index(left), variadic_index(right)
        if len(left) == len(right) and i == j and (i is None or left[i] is right[i]):
            if len(a) == len(b) == len(left) and i is None and variadic_index(a + b) is None:
                left, right = a, b
            return tuple([p if isinstance(p, Variadic) else self._dims(p, q) for p, q in zip(left, right, strict=True)])
        tail: list[Dim] = []
        while left and right and left[-1] == right[-1] and not isinstance(left[-1], Variadic):
            tail.insert(0, left[-1])
            left, right = left[:-1], right[:-1]
        head: list[Dim] = []
        while left and right and left[0] == right[0] and not isinstance(left[0], Variadic):
            head.append(left[0])
            left, right = left[1:], right[1:]
        lost = next((dim for dim in (*left, *right) if isinstance(dim, Variadic)), None)
        axes = Variadic(reason=lost.reason if lost else self._disagreement())
        axes.loose = True
        if variadic_index(left) is None or variadic_index(right) is None or _has_known_case(left + right):
            axes.cases = (self._test, left, right) if _case_depth(left + right) < MAX_CASE_DEPTH else None
        return (*head, axes, *tail)

    def _dims(self, a: Dim, b: Dim) -> Size:
        return self.sizes(cast("Size", a), cast("Size", b))

    def _tensors(self, a: Tensor, b: Tensor) -> Tensor:
        bounds = a.bounds and b.bounds and (min(a.bounds[0], b.bounds[0]), max(a.bounds[1], b.bounds[1]))
        joined = Tensor(
            self.shapes(a.shape, b.shape),
            a.dtype if a.dtype == b.dtype else None,
            a.device if a.device == b.device else None,
            a.layout if a.layout == b.layout else None,
            bounds,
            a.marks & b.marks,
            a.kind,
        ).resting_on(a.basis | b.basis)
        joined.leaf = a.leaf if a.leaf is b.leaf else Leaf(is_certain=False)
        joined.flow = a.flow
        return joined

    def _as_sizes(self, a: Value, b: Value) -> tuple[Size, Size] | None:
        """Both as sizes, if one is a size and the other can be."""
        if not (is_size(a) or is_size(b) or (_is_integer(a, self._a) and _is_integer(b, self._b))):
            return None
        left, right = _size(a, self._a), _size(b, self._b)
        return None if left is None or right is None else (left, right)

    def _tuples(self, a: tuple[Value, ...], b: tuple[Value, ...]) -> Value | None:
        if isinstance(a, SizeTuple) and isinstance(b, SizeTuple):
            return SizeTuple(self.shapes(a, b))
        if type(a) is not type(b) or getattr(a, "fields", None) != getattr(b, "fields", None):
            return None
        if isinstance(a, Record):
            return a.with_items(self._items(a, b))
        return None if any(isinstance(item, Variadic) for item in a + b) and a != b else self._items(a, b)

    def _items(self, a: tuple[Value, ...], b: tuple[Value, ...]) -> tuple[Value, ...]:
        """What the two start with alike, then the rest of each under its own side of the test."""
        shared: list[Value] = []
        self._run.spend(len(a) + len(b))
        for p, q in zip(a, b, strict=False):
            if p is not q and not is_exact((p, q)):
                break
            shared.append(self.join(p, q))
        start = len(shared)
        rests = a[start:] + b[start:]
        if not is_exact(rests) and weight_of(rests) > budgets.NESTED_RUNS:
            options = [unknown_size(None) if isinstance(item, Variadic) else item for item in flattened(rests)]
            return (*shared, Many((any_one(self._run, options, basis=Guess.REACHABLE.bit),), unknown_size(None, low=0)))
        for rest, guard, counts in ((a, self._test, (1, 0)), (b, negate(self._test), (0, 1))):
            if len(rest) > start:
                shared.append(Many(rest[start:], self.sizes(*counts), cast("Condition", guard)))
        return tuple(shared)

    def _flattened(self, choice: Choice) -> Value:
        """The distinct alternatives, without the tests that led to them."""
        distinct: list[Value] = []
        for option in alternatives(choice):
            if not any(option is known or is_same_constant(option, known) for known in distinct):
                distinct.append(option)
        if len(distinct) > budgets.ALTERNATIVES:
            lists = [option for option in distinct if isinstance(option, ListValue) and option.kind == "list"]
            are_buffers = self._run.policy.knows_history and len(lists) == len(distinct)
            items = any_number_of(tuple(item for each in lists for item in each.items)) if are_buffers else ()
            return ListValue(items) if items else unknown(TOO_MANY)
        result = distinct.pop()
        for option in distinct:
            result = Choice(Flag(), option, result)
        return result


def _entry_name(size: Size, fallback: Size) -> str | None:
    symbol = lone_symbol(size)
    return symbol.name if symbol is not None and symbol.is_entry and isinstance(fallback, int) else None


def pinned_name(*sizes: Size) -> str | None:
    """The name of sizes that differ only in their number, as a full batch and the last one do."""
    names = set[str | None]()
    for symbol in map(lone_symbol, sizes):
        if symbol is None or (symbol.value is None and not (symbol.name and symbol.cases)):
            return None
        names.add(pinned_name(*symbol.cases[1:]) if symbol.cases else symbol.name)
    return names.pop() if len(names) == 1 else None


def _has_known_case(dims: Shape) -> bool:
    return any(isinstance(dim, Variadic) and (dim.cases or (dim.input and not dim.loose)) for dim in dims)


def _case_depth(dims: Shape) -> int:
    nested = [dim.cases for dim in dims if isinstance(dim, Variadic) and dim.cases]
    return max([1 + _case_depth(cases[1] + cases[2]) for cases in nested], default=0)


def _is_helpers(store: Store) -> bool:
    """The variables of a plain function mean nothing to the reader of a model that calls it."""
    return isinstance(store, Scope) and store.function is not None and store.function.owner is None


def name_size(value: Value, name: str) -> None:
    """Give a size that has no name yet that of the variable that holds it."""
    symbol = lone_symbol(value.size() if isinstance(value, Opaque) and value.type in NUMERIC else value)
    if symbol is not None and symbol.name is None and symbol.role is Role.UNKNOWN and name.strip("_"):
        symbol.name = symbol.path = name


def name_option(value: Value, name: str) -> None:
    """The same for a size that is either a number or not known, such as one that a file may override."""
    options = list(alternatives(value))
    for option in options if any(map(is_size, options)) else ():
        is_untyped = isinstance(option, Opaque) and option.type is None and option.tensor is None
        name_size(cast("Opaque", option).size() if is_untyped else option, name)


def _narrowed(value: Value, facts: Facts) -> Value:
    value = settle(value, facts)
    if isinstance(value, Opaque) and value.flags and value.may_be_none and facts.decide(value.is_none()):
        return None
    return value


def _is_there(value: Opaque, facts: Facts) -> bool:
    """Whether it can be taken not to be None."""
    return value.default is not None or facts.decide(value.is_none()) is False


def _is_tensor(value: Value) -> bool:
    return isinstance(value, Tensor) or (isinstance(value, Opaque) and value.tensor is not None)


def _tensor(value: Value, facts: Facts) -> Tensor | None:
    if isinstance(value, Opaque) and value.type in (None, "tensor") and value.symbol is None:
        if _is_there(value, facts):
            return value.tensor if value.role is Role.PARAMETER else value.as_operand()
        return None
    return value if isinstance(value, Tensor) else None


def _is_integer(value: Value, facts: Facts) -> bool:
    return isinstance(value, Opaque) and (value.type == "int" or value.symbol is not None) and _is_there(value, facts)


def _size(value: Value, facts: Facts) -> Size | None:
    if isinstance(value, Opaque) and value.type in (None, *NUMERIC) and value.tensor is None:
        is_sized = value.type is not None or value.role is Role.PARAMETER or value.symbol is not None
        return value.size() if is_sized and _is_there(value, facts) else None
    return cast("Size", value) if is_size(value) else None


def _is_number(value: Value) -> bool:
    if isinstance(value, Opaque):
        return value.type in NUMERIC and not value.may_be_none
    return is_size(value) or isinstance(value, (float, Ratio))


def _is_setting(value: Value, facts: Facts) -> bool:
    """Whether it is a hyperparameter that may well be a size."""
    if not isinstance(value, Opaque) or value.role is not Role.PARAMETER or value.type not in (None, "int"):
        return False
    return value.candidates is ABSENT and value.cls is None and not value.children and _is_there(value, facts)


def _either_setting(test: Condition, a: Opaque, b: Opaque) -> Opaque:
    """`a if a is not None else b` goes by the name of `a`."""
    named = b if b.default is None else a
    result = Opaque(Role.PARAMETER, named.name, named.place)
    result.cases, result.may_be_none, result.varying = (test, a, b), False, a.varying or b.varying
    return result


def _int_or_tuple(whole: Value, repeated: Value) -> tuple[Value, ...] | None:
    """`p` on one path and `(p, p)` on the other are `(p[0], p[1])`."""
    if not (isinstance(whole, Opaque) and isinstance(repeated, tuple) and len(repeated) > 1):
        return None
    if not all(item is whole for item in repeated):
        return None
    items = tuple(item_of(whole, index) for index in range(len(repeated)))
    for item in items:
        if isinstance(item, Opaque) and isinstance(whole.default, int):
            item.set_default(whole.default)
    return items
