"""Dataclasses and named tuples."""

from __future__ import annotations

import ast
from itertools import takewhile
from typing import NamedTuple

from shape_engine.machine.state import Arguments, Frame, Keywords
from shape_engine.objects import attributes, classes, comparisons, exceptions, options
from shape_engine.objects.traits import traits_of
from shape_engine.places import Place, span_of
from shape_engine.sources.module import class_index
from shape_engine.symbolic import Condition, Source, negate
from shape_engine.syntax.nodes import remembered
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
    """In a dataclass, only the annotations of the bases that are dataclasses too make fields."""
    found: dict[str, Field] = {}
    owners = [owner for owner in reversed(classes.ancestry(frame, cls)) if isinstance(owner, ClassValue)]
    records = [owner for owner in owners if classes.is_record_class(frame, owner)]
    for owner in records if records and frame.run.policy.knows_history else owners:
        for name, node in class_index(owner.node).fields.items():
            if not is_marked(Field(owner, node), "ClassVar", "KW_ONLY"):
                found[name] = Field(owner, node)
    return found


def is_marked(field: Field, *markers: str) -> bool:
    text = remembered(field.node.annotation, ast.unparse)
    return any(marker in text for marker in markers)


def setting(frame: Frame, field: Field, name: str) -> Value:
    """What was given to `field(...)`, or to a library's function of that kind. ABSENT if nothing was."""
    node = field.node.value
    if node is None:
        return ABSENT
    assert isinstance(field.node.target, ast.Name)
    if isinstance(node, ast.Call):
        made = classes.written_member(frame, field.owner, field.node.target.id)
        if isinstance(made, Instance) and made.cls == classes.FIELD:
            return ABSENT if (value := made.cells.get(name, ABSENT)) is classes.MISSING else value
        is_unread = isinstance(made, Opaque) and any(keyword.arg == "default" for keyword in node.keywords)
        if is_unread or ast.unparse(node.func).rpartition(".")[2] in _FIELD_MAKERS:
            given = (k.value for k in node.keywords if k.arg in (name, name.removeprefix("default_")))
            return next(map(Frame(frame.run, field.owner.scope, node, frame).evaluate, given), ABSENT)
    return classes.own_member(frame, field.owner, field.node.target.id) if name == "default" else ABSENT


def default_of(frame: Frame, field: Field) -> Value:
    factory = setting(frame, field, "default_factory")
    return setting(frame, field, "default") if factory is ABSENT else frame.call(factory, (), {})


def is_keyword_only(frame: Frame, field: Field) -> bool:
    if isinstance(own := setting(frame, field, "kw_only"), bool):
        return own
    earlier = takewhile(lambda node: node is not field.node, class_index(field.owner.node).fields.values())
    is_late = "KW_ONLY" in field.owner.scope.module.source.text and any(
        is_marked(Field(field.owner, node), "KW_ONLY") for node in earlier
    )
    return is_late or classes.option(frame, field.owner, "kw_only") is True


def _values(frame: Frame, cls: ClassValue, args: Arguments, kwargs: Keywords) -> dict[str, Value]:
    fields = fields_of(frame, cls)
    hidden = kwargs.get(UNKNOWN_KEYWORDS)
    if not is_exact(tuple(args)):
        args, hidden = (), frame.unknown("these arguments are not known")
    positional = (
        n for n, f in fields.items() if setting(frame, f, "init") is not False and not is_keyword_only(frame, f)
    )
    given = {name: value for value, name in zip(args, positional, strict=False)}
    if len(given) < len(args) or not kwargs.keys() <= {*fields, UNKNOWN_KEYWORDS}:
        _refuse(frame, cls)
    given |= {name: value for name, value in kwargs.items() if name != UNKNOWN_KEYWORDS}
    values: dict[str, Value] = {}
    for name, field in fields.items():
        value = given.pop(name, ABSENT)
        if value is not ABSENT:
            value = frame.run.evaluator.check_field(frame, field.owner.scope, field.node.annotation, value, name)
        else:
            value = _with_origin(frame, name, field, default_of(frame, field))
            value = hidden.keyword(name, value) if isinstance(hidden, Opaque) else value
        if value is not ABSENT:
            values[name] = value
        elif setting(frame, field, "init") is not False:
            _refuse(frame, cls)
            values[name] = frame.unknown(f"the field `{name}` has no value")
    return values | given


def _with_origin(frame: Frame, name: str, field: Field, default: Value) -> Value:
    """A default in the project's own code remembers its field, for messages."""
    run, module = frame.run, field.owner.scope.module
    if not (
        run.policy.knows_history and isinstance(default, int | tuple) and run.loader.data.is_in_project(module.path)
    ):
        return default
    text, span = f"`{field.owner.node.name}.{name}`", span_of(Place(module, field.node))
    return options.as_option(run, default, Source(0, text, span))


def _refuse(frame: Frame, cls: ClassValue) -> None:
    if classes.is_closed(frame, cls):
        exceptions.implicit(frame, "TypeError")


def fill_fields(frame: Frame, cls: ClassValue, instance: Instance, args: Arguments, kwargs: Keywords) -> None:
    """The `__init__` of a dataclass."""
    fields, passed_on = fields_of(frame, cls), []
    is_hooked = "__setattr__" in traits_of(frame, instance.cls).hooks
    for name, value in _values(frame, cls, args, kwargs).items():
        if name in fields and is_marked(fields[name], "InitVar"):
            passed_on.append(value)
        elif is_hooked:
            attributes.put(frame, instance, name, value)
        else:
            frame.run.journal.write(instance, name, value)
    if as_mapping(frame, instance) is not None:
        instance.content = ABSENT
    elif (hook := attributes.find(frame, instance, "__post_init__")) is not ABSENT:
        frame.call(hook, passed_on, {})


def named_tuple(frame: Frame, cls: ClassValue, args: Arguments, kwargs: Keywords) -> Record:
    record = Record(**_values(frame, cls, args, kwargs))
    record.cls = cls
    return record


def as_mapping(frame: Frame, instance: Instance) -> DictValue | None:
    """The fields of a dataclass that is also a dict, as models return, if the hooks that fill that dict are not run."""
    cls = instance.cls
    if not isinstance(cls, ClassValue) or External("collections.OrderedDict") not in classes.ancestry(frame, cls):
        return None
    fields = {} if "__setattr__" in traits_of(frame, cls).hooks else fields_of(frame, cls)
    if not fields or not classes.is_record_class(frame, cls):
        return None
    return DictValue({name: instance.cells.get(name) for name in fields})


def present_values(frame: Frame, fields: DictValue) -> tuple[Value, ...]:
    items: list[Value] = []
    for _, value in fields.entries():
        is_there = negate(comparisons.identical(frame, value, None))
        if isinstance(is_there, Condition):
            items.append(Many((value,), unknown_size(None, low=0), is_there))
        elif is_there:
            items.append(value)
    return tuple(items)
