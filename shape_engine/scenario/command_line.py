"""A program's own command line. The host's argparse reads it, with the options that the program declares."""

from __future__ import annotations

import argparse
from typing import Any, NoReturn

from shape_engine.machine.state import Frame, Keywords, Run
from shape_engine.objects import iteration, natives
from shape_engine.scenario.refusal import Refused
from shape_engine.values import Bound, External, Instance, ListValue, Value

ARGV = "sys.argv"
_NAMESPACE = External("types.SimpleNamespace")
_METHODS = (
    "add_argument", "add_argument_group", "add_mutually_exclusive_group", "add_subparsers", "add_parser",
    "set_defaults", "get_default", "parse_args", "parse_known_args",
)  # fmt: skip
_ACTIONS = ("store", "store_const", "store_true", "store_false", "append", "append_const", "count", "extend")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise argparse.ArgumentError(None, message)


def set_arguments(run: Run, path: str, arguments: tuple[str, ...]) -> None:
    run.natives[ARGV] = ListValue((path, *arguments))


def new_parser(frame: Frame, options: Keywords) -> Value:
    return _wrapped(frame, _Parser(**_parser_options(options)))


def _parser_options(options: Keywords) -> dict[str, Any]:
    parents = _plain(options.get("parents", ()))
    hosts = (
        [each.cells.get("_host") for each in parents if isinstance(each, Instance)]
        if isinstance(parents, list | tuple)
        else []
    )
    found = [host for host in hosts if isinstance(host, _Parser)]
    return {"add_help": False, "conflict_handler": "resolve", "parents": found}


def _wrapped(frame: Frame, host: object) -> Instance:
    wrapper = Instance(_NAMESPACE, frame.place)
    wrapper.cells |= {
        name: Bound(External("shapelens.argparse"), (host, name)) for name in _METHODS if hasattr(host, name)
    }
    wrapper.cells["_host"] = host
    return wrapper


def _plain(value: Value) -> Value:
    return list(value.items) if isinstance(value, ListValue) else value


def _held(value: Value) -> Value:
    return ListValue(map(_held, value)) if isinstance(value, list) else value


@natives.builtin("shapelens.argparse")
def _method(frame: Frame, host: Any, name: str, /, *args: Value, **kwargs: Value) -> Value:
    if name.startswith("parse"):
        return _parse(frame, host, name == "parse_known_args", *args[:2], **kwargs)
    options = {key: _plain(value) for key, value in kwargs.items()}
    try:
        if name == "add_argument":
            host.add_argument(*args, **_argument_options(frame, args, options))
            return frame.unknown("this is an action of argparse", "object")
        if name in ("set_defaults", "get_default"):
            return _held(getattr(host, name)(*args, **options))
        if name == "add_parser":
            return _wrapped(frame, host.add_parser(*args, **_parser_options(kwargs)))
        return _wrapped(frame, getattr(host, name)(**{"dest": options["dest"]} if "dest" in options else {}))
    except (argparse.ArgumentError, TypeError, ValueError, LookupError, AttributeError):
        return frame.unknown("this use of argparse is not understood")


def _argument_options(frame: Frame, flags: tuple[Value, ...], given: dict[str, Value]) -> dict[str, Any]:
    """Nothing is required: an argument that the program needs and was not given is not known."""
    options: dict[str, Any] = {key: given[key] for key in ("nargs", "const", "default", "dest") if key in given}
    action, kind, choices = given.get("action", "store"), given.get("type"), given.get("choices")
    if action == External("argparse.BooleanOptionalAction"):
        options["action"] = argparse.BooleanOptionalAction
    elif isinstance(action, str):
        options["action"] = action if action in _ACTIONS else "store_true"
    else:
        options["type"] = lambda text: frame.unknown("an action of the program's own reads this argument")
    if kind is not None:
        options.setdefault("type", lambda text: frame.call(kind, (text,), {}))
    if isinstance(choices, list | tuple) and all(isinstance(choice, str) for choice in choices) and kind is None:
        options["choices"] = choices
    if options.get("default") == External("argparse.SUPPRESS"):
        options["default"] = argparse.SUPPRESS
    if options.get("nargs") == External("argparse.REMAINDER"):
        options["nargs"] = argparse.REMAINDER
    is_positional = not str(flags[0]).startswith("-") and options.get("nargs") not in ("?", "*", argparse.REMAINDER)
    if is_positional:
        options["nargs"] = "*" if "nargs" in options else "?"
    if is_positional or given.get("required") is True:
        options["default"] = frame.unknown(f"the program needs the argument `{flags[0]}`, and was not given it")
    return options


def _parse(frame: Frame, parser: _Parser, allows_others: bool, args: Value = None, namespace: Value = None) -> Value:
    words = iteration.items_of(frame, frame.run.natives[ARGV])[1:] if args is None else iteration.items_of(frame, args)
    texts = [word for word in words if isinstance(word, str)]
    if len(texts) < len(words):
        return frame.unknown("these arguments are not known")
    try:
        found, others = parser.parse_known_args(texts)
        if others and not allows_others:
            parser.error(f"unrecognized arguments: {' '.join(others)}")
    except argparse.ArgumentError as error:
        if args is not None or not texts:
            return frame.unknown(f"the program would reject these arguments: {error}")
        raise Refused(f"the program would reject its arguments: {error}") from None
    result = namespace if isinstance(namespace, Instance) else Instance(_NAMESPACE, frame.place)
    for name, value in vars(found).items():
        if name not in result.cells or value != parser.get_default(name):
            frame.run.journal.write(result, name, _held(value))
    return (result, ListValue(others)) if allows_others else result
