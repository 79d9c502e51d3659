"""One call, which the library and the rules can both be given."""

import inspect
import pkgutil
from dataclasses import dataclass, field, replace
from functools import cache

import torch

from tests.proof.values import describe


@cache
def resolve(name: str):
    """The real object of a dotted name, or None."""
    try:
        return pkgutil.resolve_name(name)
    except (AttributeError, ImportError):
        return None


@cache
def parameter_names(name: str) -> list[set[str]]:
    """For each position, what the parameter is called in any of the function's overloads."""
    try:
        parameters = inspect.signature(resolve(name)).parameters.values()
        overloads = [[p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]]
    except (TypeError, ValueError):
        *_, space, last = name.split(".")
        packet = getattr(torch.ops.aten, f"{space}_{last}" if space in ("linalg", "fft", "special") else last, None)
        schemas = [getattr(packet, overload)._schema for overload in packet.overloads()] if packet else []
        overloads = [[a.name for a in schema.arguments if not a.kwarg_only] for schema in schemas]
    longest = max(map(len, overloads), default=0)
    return [{names[i] for names in overloads if i < len(names)} for i in range(longest)]


@dataclass(frozen=True)
class Call:
    """A function or method by its dotted name. For anything else, such as a module, override `real` and `model`."""

    name: str
    args: tuple
    kwargs: dict = field(default_factory=dict)
    data_dependent: bool = False
    """Whether a size of the result depends on the values in a tensor."""

    @property
    def arguments(self) -> tuple[tuple, dict]:
        return self.args, self.kwargs

    def with_arguments(self, arguments: tuple[tuple, dict]) -> "Call":
        return replace(self, args=arguments[0], kwargs=arguments[1])

    def real(self):
        """The library's result."""
        function = resolve(self.name)
        if inspect.isdatadescriptor(function):
            return function.__get__(*self.args)
        return function(*self.args, **self.kwargs)

    def model(self, sandbox, translate):
        """The sandbox's `Outcome`. `translate` turns a real value into the engine's."""
        args, kwargs = translate(self.arguments)
        return sandbox.call(self.name, *args, **kwargs)

    def names_at(self, key: int | str) -> set[str]:
        """What the parameter at a position, or with a keyword, may be called."""
        if isinstance(key, str):
            return {key}
        names = parameter_names(self.name)
        return names[key] if key < len(names) else set()

    def __str__(self) -> str:
        return f"{self.name}({', '.join(filter(None, [*map(describe, self.args), describe(self.kwargs)]))})"
