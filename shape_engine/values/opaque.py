"""Values that are not known: parameters, fields of configs, and results that the analysis lost."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypeAlias

from shape_engine.places import Place, Reason, quotable
from shape_engine.symbolic import Condition, Expr, Flag, Role, Symbol, Truth, Variadic, eq, negate
from shape_engine.symbolic.terms import next_serial
from shape_engine.values.store import ABSENT, Store, Value
from shape_engine.values.tensor import TENSOR, Tensor

if TYPE_CHECKING:
    from shape_engine.values.objects import ClassValue

OpaqueType: TypeAlias = Literal[
    "int", "float", "number", "bool", "str", "sequence", "dict", "tensor", "object", "foreign"
]
"""A `foreign` value is of a class about which nothing is known but that it is no tensor."""
NUMERIC = ("int", "float", "number")


class Opaque(Store):
    """A value that becomes a size, a tensor or a test by the way it is used, and always the same one.

    Its role is PARAMETER for a hyperparameter, AXIS for an input of a function, and UNKNOWN for a lost result.
    """

    __slots__ = (
        "agreed", "candidates", "cases", "children", "cls", "declared", "default", "derived", "exact", "flags",
        "item", "key", "kind", "loose", "may_be_none", "name", "operand", "path", "place", "rank", "reason", "role",
        "source", "symbol", "tensor", "type", "varying",
    )  # fmt: skip

    def __init__(
        self, role: Role, name: str | None = None, place: Place | None = None, reason: Reason | None = None
    ) -> None:
        super().__init__()
        self.role = role
        self.name = self.path = name
        self.place = place
        self.reason = reason
        self.rank = None if role is Role.UNKNOWN else (next_serial(), "")
        self.type: OpaqueType | None = None
        self.declared = False
        """The type is certain, and not just that of the default."""
        self.exact: str | None = None
        """For one option of a union: the dotted name of its class."""
        self.source: Opaque | None = None
        """A value that this one was computed from, and whose shape it has if they are tensors."""
        self.key: str | None = None
        """For a lost value that a program reads by a key or a keyword: that name, which its size keeps."""
        self.item: OpaqueType | None = None
        self.default: Value = ABSENT
        self.agreed: int | None = None
        self.cls: ClassValue | None = None
        self.candidates: Value = ABSENT
        """For a class or a function passed as a parameter: what its default and its callers give."""
        self.may_be_none = True
        self.derived = self.varying = self.loose = False
        self.symbol: Symbol | None = None
        self.tensor: Tensor | None = None
        self.cases: tuple[Condition, Opaque, Opaque] | None = None
        """For one of two hyperparameters: the test, and each of them."""
        self.operand: Tensor | None = None
        self.kind = TENSOR
        """The class of array that it is, if it is one."""
        self.children: dict[object, Value] = {}
        self.flags: dict[object, Flag] = {}

    def __repr__(self) -> str:
        return f"Opaque({self.path or (self.reason and self.reason.text)})"

    def set_default(self, default: Value) -> None:
        self.default = default
        if default is not None:
            self.may_be_none = False
        if self.type is None or (self.type == "int" and isinstance(default, float)):
            self.type = _TYPES.get(type(default))

    def size(self) -> Expr:
        if self.symbol is None:
            if self.source is not None:
                self.source.size()
            role = Role.UNKNOWN if self.role is Role.UNKNOWN else Role.PARAMETER
            name = self.key if role is Role.UNKNOWN else self.name
            symbol = self.symbol = Symbol(name, role, low=int(role is Role.PARAMETER), place=self.place, rank=self.rank)
            symbol.path, symbol.reason, symbol.agreed = name and (self.path or name), self.reason, self.agreed
            symbol.real, symbol.varying, symbol.derived = self.type == "float", self.varying, self.derived
            symbol.may_be_real, symbol.is_entry = self.type == "number", self.key is not None
            if self.cases is not None:
                symbol.role = Role.UNKNOWN
                symbol.split(self.cases[0], self.cases[1].size(), self.cases[2].size())
            elif isinstance(self.default, (int, float)):
                symbol.default = self.default
                symbol.low = 1 if self.default > 0 else 0 if self.default == 0 else None
                symbol.may_be_one = self.default == 1
            elif self.default is None:
                symbol.derived = True
        return self.symbol.expr

    def as_tensor(self) -> Tensor:
        if self.tensor is None:
            if self.source is not None:
                self.source.as_tensor()
            self.tensor = self.as_operand()
        return self.tensor

    def as_operand(self) -> Tensor:
        """The value as a tensor, for a use that a number would suit as well, and that therefore settles nothing."""
        if self.tensor is not None:
            return self.tensor
        if self.operand is None and self.source is not None:
            like = self.source.as_operand()
            self.operand = Tensor(like.shape, kind=like.kind).resting_on(like.basis)
        if self.operand is None:
            is_input = self.role is Role.AXIS
            reason = self.reason or Reason(f"`{self.path}` has no known shape", self.place)
            axes = Variadic(place=self.place, reason=reason)
            axes.input, axes.loose = self.name if is_input else None, self.loose or not is_input
            self.operand = Tensor((axes,), kind=self.kind)
        return self.operand

    def child(self, key: object, name: str, path: str) -> Opaque:
        """A new attribute or item, which is remembered under `key`."""
        found = self.children[key] = Opaque(self.role, name, self.place, self.reason)
        path = quotable(path)
        found.path, found.varying, found.loose, found.kind = path, self.varying, True, self.kind
        found.rank = self.rank and (self.rank[0], path)
        if self.role is Role.UNKNOWN:
            found.name = found.path = None
        return found

    def keyword(self, name: str, default: Value) -> Value:
        """What this, as a `**kwargs` whose keys are not known, gives a parameter."""
        if name not in self.children:
            found = self.child(name, name, name)
            if default is not ABSENT:
                found.set_default(default)
        return self.children[name]

    def flag(self, key: object, default: bool | None = None) -> Flag:
        if key not in self.flags:
            flag = self.flags[key] = Flag(default)
            flag.is_free = self.role is not Role.UNKNOWN and not self.varying
            flag.serial = self.rank[0] if self.rank and not self.varying else flag.serial
        return self.flags[key]

    def is_none(self) -> Truth:
        if not self.may_be_none:
            return False
        return self._exclusive(None, None if self.default is ABSENT else self.default is None)

    def equals(self, constant: str) -> Condition:
        return self._exclusive(constant, None if self.default is ABSENT else self.default == constant)

    def truth(self) -> Truth:
        if self.type == "object" or self.cls is not None:
            return negate(self.is_none())
        if self.type in NUMERIC and not self.may_be_none:
            return negate(eq(self.size(), 0))
        if "truth" not in self.flags:
            known = self.default is None or isinstance(self.default, (bool, int, float, str, tuple))
            flag = self.flag("truth", bool(self.default) if known else None)
            if isinstance(none := self.is_none(), Flag):
                flag.excludes.append(none)
                none.excludes.append(flag)
        return self.flags["truth"]

    def _exclusive(self, constant: str | None, default: bool | None) -> Flag:
        key = ("is", constant)
        if key not in self.flags:
            self.flag(key, default).family = self.flag(("is",))
        return self.flags[key]


_TYPES: dict[type, OpaqueType] = {bool: "bool", int: "int", float: "float", str: "str", tuple: "sequence"}


def unknown(reason: Reason | None, type: OpaqueType | None = None) -> Opaque:
    value = Opaque(Role.UNKNOWN, reason=reason)
    if type is not None:
        value.type, value.declared, value.may_be_none = type, True, False
    return value


def unknown_size(reason: Reason | None, low: int | None = 1) -> Expr:
    return Symbol(low=low, reason=reason, place=reason.place if reason else None).expr


def unknown_tensor(reason: Reason | None) -> Tensor:
    return unknown(reason or Reason("the shape was lost")).as_tensor()


def item_of(value: Opaque, index: int) -> Value:
    """An item of a sequence that is not known."""
    if index not in value.children:
        item = value.child(index, f"{value.name}[{index}]", f"{value.path}[{index}]")
        item.type, item.derived = value.item, value.derived
        item.declared = value.declared and value.item in NUMERIC
        if isinstance(value.default, tuple) and -len(value.default) <= index < len(value.default):
            item.set_default(value.default[index])
    return value.children[index]
