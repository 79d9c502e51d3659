"""`dataclasses`, and named tuples."""

from __future__ import annotations

import ast
from typing import cast

from shape_engine.machine.state import Frame
from shape_engine.objects import attributes, classes, comparisons, iteration, natives, records, special
from shape_engine.objects.classes import MISSING
from shape_engine.objects.natives import builtin
from shape_engine.symbolic import Flag
from shape_engine.values import (
    ABSENT,
    UNKNOWN_KEYWORDS,
    Bound,
    ClassValue,
    Descriptor,
    DictValue,
    External,
    Instance,
    ListValue,
    Opaque,
    Record,
    Value,
    is_exact,
)

natives.CONSTANTS["dataclasses.MISSING"] = MISSING
natives.ALIASES["dataclasses.FrozenInstanceError"] = "builtins.AttributeError"
_SETTINGS = {"default": MISSING, "default_factory": MISSING, "init": True, "repr": True, "compare": True, "hash": None}
_TESTS: dict[str, type[ast.cmpop]] = {"eq": ast.Eq, "lt": ast.Lt, "le": ast.LtE, "gt": ast.Gt, "ge": ast.GtE}


@builtin("dataclasses.dataclass")
def _dataclass(frame: Frame, cls: Value = None, /, **options: Value) -> Value:
    if cls is None:
        return Bound(External("dataclasses.dataclass"), (), options)
    if isinstance(cls, ClassValue):
        before = cls.cells.get(classes.OPTIONS)
        kept = before.cells if isinstance(before, DictValue) else {}
        cls.cells[classes.OPTIONS] = DictValue({**kept, **cast("dict[object, Value]", options)})
    return cls


@builtin("dataclasses.field")
def _field(frame: Frame, **settings: Value) -> Instance:
    field = Instance(classes.FIELD, frame.place)
    field.cells.update({**_SETTINGS, "kw_only": MISSING, "metadata": DictValue(), **settings}.items())
    return field


@builtin("shapelens.dataclass_member")
def _member(frame: Frame, cls: ClassValue, name: str) -> Value:
    if name == "__dataclass_fields__":
        if (key := f"{name} of {classes.OPTIONS in cls.cells}") not in cls.members:
            fields = records.fields_of(frame, cls).items()
            cls.members[key] = DictValue({n: _described(frame, n, field) for n, field in fields})
        return cls.members[key]
    bare = name.strip("_")
    wanted = classes.option(frame, cls, bare if bare in ("init", "eq") else "order")
    if wanted is False or (wanted is ABSENT and bare not in ("init", "eq")):
        return ABSENT
    if bare == "init":
        return Descriptor("method", Bound(External("shapelens.fill_fields"), (cls,)))
    return Descriptor("method", Bound(External("shapelens.compare_fields"), (bare,)))


def _described(frame: Frame, name: str, field: records.Field) -> Instance:
    given = {key: records.setting(frame, field, key) for key in (*_SETTINGS, "metadata")}
    described = _field(frame, **{key: value for key, value in given.items() if value is not ABSENT})
    described.cells.update(name=name, type=frame.unknown("an annotation is not evaluated"))
    described.cells.update(
        kw_only=records.is_keyword_only(frame, field), _is_passed=records.is_marked(field, "InitVar")
    )
    return described


@builtin("shapelens.fill_fields")
def _fill_fields(frame: Frame, cls: ClassValue, instance: Value, /, *args: Value, **kwargs: Value) -> None:
    if isinstance(instance, Instance):
        records.fill_fields(frame, cls, instance, args, kwargs)


def _fields_in(frame: Frame, value: Value) -> list[Instance] | None:
    found = classes.lookup(frame, value.cls if isinstance(value, (Instance, Opaque)) else value, "__dataclass_fields__")
    if not isinstance(found, DictValue):
        return None
    return [field for field in found.cells.values() if isinstance(field, Instance) and not field.cells["_is_passed"]]


@builtin("dataclasses.fields")
def _fields(frame: Frame, value: Value) -> Value:
    found = _fields_in(frame, value)
    return frame.unknown("the fields of this value are not known", "sequence") if found is None else tuple(found)


@builtin("dataclasses.is_dataclass")
def _is_dataclass(frame: Frame, value: Value) -> Value:
    return _fields_in(frame, value) is not None or (isinstance(value, (Opaque, External)) and Flag())


@builtin("shapelens.compare_fields")
def _compare_fields(frame: Frame, test: str, a: Value, b: Value) -> Value:
    if not isinstance(a, Instance) or not isinstance(b, Instance) or a.cls is not b.cls:
        return Flag() if isinstance(a, Opaque) or isinstance(b, Opaque) else special.NOT_IMPLEMENTED
    frame.run.step()
    names = [str(field.cells["name"]) for field in _fields_in(frame, a) or () if field.cells["compare"]]
    left, right = (tuple(attributes.get(frame, side, name) for name in names) for side in (a, b))
    return comparisons.compare(frame, _TESTS[test], left, right, True)


@builtin("dataclasses.replace")
def _replace(frame: Frame, value: Value, /, **changes: Value) -> Value:
    fields = _fields_in(frame, value)
    if isinstance(value, Instance) and fields is not None and not value.generic and UNKNOWN_KEYWORDS not in changes:
        names = [str(field.cells["name"]) for field in fields if field.cells["init"]]
        return frame.call(value.cls, (), {name: attributes.get(frame, value, name) for name in names} | changes)
    result = frame.call(External("copy.copy"), (value,), {})
    for name, changed in changes.items():
        attributes.put(frame, result, name, changed)
    return result


@builtin("shapelens.make")
def _make(frame: Frame, cls: Value, items: Value) -> Value:
    return frame.call(cls, iteration.items_of(frame, items), {})


@builtin("builtins.tuple._replace")
def _replace_items(frame: Frame, owner: Value, /, **changes: Value) -> Value:
    if not isinstance(owner, Record):
        return frame.unknown("this tuple has no fields")
    return owner.with_items(tuple(changes.get(name, item) for name, item in zip(owner.fields, owner, strict=True)))


@builtin("builtins.tuple._asdict")
def _as_dict(frame: Frame, owner: Value) -> Value:
    if not isinstance(owner, Record):
        return frame.unknown("this tuple has no fields")
    return DictValue(dict(zip(owner.fields, owner, strict=True)))


@builtin("collections.namedtuple")
def _namedtuple(frame: Frame, name: Value, field_names: Value, *, defaults: Value = None, **options: Value) -> Value:
    """The class is the one that would be written for `typing.NamedTuple`."""
    is_text = isinstance(field_names, str)
    fields = str(field_names).replace(",", " ").split() if is_text else iteration.items_of(frame, field_names)
    given = () if defaults is None else iteration.items_of(frame, defaults)
    if not all(isinstance(field, str) for field in fields) or not is_exact(given):
        return frame.unknown("the fields of this tuple are not known")
    required = len(fields) - len(given)
    body: list[ast.stmt] = [
        ast.AnnAssign(ast.Name(str(field)), ast.Constant(None), None if i < required else ast.Constant(None), 1)
        for i, field in enumerate(fields)
    ]
    node = ast.ClassDef(name=str(name), bases=[], keywords=[], body=body, decorator_list=[])
    for part in ast.walk(node):
        ast.copy_location(part, frame.node)
    cls = ClassValue(node, frame.scope)
    cls.mro = [cls, *classes.ancestry(frame, External("typing.NamedTuple"))]
    cls.cells.update(zip(fields[required:], given, strict=False))
    return cls


@builtin("_shapelens.is_known_record")
def _is_known_record(frame: Frame, value: Value) -> bool:
    return isinstance(value, Instance) and _fields_in(frame, value) is not None


@builtin("_shapelens.is_container")
def _is_container(frame: Frame, value: Value) -> bool:
    return type(value) in (tuple, DictValue) or (isinstance(value, ListValue) and value.kind == "list")
