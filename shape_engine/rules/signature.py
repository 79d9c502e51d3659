"""Binding a call's arguments to a rule's parameters."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence

from shape_engine.machine.catalog import Rule
from shape_engine.rules.conversion import Converter, converter, shape_of_arguments
from shape_engine.rules.signals import NoMatch
from shape_engine.symbolic import Facts, Shape, Variadic
from shape_engine.values import ABSENT, UNKNOWN_KEYWORDS, Many, Opaque, Value, is_exact, settle_items

_KIND = inspect.Parameter


class RuleSignature:
    def __init__(self, function: Callable[..., object]) -> None:
        parameters = list(inspect.signature(function, eval_str=True).parameters.values())[1:]
        named = [p for p in parameters if p.kind not in (_KIND.VAR_POSITIONAL, _KIND.VAR_KEYWORD)]
        self.positional = [p.name for p in named if p.kind is not _KIND.KEYWORD_ONLY]
        self.converters = {p.name: converter(p.annotation) for p in named}
        self.defaults = {p.name: p.default for p in named if p.default is not _KIND.empty}
        self.free_defaults = {p.name: p.default for p in named if p.name in self.defaults and p.annotation is Value}
        """Those of the parameters that take any value."""
        self.rest = next((p.annotation for p in parameters if p.kind is _KIND.VAR_POSITIONAL), None)
        self.keywords: Converter | None = next(
            (converter(p.annotation) for p in parameters if p.kind is _KIND.VAR_KEYWORD), None
        )
        self._in_order = [self.converters[name] for name in self.positional]
        self._defaults_in_order = [self.defaults.get(name) for name in self.positional]
        self._fewest = max([i + 1 for i, p in enumerate(named) if p.name not in self.defaults], default=0)
        """The fewest positional arguments that leave no parameter without a value."""
        self.returns = function.__annotations__.get("return")

    def bind(
        self, facts: Facts, args: Sequence[Value], kwargs: dict[str, Value]
    ) -> tuple[list[Value], dict[str, Value]]:
        count = len(self.positional)
        if not kwargs and self._fewest <= len(args) <= count and is_exact(args := tuple(args)):
            converted = [convert(facts, arg) for convert, arg in zip(self._in_order, args, strict=False)]
            return converted + self._defaults_in_order[len(args) :], {}
        args = settle_items(tuple(args), facts)
        if args and isinstance(rest := args[-1], Many) and isinstance(rest.items[0], Opaque) and self.rest is None:
            args, kwargs = args[:-1], {UNKNOWN_KEYWORDS: rest.items[0], **kwargs}
        if (len(args) > count and self.rest is None) or any(isinstance(a, (Many, Variadic)) for a in args[:count]):
            raise NoMatch
        given = dict(zip(self.positional, args, strict=False))
        extra: dict[str, Value] = {}
        for name, value in kwargs.items():
            if name in given:
                raise NoMatch
            if name in self.converters:
                given[name] = value
            elif name == UNKNOWN_KEYWORDS:
                continue
            elif self.keywords is None:
                raise NoMatch
            else:
                extra[name] = self.keywords(facts, value)
        hidden = kwargs.get(UNKNOWN_KEYWORDS)
        for name in self.converters:
            if name not in given:
                if isinstance(hidden, Opaque):
                    given[name] = hidden.keyword(name, self.defaults.get(name, ABSENT))
                elif name not in self.defaults:
                    raise NoMatch
        values = {name: self.converters[name](facts, value) for name, value in given.items()}
        positional = [values.pop(name) if name in values else self.defaults[name] for name in self.positional]
        return [*positional, *self._rest(facts, args[count:])], values | extra

    def rejects(self, kwargs: dict[str, Value]) -> bool:
        """Whether it has no parameter for one of these keywords."""
        return self.keywords is None and not kwargs.keys() <= {UNKNOWN_KEYWORDS, *self.converters}

    def _rest(self, facts: Facts, args: Sequence[Value]) -> Sequence[Value]:
        if not args:
            return ()
        if self.rest == Shape:
            return shape_of_arguments(facts, tuple(args))
        convert = converter(self.rest)
        if self.rest is not object and any(isinstance(arg, (Many, Variadic)) for arg in args):
            raise NoMatch
        return [convert(facts, arg) for arg in args]


@functools.cache
def signature_of(rule: Rule) -> RuleSignature:
    return RuleSignature(rule.function)
