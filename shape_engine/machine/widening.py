"""Values that cover every iteration of a loop."""

from __future__ import annotations

from typing import cast

from shape_engine.machine.joins import is_same_constant, is_size
from shape_engine.places import Reason
from shape_engine.symbolic import Condition, Dim, Expr, Facts, Flag, Role, Shape, Size, Symbol, Variadic, variadic_index
from shape_engine.symbolic.conditions import PER_ITEM, All, NonNegative, Not, Zero
from shape_engine.values import (
    NUMERIC,
    Bound,
    Choice,
    DictValue,
    Instance,
    Leaf,
    ListValue,
    Many,
    Opaque,
    Ratio,
    Record,
    Store,
    Tensor,
    Value,
    alternatives,
    excluding,
    is_exact,
    may_be_fraction,
    may_be_one,
    settle,
    unknown,
)


class Widener:
    """Widens only what changes. It remembers what it made, since that already covers anything."""

    def __init__(self, reason: Reason) -> None:
        self._reason = reason
        self._made: dict[int, Value] = {}

    def widen(self, old: Value, new: Value, facts: Facts) -> Value:
        """`old` itself, if it covers `new`."""
        if old is new or id(old) in self._made or is_same_constant(old, new):
            return old
        new = settle(new, facts)
        if isinstance(old, Opaque) and isinstance(new, Tensor) and old.default is not None:
            return self._keep(old, old.as_tensor(), self._tensors(old.as_tensor(), new, facts))
        if isinstance(old, Tensor) and isinstance(new, Opaque) and new.type in (None, "tensor"):
            new = new.as_tensor()
        if isinstance(old, Tensor) and isinstance(new, Tensor):
            return self._tensors(old, new, facts)
        if isinstance(old, tuple) and isinstance(new, tuple):
            return self._tuples(old, new, facts)
        if _is_sized(old) and _is_sized(new):
            size = _as_size(old)
            return self._keep(old, size, self._sizes(size, _as_size(new), facts, low=None))
        if isinstance(old, (bool, Condition)) and isinstance(new, (bool, Condition)):
            return self._new(Flag())
        if _may_be_none(old) or _may_be_none(new):
            return self._optional(old, new, facts)
        if isinstance(old, Opaque) and old.role is Role.UNKNOWN and old.tensor is None and old.symbol is None:
            return old
        is_number = all(_is_sized(value) or isinstance(value, (float, Ratio)) for value in (old, new))
        return self._new(unknown(self._reason, "number" if is_number else None))

    def lose(self, value: Value) -> Value:
        lost = self._new(unknown(self._reason))
        return cast("Opaque", lost).as_tensor() if isinstance(value, Tensor) else lost

    def refreshed(self, value: Value, facts: Facts) -> Value:
        """The value after the loop, with a new size in place of each that differs between iterations."""
        if isinstance(value, Tensor):
            shape = facts.shape(value.shape)
            if any(map(_varies, shape)):
                return value.replace(shape=tuple(self._size(1) if _varies(dim) else dim for dim in shape))
        elif isinstance(value, Opaque) and value.varying:
            return unknown(self._reason, value.type if value.declared else None)
        elif type(value) is tuple:
            return tuple(self.refreshed(item, facts) for item in value)
        elif isinstance(value, Expr) and _varies(facts.resolve(value)):
            return self._size(0)
        return value

    def _new(self, value: Value) -> Value:
        self._made[id(value)] = value
        return value

    def _size(self, low: int | None) -> Expr:
        return cast("Expr", self._new(Symbol(low=low, reason=self._reason, place=self._reason.place).expr))

    @staticmethod
    def _keep(old: Value, stand_in: Value, widened: Value) -> Value:
        return old if widened is stand_in else widened

    def _sizes(self, old: Size, new: Size, facts: Facts, low: int | None = 1) -> Size:
        if id(old) in self._made or old is new:
            return old
        resolved = facts.resolve(new)
        if facts.resolve(old) == resolved and not _varies(resolved):
            return old
        size = self._size(low)
        symbol = cast("Symbol", size.atom)
        symbol.may_be_one = may_be_one(old) or may_be_one(resolved)
        symbol.may_be_real = may_be_fraction(old) or may_be_fraction(resolved)
        return size

    def _shapes(self, old: Shape, new: Shape, facts: Facts) -> Shape:
        if old == new and not any(map(_varies, old)):
            return old
        if len(old) == 1 and isinstance(old[0], Variadic) and id(old[0]) in self._made:
            return old
        is_ours = any(id(dim) in self._made for dim in old)
        a, b = old if is_ours else facts.shape(old), facts.shape(new)
        index = variadic_index(a)
        if len(a) != len(b) or index != variadic_index(b) or (index is not None and a[index] is not b[index]):
            lost = next((dim.reason for dim in b if isinstance(dim, Variadic) and dim.input is None), None)
            return (cast("Variadic", self._new(Variadic(reason=lost or self._reason))),)
        dims: list[Dim] = [
            p if isinstance(p, Variadic) else self._sizes(p, cast("Size", q), facts) for p, q in zip(a, b, strict=True)
        ]
        return old if all(p is q for p, q in zip(a, dims, strict=True)) else tuple(dims)

    def _tensors(self, old: Tensor, new: Tensor, facts: Facts) -> Tensor:
        if old.contents is not None and old.contents is not new.contents:
            old.contents.stale.append(True)
        shape = self._shapes(old.shape, new.shape, facts)
        changed = {
            name: None
            for name in ("dtype", "device", "layout", "bounds")
            if getattr(old, name) is not None and getattr(old, name) != getattr(new, name)
        }
        if shape is old.shape and not changed:
            return old
        leaf = old.leaf if old.leaf is new.leaf else Leaf(is_certain=False)
        return old.restated(shape=shape, marks=old.marks & new.marks, leaf=leaf, **changed)

    def _tuples(self, old: tuple[Value, ...], new: tuple[Value, ...], facts: Facts) -> Value:
        if len(old) != len(new) or not all(p is q or is_exact((p, q)) for p, q in zip(old, new, strict=True)):
            return self._new(unknown(self._reason, "sequence"))
        items = tuple(self.widen(p, q, facts) for p, q in zip(old, new, strict=True))
        if all(p is q for p, q in zip(old, items, strict=True)):
            return old
        return old.with_items(items) if isinstance(old, Record) and old.fields == getattr(new, "fields", 0) else items

    def _optional(self, old: Value, new: Value, facts: Facts) -> Value:
        """Either is None at times, as is a state that the first iteration fills in."""
        before, after = excluding(old, None), excluding(new, None)
        if isinstance(old, Choice) and id(old.test) in self._made:
            inner = before if after is None else self.widen(before, after, facts)
            return old if inner is before else Choice(old.test, None, inner)
        if (isinstance(before, (Choice, Opaque)) and isinstance(after, Tensor)) or isinstance(after, Choice):
            inner = self._new(unknown(self._reason))
        elif before is None or after is None:
            inner = self.refreshed(after if before is None else before, facts)
        else:
            inner = self._new(unknown(self._reason)) if _may_be_none(before) else self.widen(before, after, facts)
        return Choice(cast("Flag", self._new(Flag())), None, inner)


def _may_be_none(value: Value) -> bool:
    return any(
        option is None or (isinstance(option, Opaque) and option.default is None) for option in alternatives(value)
    )


def _is_sized(value: Value) -> bool:
    if isinstance(value, Opaque):
        return (
            value.type in NUMERIC or value.symbol is not None or (value.type is None and value.role is Role.PARAMETER)
        )
    return is_size(value)


def _as_size(value: Value) -> Size:
    return value.size() if isinstance(value, Opaque) else cast("Size", value)


def _varies(dim: Dim) -> bool:
    return isinstance(dim, Expr) and any(symbol.varying for symbol in dim.symbols)


class Variation:
    """Marks the sizes inside the items that a loop made, where they may differ from one item to the next."""

    def __init__(self, index_serial: int, born: int) -> None:
        self._serial = index_serial
        self._born = born
        self._seen: set[int] = set()

    def unguarded(self, items: tuple[Value, ...]) -> tuple[Value, ...]:
        """The items, where those that only some iterations add are there any number of times."""
        return tuple(self._unguarded(item) if isinstance(item, Many) else item for item in items)

    def _unguarded(self, group: Many) -> Many:
        if group.guard is None or not self._test(group.guard):
            return Many(self.unguarded(group.items), group.count, group.guard)
        count = Symbol(low=0, reason=Reason("only some iterations add an item"))
        count.varying = True
        return Many(self.unguarded(group.items), count.expr)

    def mark(self, value: Value) -> None:
        if isinstance(value, Expr):
            self._size(value)
        elif isinstance(value, Tensor):
            self.mark(value.shape)
        elif isinstance(value, tuple):
            for item in value:
                self.mark(item)
        elif isinstance(value, Many):
            self.mark((value.count, *value.items))
        elif isinstance(value, Choice):
            flag = value.test.inner if isinstance(value.test, Not) else value.test
            if isinstance(flag, Flag) and self._test(flag):
                flag.serial = PER_ITEM
            self.mark((value.if_true, value.if_false))
        elif isinstance(value, Bound):
            self.mark((*value.args, *(value.kwargs or {}).values()))
        elif isinstance(value, Store) and value.born >= self._born and id(value) not in self._seen:
            self._seen.add(id(value))
            if isinstance(value, Opaque) and value.role is Role.UNKNOWN:
                value.varying = True
                self.mark(value.symbol and value.symbol.expr)
            elif isinstance(value, (Instance, ListValue, DictValue)):
                self.mark(tuple(value.cells.values()))

    def _size(self, size: Size) -> bool:
        found = False
        for symbol in size.symbols if isinstance(size, Expr) else ():
            if symbol.order[0] >= self._serial and symbol.role is Role.UNKNOWN and id(symbol) not in self._seen:
                self._seen.add(id(symbol))
                cases = symbol.cases
                symbol.varying |= not cases or (self._test(cases[0]) | self._size(cases[1]) | self._size(cases[2]))
            found |= symbol.varying
        return found

    def _test(self, test: Condition) -> bool:
        if isinstance(test, Not):
            return self._test(test.inner)
        if isinstance(test, All):
            return any(map(self._test, test.parts))
        if isinstance(test, Flag):
            return test.serial >= self._serial
        return isinstance(test, (Zero, NonNegative)) and self._size(test.size)
