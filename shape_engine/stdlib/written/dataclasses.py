"""The parts of `dataclasses` that are plain Python. The evaluator runs this text; nothing imports it."""

from dataclasses import fields

from _shapelens import is_container, is_known_record


def _converted(value, convert):
    if is_known_record(value):
        return convert(value)
    if is_container(value):
        if isinstance(value, dict):
            return {key: _converted(item, convert) for key, item in value.items()}
        return type(value)([_converted(item, convert) for item in value])
    return value


def asdict(obj):
    if not is_known_record(obj):
        return obj
    return {field.name: _converted(getattr(obj, field.name), asdict) for field in fields(obj)}


def astuple(obj):
    return tuple([_converted(getattr(obj, field.name), astuple) for field in fields(obj)])
