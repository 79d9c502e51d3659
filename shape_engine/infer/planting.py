"""From seeds back to the inputs of a function."""

from __future__ import annotations

from typing import cast

from shape_engine.guesses import Guess
from shape_engine.infer import seeding
from shape_engine.infer.seeds import CallableSeed, ConfigSeed, ListSeed, Seed, SizeSeed, TensorSeed, TupleSeed
from shape_engine.machine.joins import any_one
from shape_engine.machine.state import Frame
from shape_engine.objects import classes
from shape_engine.symbolic import Role, Size, Symbol, lone_symbol
from shape_engine.values import (
    ABSENT,
    Choice,
    ClassValue,
    External,
    ListValue,
    Many,
    Opaque,
    Tensor,
    Value,
    item_of,
    unknown_size,
)


class Planter:
    """Makes the inputs of one function from its seeds."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._sizes: dict[int, Size] = {}
        self._has_rank = False
        """Callers agree on the rank of the first input."""

    def plant(self, seed: Seed | None, value: Opaque) -> Value:
        """Tell `value` what it is, or give a better value in its place."""
        if isinstance(seed, TensorSeed) and value.type in (None, "tensor", "sequence"):
            value.type, value.role, value.kind = "tensor", Role.AXIS, seed.kind
            # Beside a first input of any rank, one that some callers leave unknown may have any rank too.
            is_believed = not (seed.is_partial and value.loose and not self._has_rank)
            self._has_rank |= not (seed.is_open or value.loose)
            if is_believed and (seed.axes or not seed.is_open):
                first = -len(seed.axes) if seed.is_open else 0
                dims = tuple(self._axis(axis, value, position) for position, axis in enumerate(seed.axes, first))
                leading = value.as_operand().shape if seed.is_open else ()
                value.tensor = Tensor(leading + dims, kind=seed.kind).resting_on(Guess.CALLERS.bit)
        elif isinstance(seed, SizeSeed) and value.type in (None, "int", "number"):
            is_agreed = value.default in (ABSENT, None, seed.constant)
            value.agreed = seed.constant if is_agreed else None
            if value.role is Role.AXIS:
                value.type, value.role = "int", Role.PARAMETER
        elif isinstance(seed, TupleSeed) and value.type in (None, "sequence") and value.role is Role.AXIS:
            parts = [cast("Opaque", item_of(value, i)) for i in range(len(seed.items))]
            items = tuple(map(self.plant, seed.items, parts))
            none = value.is_none() if value.default is None else False
            return items if isinstance(none, bool) else Choice(none, None, items)
        elif isinstance(seed, ListSeed) and isinstance(seed.item, TensorSeed) and value.type in (None, "sequence"):
            return self._list(seed.item, value)
        elif isinstance(seed, CallableSeed):
            found = [self._resolve(reference) for reference in seed.references]
            found = [] if ABSENT in found else found
            known = [] if value.candidates is ABSENT else [value.candidates]
            options = known + [
                f for f in found if all(seeding.reference_to(f) != seeding.reference_to(other) for other in known)
            ]
            # Each further class is run at every call. Where there are many, they are taken to do what the default does.
            options = known if known and len(options) > 2 else options
            value.candidates = any_one(self._frame.run, options) if options else ABSENT
        elif isinstance(seed, ConfigSeed) and value.cls is None and value.type is None:
            cls = self._resolve(seed.reference)
            if isinstance(cls, ClassValue) and not classes.is_module_class(self._frame, cls):
                value.cls = cls
        return value

    def _list(self, seed: TensorSeed, value: Opaque) -> Value:
        if seed.is_open or value.default is None:
            return value
        dims = tuple(self._axis(axis, value, position) for position, axis in enumerate(seed.axes))
        for dim in dims[1:]:
            if (symbol := lone_symbol(dim)) is not None and symbol.place == value.place:
                symbol.varying = True
        return ListValue((Many((Tensor(dims, kind=seed.kind).resting_on(Guess.CALLERS.bit),), unknown_size(None)),))

    def _axis(self, seed: SizeSeed, value: Opaque, position: int) -> Size:
        if seed.constant is not None:
            return seed.constant
        if seed.group not in self._sizes:
            symbol = Symbol(seed.name, Role.AXIS, place=value.place)
            symbol.position, symbol.may_be_one = (value.name or "", position), seed.may_be_one and value.loose
            self._sizes[seed.group] = symbol.expr
        return self._sizes[seed.group]

    def _resolve(self, reference: tuple[str, str]) -> Value:
        path, name = reference
        module = self._frame.run.loader.load(path) if path else None
        return (
            External(name)
            if not path
            else self._frame.run.evaluator.global_of(self._frame, module, name)
            if module
            else ABSENT
        )
