"""Dataclasses and named tuples."""

from __future__ import annotations

import ast
from typing import NamedTuple

from shape_engine.machine.state import Arguments, Frame, Keywords
from shape_engine.objects import attributes, classes, comparisons
from shape_engine.sources.module import class_index
from shape_engine.symbolic import Condition, negate
from shape_engine.values import (
    ABSENT,
    UNKNOWN_KEYWORDS,
    ClassValue,
    DictValue,
    External,
    Instance,
    Many,
    Opaque,
    Record,
    Value,
    is_exact,
    unknown_size,
)

_FIELD_MAKERS = ("field", "Field", "ib")


class Field(NamedTuple):
    owner: ClassValue
    node: ast.AnnAssign


def fields_of(frame: Frame, cls: ClassValue) -> dict[str, Field]:
    found: dict[str, Field] = {}
    for owner in reversed(classes.ancestry(frame, cls)):
        if isinstance(owner, ClassValue):
            for name, node in class_index(owner.node).fields.items():
                if "ClassVar" not in owner.scope.module.source.segment(node.annotation):
                    found[name] = Field(owner, node)
    return found


def default_of(frame: Frame, field: Field) -> Value:
    node = field.node.value
    if node is None:
        return ABSENT
    inner = Frame(frame.run, field.owner.scope, node, frame)
    if isinstance(node, ast.Call):
        keywords = {keyword.arg: keyword.value for keyword in node.keywords}
        if "default" in keywords:
            return inner.evaluate(keywords["default"])
        if factory := keywords.get("default_factory") or keywords.get("factory"):
            return inner.call(inner.evaluate(factory), (), {})
        if ast.unparse(node.func).rpartition(".")[2] in _FIELD_MAKERS:
            return ABSENT
    assert isinstance(field.node.target, ast.Name)
    return classes.own_member(frame, field.owner, field.node.target.id)


def _values(frame: Frame, cls: ClassValue, args: Arguments, kwargs: Keywords) -> dict[str, Value]:
    fields = fields_of(frame, cls)
    hidden = kwargs.get(UNKNOWN_KEYWORDS)
    if not is_exact(tuple(args)):
        args, hidden = (), frame.unknown("these arguments are not known")
    given = dict(zip(fields, args, strict=False)) | {k: v for k, v in kwargs.items() if k != UNKNOWN_KEYWORDS}
    values: dict[str, Value] = {}
    for name, field in fields.items():
        value = given.pop(name, ABSENT)
        if value is not ABSENT:
            value = frame.run.evaluator.check_field(frame, field.owner.scope, field.node.annotation, value, name)
        else:
            value = default_of(frame, field)
            value = hidden.keyword(name, value) if isinstance(hidden, Opaque) else value
        values[name] = frame.unknown(f"the field `{name}` has no value") if value is ABSENT else value
    return values | given


def fill_fields(frame: Frame, cls: ClassValue, instance: Instance, args: Arguments, kwargs: Keywords) -> None:
    """The `__init__` of a dataclass."""
    for name, value in _values(frame, cls, args, kwargs).items():
        frame.run.journal.write(instance, name, value)
    hook = attributes.find(frame, instance, "__post_init__") if as_mapping(frame, instance) is None else ABSENT
    if hook is not ABSENT:
        frame.call(hook, (), {})


def named_tuple(frame: Frame, cls: ClassValue, args: Arguments, kwargs: Keywords) -> Record:
    record = Record(**_values(frame, cls, args, kwargs))
    record.cls = cls
    return record


def as_mapping(frame: Frame, instance: Instance) -> DictValue | None:
    """The fields of a dataclass that is also a dict, as models return. They can be read by name or by position."""
    cls = instance.cls
    if isinstance(cls, ClassValue) and External("collections.OrderedDict") in classes.ancestry(frame, cls):
        fields = fields_of(frame, cls)
        return DictValue({name: instance.cells.get(name) for name in fields}) if fields else None
    return None


def present_values(frame: Frame, fields: DictValue) -> tuple[Value, ...]:
    items: list[Value] = []
    for _, value in fields.entries():
        is_there = negate(comparisons.identical(frame, value, None))
        if isinstance(is_there, Condition):
            items.append(Many((value,), unknown_size(None, low=0), is_there))
        elif is_there:
            items.append(value)
    return tuple(items)
