"""Namespaces, and the options of a command line."""

from __future__ import annotations

from shape_engine.machine.state import Frame
from shape_engine.objects.natives import builtin
from shape_engine.symbolic import Role
from shape_engine.values import ABSENT, Bound, External, Instance, ListValue, Opaque, OpaqueType, Value

_NAMESPACE = External("types.SimpleNamespace")


_TYPE_NAMES: dict[str, OpaqueType] = {"builtins.int": "int", "builtins.float": "float", "builtins.str": "str"}


@builtin("types.SimpleNamespace", "argparse.Namespace")
def _namespace(frame: Frame, /, **fields: Value) -> Value:
    namespace = Instance(_NAMESPACE, frame.place)
    namespace.cells.update(fields.items())
    return namespace


@builtin("argparse.ArgumentParser")
def _parser(frame: Frame, /, *args: Value, **kwargs: Value) -> Value:
    options = Opaque(Role.PARAMETER, "args", frame.place)
    options.type, options.may_be_none = "object", False
    add = Bound(External("shapelens.add_argument"), (options,))
    parser = Instance(_NAMESPACE, frame.place)
    itself = Bound(External("shapelens.first"), (parser,))
    parser.cells.update(add_argument=add, add_argument_group=itself, add_mutually_exclusive_group=itself)
    parser.cells["parse_args"] = Bound(External("shapelens.first"), (options,))
    parser.cells["parse_known_args"] = Bound(External("shapelens.first"), ((options, frame.unknown("not known")),))
    return parser


@builtin("shapelens.first")
def _first(frame: Frame, value: Value, /, *args: Value, **kwargs: Value) -> Value:
    return value


@builtin("shapelens.add_argument")
def _add_argument(frame: Frame, options: Opaque, /, *flags: Value, **settings: Value) -> None:
    spellings = [flag for flag in flags if isinstance(flag, str)]
    longest = next((flag for flag in spellings if flag.startswith("--")), spellings[0] if spellings else "")
    name = settings.get("dest", longest.lstrip("-").replace("-", "_"))
    if not isinstance(name, str) or not name:
        return
    option = options.child(name, name, f"args.{name}")
    option.place = frame.place
    default = {"store_true": False, "store_false": True}.get(
        str(settings.get("action")), settings.get("default", ABSENT)
    )
    if isinstance(default, ListValue):
        default = default.items
    if isinstance(default, (int, float, str, tuple)):
        option.set_default(default)
    elif "nargs" not in settings and isinstance(kind := settings.get("type"), External):
        option.type = _TYPE_NAMES.get(kind.name)
