"""Binding a call's arguments to a function's parameters."""

from __future__ import annotations

from shape_engine.machine.state import Arguments, Frame, Keywords
from shape_engine.objects import arguments, dicts
from shape_engine.sources.queries import named_parameters
from shape_engine.symbolic import Variadic
from shape_engine.values import ABSENT, UNKNOWN_KEYWORDS, DictValue, Function, Many, Opaque, Value, settle_items


def bind(frame: Frame, function: Function, args: Arguments, kwargs: Keywords) -> dict[str, Value] | None:
    """The value of each parameter, or None if Python would refuse the call."""
    signature = function.node.args
    positional = signature.posonlyargs + signature.args
    items = settle_items(tuple(args), frame.run.facts)
    hidden = kwargs.get(UNKNOWN_KEYWORDS)
    exact = next((i for i, item in enumerate(items) if isinstance(item, (Many, Variadic))), len(items))
    count = min(exact, len(positional))
    values: dict[str, Value] = {parameter.arg: item for parameter, item in zip(positional[:count], items, strict=False)}
    spilled = items[exact] if exact < min(len(items), len(positional)) else None
    if exact > len(positional) and signature.vararg is None:
        return None
    extra = DictValue()
    named = [parameter.arg for parameter in named_parameters(function.node)]
    for name, value in kwargs.items():
        if name in named and name not in values:
            values[name] = value
        elif name != UNKNOWN_KEYWORDS:
            if signature.kwarg is None or name in named:
                return None
            extra.cells[name] = value
    if len(values) < len(named):
        missing = [name for name in named if name not in values]
        defaults = arguments.defaults(frame, function, missing)
        for name in missing:
            default = defaults.get(name, ABSENT)
            if spilled is not None:
                values[name] = _from_spilled(frame, spilled, name, default)
            elif isinstance(hidden, Opaque):
                values[name] = arguments.from_unknown_keywords(frame, hidden, name, default)
            elif default is ABSENT:
                return None
            else:
                values[name] = default
    if signature.vararg is not None:
        values[signature.vararg.arg] = items[count:]
    if signature.kwarg is not None:
        values[signature.kwarg.arg] = dicts.opened(extra, hidden) if isinstance(hidden, Opaque) else extra
    return values


def _from_spilled(frame: Frame, spilled: Value, name: str, default: Value) -> Value:
    """A parameter that a `*args` of unknown length may fill."""
    item = spilled.items[0] if isinstance(spilled, Many) else None
    if isinstance(item, Opaque) and frame.run.constructing:
        return arguments.from_unknown_keywords(frame, item, name, default)
    return frame.unknown("the number of arguments is not known")
