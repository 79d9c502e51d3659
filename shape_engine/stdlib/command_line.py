"""`argparse`: reading a command line. The host's parser sorts its words, and the evaluator converts them.

A program gets values that remember their options. A view gets a parameter for each, with the value as its default.
"""

from __future__ import annotations

import argparse
from typing import Any

from shape_engine.machine.state import Frame
from shape_engine.objects import attributes, dicts, iteration, options
from shape_engine.objects.natives import builtin
from shape_engine.places import span_of
from shape_engine.stdlib.parsers import FAILURES, TYPES, Family, Parser, Word, host_of
from shape_engine.symbolic import Role, Source
from shape_engine.values import (
    OTHER_KEYS,
    DictValue,
    External,
    Instance,
    ListValue,
    Opaque,
    Value,
)

_NAMESPACE = External("argparse.Namespace")
_USUAL_COMMANDS = ("train", "fit")


@builtin("argparse.ArgumentParser.get_default")
def _get_default(frame: Frame, parser: Value, dest: Value) -> Value:
    host, family = host_of(parser)
    if not isinstance(host, Parser) or not isinstance(dest, str) or family.is_open:
        return frame.unknown("this default is not known")
    found = host.get_default(dest)
    return found.value if isinstance(found, Word) else _converted(frame, dest, found)


@builtin("argparse.ArgumentParser.parse_args", "argparse.ArgumentParser.parse_intermixed_args")
def _parse_args(frame: Frame, parser: Value, /, args: Value = None, namespace: Value = None) -> Value:
    return _parse(frame, parser, args, namespace, allows_others=False)[0]


@builtin("argparse.ArgumentParser.parse_known_args")
def _parse_known_args(frame: Frame, parser: Value, /, args: Value = None, namespace: Value = None) -> Value:
    return _parse(frame, parser, args, namespace, allows_others=True)


def _parse(frame: Frame, parser: Value, args: Value, namespace: Value, allows_others: bool) -> tuple[Value, Value]:
    (host, family), is_exact = host_of(parser), frame.run.policy.knows_history
    own = iteration.items_of(frame, frame.run.natives.get("sys.argv", ()))[1:]
    words = own if args is None else iteration.items_of(frame, args)
    texts = [word for word in words if isinstance(word, str)]
    lost = frame.unknown("these arguments are not known")
    if not isinstance(host, Parser) or (len(texts) < len(words) and is_exact):
        return lost, lost
    try:
        found, others = _sorted(host, texts if len(texts) == len(words) else [], is_exact)
        if others and not (allows_others or family.is_open):
            host.error(f"unrecognized arguments: {' '.join(others)}")
        values = {dest: _converted(frame, dest, value) for dest, value in found.items()}
    except FAILURES as error:
        return frame.run.policy.rejected(frame, str(error)) if own else lost, lost
    if not is_exact:
        return _parameters(frame, family, found, values), lost
    result = Instance(_NAMESPACE, frame.place) if namespace is None else namespace
    for dest, value in values.items():
        is_given = any(not word.is_default for word in _words_in(found[dest]))
        is_given |= not isinstance(found[dest], Word) and found[dest] != host.get_default(dest)
        if is_given or dest not in getattr(result, "cells", ()):
            attributes.put(frame, result, dest, value)
    if family.is_open and isinstance(result, Instance):
        result.cells[OTHER_KEYS] = dicts.opened(DictValue(), lost).others
    return result, ListValue(others)


def _sorted(host: Parser, words: list[str], takes_command: bool) -> tuple[dict[str, Any], list[str]]:
    """A program that has subcommands and is given none runs `train`, or its first one."""
    parser, words = host, list(words)
    while takes_command and (commands := _commands(parser)):
        name = next((word for word in words if word in commands), None)
        if name is None:
            name = next((usual for usual in _USUAL_COMMANDS if usual in commands), next(iter(commands)))
            words.insert(0 if parser is host else len(words), name)
        parser = commands[name]
    found, others = host.parse_known_args(words)
    return vars(found), others


def _commands(parser: Parser) -> dict[str, Parser]:
    return next((action.choices for action in parser._actions if isinstance(action, argparse._SubParsersAction)), {})


def _words_in(found: object) -> list[Word]:
    if isinstance(found, list):
        return [word for item in found for word in _words_in(item)]
    return [found] if isinstance(found, Word) else []


def _converted(frame: Frame, dest: str, found: object) -> Value:
    def convert(part: object) -> Value:
        if isinstance(part, list):
            return ListValue(map(convert, part))
        if not isinstance(part, Word):
            return part
        value, option, node = part.value, part.option, frame.node
        if isinstance(value, str) and option.convert is not None:
            value, frame.node = frame.call(option.convert, (value,), {}), node
        if not part.is_default:
            _check(frame, part, value)
        return value

    value, word = convert(found), next(iter(_words_in(found)), None)
    if word is None or not frame.run.policy.knows_history:
        return value
    name, longer = options.names_of(["args", *dest.split(".")])
    model = Source(0, f"`{word.option.spelling}`", span_of(word.option.place), name, is_option=word.is_default)
    return options.as_option(frame.run, value, model, longer)


def _check(frame: Frame, word: Word, value: Value) -> None:
    option = word.option
    if option.convert in TYPES and isinstance(value, Opaque):
        raise ValueError(f"argument {option.spelling}: invalid {TYPES[option.convert]} value: {word.value!r}")
    choices = () if option.choices is None else iteration.items_of(frame, option.choices)
    if choices and all(isinstance(each, str | int) for each in (value, *choices)) and value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"argument {option.spelling}: invalid choice: {word.value!r} (choose from {listed})")


def _parameters(frame: Frame, family: Family, found: dict[str, Any], values: dict[str, Value]) -> Opaque:
    result = Opaque(Role.PARAMETER, "args", frame.place)
    result.type, result.may_be_none = "object", False
    declared = {action.dest: option for action, option in family.options.items()}
    for dest, value in values.items():
        parameter = result.child(dest, dest, f"args.{dest}")
        option = next((word.option for word in _words_in(found[dest])), declared.get(dest))
        parameter.place = option.place if option else frame.place
        default = value.items if isinstance(value, ListValue) else value
        if isinstance(default, int | float | str | tuple):
            parameter.set_default(default)
        elif option is not None and not option.is_list:
            parameter.type = TYPES.get(option.convert)
    return result
