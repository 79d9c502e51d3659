"""`argparse`: declaring a parser. The host's own argparse keeps the declarations."""

from __future__ import annotations

import argparse
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from shape_engine.machine.state import Frame, Keywords
from shape_engine.objects import escapes, exceptions, iteration, natives
from shape_engine.objects.natives import builtin
from shape_engine.places import Place, Reason
from shape_engine.symbolic import Role
from shape_engine.values import (
    UNKNOWN_KEYWORDS,
    External,
    Host,
    Instance,
    ListValue,
    Opaque,
    OpaqueType,
    Value,
    unknown,
)

_PARSER = External("argparse.ArgumentParser")
_ACTIONS = ("store", "store_const", "store_true", "store_false", "append", "append_const", "count", "extend")
TYPES: dict[Value, OpaqueType] = {
    External("builtins.int"): "int", External("builtins.float"): "float", External("builtins.str"): "str",
}  # fmt: skip
FAILURES = (argparse.ArgumentError, TypeError, ValueError, LookupError, AttributeError)
natives.CONSTANTS.update(
    {f"argparse.{name}": getattr(argparse, name) for name in ("SUPPRESS", "REMAINDER", "OPTIONAL")}
)
natives.CONSTANTS.update({f"argparse.{name}": getattr(argparse, name) for name in ("ONE_OR_MORE", "ZERO_OR_MORE")})


@dataclass(eq=False)
class _Option:
    spelling: str
    place: Place
    convert: Value = None
    choices: Value = None
    is_list: bool = False


@dataclass(eq=False)
class Word:
    """What the command line or a default gives an option, before its `type` is applied."""

    value: Value
    option: _Option
    is_default: bool


@dataclass
class Family:
    """What a parser shares with its groups and its subcommands."""

    depth: int
    """The undecided tests under which it was made."""
    is_open: bool = False
    """It has options that are not known."""
    options: dict[argparse.Action, _Option] = field(default_factory=dict)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise argparse.ArgumentError(None, message)


def _wrap(frame: Frame, host: object, family: Family, wrapper: Instance | None = None) -> Instance:
    wrapper = wrapper or Instance(_PARSER, frame.place)
    wrapper.cells["_host"] = Host((host, family))
    wrapper.cells[escapes.ON_RELEASE] = Host(lambda: setattr(family, "is_open", True))
    return wrapper


def host_of(parser: Value) -> tuple[Any, Family]:
    found = parser.cells.get("_host") if isinstance(parser, Instance) else None
    return found.object if isinstance(found, Host) else (Parser(add_help=False), Family(0, is_open=True))


def _host_settings(frame: Frame, family: Family, given: Keywords) -> dict[str, Any]:
    parents = [host_of(parent) for parent in iteration.items_of(frame, given.get("parents", ()))]
    for _, other in parents:
        family.is_open |= other.is_open
        family.options |= other.options
    kept = {key: value for key in ("prefix_chars", "allow_abbrev") if isinstance(value := given.get(key), str | bool)}
    usual = {"argument_default": given.get("argument_default")}
    hosts = [host for host, _ in parents if isinstance(host, Parser)]
    return {"prog": "", "add_help": False, "conflict_handler": "resolve", "parents": hosts, **kept} | usual


@builtin("argparse.ArgumentParser")
def _new(frame: Frame, /, *args: Value, **given: Value) -> Value:
    parser = Instance(_PARSER, frame.place)
    _initialize(frame, parser, **given)
    return parser


@builtin("argparse.ArgumentParser.__init__")
def _initialize(frame: Frame, parser: Value, /, *args: Value, **given: Value) -> None:
    family = Family(len(frame.run.path))
    if isinstance(parser, Instance):
        _wrap(frame, Parser(**_host_settings(frame, family, given)), family, parser)


@builtin("argparse.ArgumentParser.add_argument_group", "argparse.ArgumentParser.add_mutually_exclusive_group")
def _add_group(frame: Frame, parser: Value, /, *args: Value, **given: Value) -> Value:
    return _wrap(frame, *host_of(parser))


@builtin("argparse.ArgumentParser.add_subparsers")
def _add_subparsers(frame: Frame, parser: Value, /, *, dest: Value = None, **given: Value) -> Value:
    host, family = host_of(parser)
    try:
        return _wrap(
            frame, host.add_subparsers(prog="", dest=dest if isinstance(dest, str) else argparse.SUPPRESS), family
        )
    except FAILURES:
        return _not_understood(frame, family)


@builtin("argparse.ArgumentParser.add_parser")
def _add_parser(frame: Frame, commands: Value, /, name: Value, *, aliases: Value = (), **given: Value) -> Value:
    host, family = host_of(commands)
    others = [alias for alias in iteration.items_of(frame, aliases) if isinstance(alias, str)]
    if not isinstance(name, str):
        return _not_understood(frame, family)
    try:
        return _wrap(frame, host.add_parser(name, aliases=others, **_host_settings(frame, family, given)), family)
    except FAILURES:
        return _not_understood(frame, family)


def _not_understood(frame: Frame, family: Family) -> Value:
    family.is_open = True
    return frame.unknown("this use of argparse is not understood", "object")


def _default(frame: Frame, host: Any, family: Family, dest: str, value: Value, option: _Option) -> object:
    """The host's parser does not undo what a branch did, so a default that only one may set is not known."""
    old = host.get_default(dest)
    if len(frame.run.path) > family.depth and old is not None and getattr(old, "value", old) != value:
        value = frame.unknown(f"the default of `{option.spelling}` depends on a test that is not decided")
    return value if value == argparse.SUPPRESS else Word(value, option, is_default=True)


@builtin("argparse.ArgumentParser.add_argument")
def _add_argument(frame: Frame, parser: Value, /, *flags: Value, **given: Value) -> Value:
    host, family = host_of(parser)
    texts = [flag for flag in flags if isinstance(flag, str)]
    if not texts or len(texts) < len(flags) or UNKNOWN_KEYWORDS in given or not isinstance(host, Parser):
        return _not_understood(frame, family)
    spelling = next((text for text in texts if text.startswith("--")), texts[0])
    where = given.get("_declared_at")
    place = where.object if isinstance(where, Host) else frame.place
    option = _Option(spelling, place, given.get("type"), given.get("choices"), "nargs" in given)
    kind = given.get("action", "store")
    settings: Keywords = {key: value for key, value in given.items() if key in ("nargs", "const", "dest")}
    if kind == External("argparse.BooleanOptionalAction"):
        settings["action"] = argparse.BooleanOptionalAction
    elif kind in ("help", "version"):
        return frame.unknown("this is an action of argparse", "object")
    elif isinstance(kind, str) and kind in _ACTIONS:
        settings["action"] = kind
    else:
        option.convert = frame.unknown("an action of the program's own reads this argument")
        settings["nargs"] = settings.get("nargs") or "?"
    if settings.get("action", "store") in ("store", "append", "extend"):
        settings["type"] = lambda text: Word(text, option, is_default=False)
    try:
        _declare(frame, host, family, texts, option, given, settings)
    except FAILURES:
        return _not_understood(frame, family)
    return frame.unknown("this is an action of argparse", "object")


def _declare(
    frame: Frame, host: Parser, family: Family, flags: list[str], option: _Option, given: Keywords, settings: Any
) -> None:
    """Nothing is required: an argument that the program needs and was not given is not known."""
    is_needed = given.get("required") is True
    if flags[0][:1] not in host.prefix_chars and settings.get("nargs") not in ("?", "*", argparse.REMAINDER):
        is_needed, settings["nargs"] = True, "*" if "nargs" in settings else "?"
    if isinstance(default := given.get("default"), ListValue) and settings.get("action") in ("append", "extend"):
        settings["default"] = list(default.items)
    elif "default" in given and settings.get("action") == "count":
        settings["default"] = default
    dest = settings.get("dest") or option.spelling.lstrip(host.prefix_chars).replace("-", "_")
    if is_needed:
        default = _needed(option, dest)
    if is_needed or ("default" in given and "default" not in settings and default is not None):
        settings["default"] = _default(frame, host, family, dest, default, option)
    elif "default" in given:
        settings.setdefault("default", None)
    family.options[host.add_argument(*flags, **settings)] = option


def _needed(option: _Option, dest: str) -> Opaque:
    reason = Reason(f"the program needs the argument `{option.spelling}`, and was not given it", option.place)
    kind = None if option.is_list else TYPES.get(option.convert or External("builtins.str"))
    if kind != "int":
        return unknown(reason, kind)
    number = Opaque(Role.PARAMETER, dest, option.place, reason)
    number.type, number.declared, number.may_be_none = kind, True, False
    return number


@builtin("argparse.ArgumentParser.set_defaults")
def _set_defaults(frame: Frame, parser: Value, /, **defaults: Value) -> None:
    host, family = host_of(parser)
    declared = {action.dest: family.options.get(action) for action in getattr(host, "_actions", ())}
    if UNKNOWN_KEYWORDS in defaults:
        lost = defaults.pop(UNKNOWN_KEYWORDS)
        reason = getattr(lost, "reason", None) or Reason("these defaults are not known", frame.place)
        defaults, family.is_open = {dest: unknown(reason) for dest in declared} | defaults, True
    for dest, value in defaults.items() if isinstance(host, Parser) else ():
        option = replace(declared.get(dest) or _Option(dest, frame.place), place=frame.place)
        host.set_defaults(**{dest: _default(frame, host, family, dest, value, option)})


@builtin("argparse.ArgumentParser.error", "argparse.ArgumentParser.exit")
def _exit(frame: Frame, parser: Value, /, *args: Value, **kwargs: Value) -> NoReturn:
    exceptions.throw(frame, exceptions.make(frame, "SystemExit"))
