"""What type a value has, and `isinstance`."""

from __future__ import annotations

import builtins

from shape_engine.machine.state import Frame
from shape_engine.objects import classes, kinds
from shape_engine.symbolic import Condition, Expr, Flag, Truth, all_of, any_of, negate
from shape_engine.symbolic.conditions import either
from shape_engine.values import (
    ABSENT,
    ARRAY,
    NUMERIC,
    TENSOR,
    Bound,
    Choice,
    ClassValue,
    Descriptor,
    Device,
    DictValue,
    DType,
    External,
    Function,
    Generator,
    Host,
    Instance,
    ListValue,
    Opaque,
    Ratio,
    Record,
    SizeTuple,
    Tensor,
    Value,
    settle,
)

_NUMBERS = ("Number", "Real")
_SEQUENCES = ("Sequence", "Iterable", "Collection", "Sized", "Container")
_BUILTIN_TYPES: dict[type, tuple[str, ...]] = {
    bool: ("bool", "int", "Integral", *_NUMBERS),
    Condition: ("bool", "int", "Integral", *_NUMBERS),
    int: ("int", "Integral", *_NUMBERS),
    Expr: ("int", "Integral", *_NUMBERS),
    float: ("float", *_NUMBERS),
    Ratio: ("float", *_NUMBERS),
    str: ("str", *_SEQUENCES),
    SizeTuple: ("Size", "tuple", "Tuple", *_SEQUENCES),
    tuple: ("tuple", "Tuple", *_SEQUENCES),
    ListValue: ("list", "List", "MutableSequence", *_SEQUENCES),
    DictValue: ("dict", "Dict", "Mapping", "MutableMapping", *_SEQUENCES[1:]),
    bytes: ("bytes", *_SEQUENCES),
    complex: ("complex", "Number"),
    Generator: ("Iterable", "Iterator", "Generator", "GeneratorType"),
    slice: ("slice",),
    DType: ("dtype",),
    Device: ("device",),
    Function: ("function", "FunctionType", "Callable"),
    ClassValue: ("type", "Callable"),
    type(None): ("NoneType",),
}
_KINDS = {
    "set": ("set", "Set", "MutableSet", "AbstractSet", *_SEQUENCES[1:]),
    "frozenset": ("frozenset", "Set", "FrozenSet", "AbstractSet", *_SEQUENCES[1:]),
    "range": ("range", *_SEQUENCES),
    "view": _SEQUENCES[1:],
    "iterator": ("Iterable", "Iterator"),
    "endless": ("Iterable", "Iterator"),
}
_PROTOCOLS = {
    "Iterable": "__iter__",
    "Iterator": "__next__",
    "Sized": "__len__",
    "Callable": "__call__",
    "Container": "__contains__",
}
_UNHASHABLE = frozenset(("list", "dict", "set"))
_READ = ("builtins.", "enum.", "collections.OrderedDict")
"""The classes whose bases are all known."""
_KNOWN = (*_READ, "collections.abc.", "os.PathLike", "argparse.", "types.SimpleNamespace", "io.")
"""Those that derive from no concrete class but one that is listed."""
_DECLARED: dict[str | None, type] = {"int": int, "bool": bool, "str": str, "dict": DictValue}
_EXACT: dict[str | None, type] = {"builtins.float": float, "builtins.list": ListValue, "builtins.tuple": tuple}


def type_of(frame: Frame, value: Value) -> Value:
    if isinstance(value, Instance):
        return value.cls
    if isinstance(value, Tensor):
        return External(value.kind)
    if isinstance(value, Record) and value.cls is not None:
        return value.cls
    if isinstance(value, DictValue):
        return External(value.kind)
    known = _type_names(value)
    if not known or known[0] == "Iterable" or (isinstance(value, ClassValue) and not _is_plain_class(frame, value)):
        return frame.unknown("the type of this value is not known")
    return External(f"builtins.{known[0]}")


def _is_plain_class(frame: Frame, cls: ClassValue) -> bool:
    return all(isinstance(c, ClassValue) and not c.node.keywords for c in classes.ancestry(frame, cls))


def _type_names(value: Value) -> tuple[str, ...]:
    """The last names of the builtin and abstract classes that a value belongs to, its own first."""
    if isinstance(value, ListValue) and value.kind != "list":
        return _KINDS[value.kind]
    if isinstance(value, (Function, Descriptor)) and value.kind not in ("plain", "contextmanager", "method"):
        return (value.kind,) if isinstance(value, Descriptor) or "property" in value.kind else _BUILTIN_TYPES[Function]
    if isinstance(value, DictValue) and value.kind != "builtins.dict":
        return ("OrderedDict", *_BUILTIN_TYPES[DictValue])
    return next((names for kind, names in _BUILTIN_TYPES.items() if isinstance(value, kind)), ())


def is_instance(frame: Frame, value: Value, cls: Value) -> Truth:
    value = settle(value, frame.run.facts)
    if isinstance(value, Choice):
        return either(value.test, is_instance(frame, value.if_true, cls), is_instance(frame, value.if_false, cls))
    if isinstance(cls, tuple):
        return any_of([is_instance(frame, value, option) for option in cls])
    if isinstance(cls, Choice):
        return either(cls.test, is_instance(frame, value, cls.if_true), is_instance(frame, value, cls.if_false))
    if cls is None:
        cls = External("types.NoneType")
    if not isinstance(cls, (External, ClassValue)):
        return Flag()
    if cls == External("builtins.object"):
        return True
    if isinstance(value, Instance):
        if isinstance(cls, External) and cls.name.startswith(("collections.abc.", "typing.", "numbers.")):
            method = _PROTOCOLS.get(cls.name.rpartition(".")[2])
            if method and (
                classes.lookup(frame, value.cls, method) is not ABSENT or classes.is_closed(frame, value.cls)
            ):
                return classes.lookup(frame, value.cls, method) is not ABSENT
            if value.content is not ABSENT:
                return is_instance(frame, value.content, cls)
            if cls.name.endswith(("Sequence", "Mapping", "Set")) and _has_no_abstract_base(frame, value.cls):
                return False
        return is_subclass(frame, value.cls, cls)
    if isinstance(value, Opaque):
        return _opaque_is_instance(frame, value, cls)
    if isinstance(cls, ClassValue):
        return isinstance(value, Record) and value.cls is not None and is_subclass(frame, value.cls, cls)
    name = cls.name.rpartition(".")[2]
    if name == "Hashable":
        return value.kind == TENSOR if isinstance(value, Tensor) else _UNHASHABLE.isdisjoint(_type_names(value))
    if name in ("EnumMeta", "EnumType"):
        return isinstance(value, ClassValue) and classes.is_enum(frame, value)
    if isinstance(value, Tensor):
        if name == "Parameter" and value.leaf is not None and value.leaf.is_certain:
            return not value.leaf.is_buffer
        if name == "Parameter" and value.leaf is None and frame.run.policy.knows_history:
            return False
        return cls.name == value.kind or (name.endswith(("Parameter", "Tensor")) and value.kind == TENSOR and Flag())
    if isinstance(value, Bound) and name in ("partial", "Callable", "type"):
        return name == "Callable" or (name == "partial" and value.kwargs is not None)
    if isinstance(value, External) and (value.name in frame.run.registry.classes or _is_type(value)):
        return name in _BUILTIN_TYPES[ClassValue]
    if isinstance(value, Host):
        return name in [kind.__name__ for kind in type(value.object).__mro__]
    if isinstance(value, (External, Bound)):
        return name in ("type", "Callable", "partial", "FunctionType") and Flag()
    return name in _type_names(value)


def _has_no_abstract_base(frame: Frame, cls: Value) -> bool:
    return all(isinstance(c, ClassValue) or kinds.is_library(frame, c) for c in classes.ancestry(frame, cls))


def _is_type(value: External) -> bool:
    return isinstance(getattr(builtins, value.name.removeprefix("builtins."), None), type)


def _opaque_is_instance(frame: Frame, value: Opaque, cls: External | ClassValue) -> Truth:
    is_there = negate(value.is_none())
    if kinds.is_tensor(value) and (value.type == "tensor" or not (isinstance(cls, External) and cls.name == ARRAY)):
        return all_of((is_there, is_instance(frame, value.as_tensor(), cls)))
    if value.cls is not None and (related := is_subclass(frame, value.cls, cls)) is True:
        return all_of((is_there, related))
    if isinstance(cls, External):
        name = cls.name.rpartition(".")[2]
        if value.exact == cls.name or value.exact in _EXACT:
            return (value.exact == cls.name or name in _BUILTIN_TYPES[_EXACT[value.exact]]) and is_there
        if value.type in ("foreign", "object") and value.declared and cls.name in (TENSOR, ARRAY):
            return False
        if value.declared and value.type in _DECLARED:
            return name in _BUILTIN_TYPES[_DECLARED[value.type]] and is_there
        if value.type in NUMERIC and name in ("str", "Tensor", "ndarray"):
            return False
        if value.declared and value.type in NUMERIC and name in _BUILTIN_TYPES[ListValue] + _BUILTIN_TYPES[tuple]:
            return False
        if value.declared and value.type == "sequence" and name not in _BUILTIN_TYPES[ListValue] + ("tuple", "Size"):
            return False
    flag = value.flag(cls)
    if isinstance(none := value.is_none(), Flag) and none not in flag.excludes:
        flag.excludes.append(none)
    if value.default is not ABSENT and flag.default is None:
        by_default = is_instance(frame, value.default, cls)
        flag.default = by_default if isinstance(by_default, bool) else None
    return flag


def is_subclass(frame: Frame, cls: Value, base: Value) -> Truth:
    if isinstance(base, tuple):
        return any_of([is_subclass(frame, cls, option) for option in base])
    if not isinstance(cls, (ClassValue, External)) or not isinstance(base, (ClassValue, External)):
        return Flag()
    ancestors = classes.ancestry(frame, cls)
    if base in ancestors or base == External("builtins.object"):
        return True
    if all(isinstance(c, ClassValue) or (isinstance(c, External) and c.name.startswith(_KNOWN)) for c in ancestors):
        is_error = External("builtins.BaseException") in ancestors
        if is_error or isinstance(base, ClassValue) or base.name.startswith(_READ):
            return False
    registry = frame.run.registry
    is_abstract = isinstance(base, External) and base.name.startswith(("collections.", "typing."))
    is_unlisted = isinstance(base, External) and base.name not in registry.classes and "builtins" not in base.name
    is_open = any(
        isinstance(c, Opaque) or (isinstance(c, External) and not kinds.is_library(frame, c)) for c in ancestors
    )
    is_tensor_class = isinstance(base, External) and base.name in (TENSOR, ARRAY)
    return (is_abstract or is_unlisted or is_open) and not is_tensor_class and Flag()
