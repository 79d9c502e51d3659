"""tyro, on top of argparse. The evaluator runs this text; nothing imports it."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction

from _shapelens import declarations, is_known, option, unknown


class MISSING:
    pass


def _is_record(value):
    return is_known(value) and isinstance(value, type) and declarations(value) is not None


def _declare(parser, target, base, prefix):
    """Gives what to make the target's arguments from. `base` is an instance that holds the defaults."""
    plan = []
    for field in declarations(target):
        key, is_given = prefix + field.name, base is not None or field.has_default
        default = getattr(base, field.name) if base is not None else field.default
        is_given = is_given and not (is_known(default) and default is MISSING)
        cls = type(default) if is_given and is_known(default) else field.kind
        if _is_record(cls) and field.container is None:
            plan.append((field, key, cls, _declare(parser, cls, default if is_given else None, key + ".")))
            continue
        settings = {"dest": key, "_declared_at": field.site}
        settings.update({"default": default} if is_given else {"required": True})
        kind = cls if field.kind is None and is_given and isinstance(default, (int, float, str)) else field.kind
        if kind is bool and is_given and isinstance(default, bool):
            settings["action"] = BooleanOptionalAction
        else:
            settings.update(type=_reader(kind, default), choices=field.choices)
            settings.update({} if field.container is None else {"nargs": "*"})
        parser.add_argument("--" + key.replace("_", "-"), **settings)
        plan.append((field, key, None, None))
    return plan


def _reader(kind, default):
    if kind is bool:
        return lambda text: text == "True"
    if kind is int or kind is float or (is_known(default) and isinstance(default, str)):
        return None if isinstance(default, str) else kind
    return lambda text: None if text == "None" else kind(text) if kind else unknown("this argument is not understood")


def _made(target, plan, found):
    values = {}
    for field, key, cls, inner in plan:
        value = getattr(found, key) if cls is None else _made(cls, inner, found)
        is_tuple = field.container == "tuple" and is_known(value) and isinstance(value, list)
        values[field.name] = option(tuple(value) if is_tuple else value, key, field.site)
    return target(**values)


def cli(f, *, args=None, default=None, return_unknown_args=False, **settings):
    if declarations(f) is None:
        return unknown("this command line is not understood")
    parser = ArgumentParser(allow_abbrev=False)
    plan = _declare(parser, f, default, "")
    words = [_dashed(word) for word in (sys.argv[1:] if args is None else args)]
    found, others = parser.parse_known_args(words) if return_unknown_args else (parser.parse_args(words), None)
    result = _made(f, plan, found)
    return (result, others) if return_unknown_args else result


def _dashed(word):
    flag, sign, value = word.partition("=")
    if not flag.startswith("--"):
        return word
    group, dot, last = flag[2:].replace("_", "-").rpartition(".")
    return (f"--no-{group}.{last[3:]}" if dot and last.startswith("no-") else f"--{group}{dot}{last}") + sign + value
