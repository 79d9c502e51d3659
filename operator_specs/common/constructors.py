"""Constructors that only keep their arguments."""

import inspect
from collections.abc import Callable

from shape_engine.rules import Context, Instance, Value

REQUIRED = inspect.Parameter.empty
_Parameter = inspect.Parameter


def keeping(defaults: dict[str, Value]) -> Callable[..., None]:
    """A rule for `__init__` that stores its first parameters, which `defaults` lists in order, and ignores the rest."""

    def construct(ctx: Context, self: Instance, /, *values: Value, **options: Value) -> None:
        ctx.set(self, **dict(zip(defaults, values, strict=False)))

    kind = _Parameter.POSITIONAL_OR_KEYWORD
    parameters = [_Parameter("ctx", kind), _Parameter("self", kind, annotation=Instance)]
    parameters += [_Parameter(name, kind, default=default) for name, default in defaults.items()]
    parameters += [_Parameter("rest", _Parameter.VAR_POSITIONAL, annotation=Value)]
    parameters += [_Parameter("options", _Parameter.VAR_KEYWORD, annotation=Value)]
    construct.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return construct
