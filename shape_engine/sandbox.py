"""Calling rules directly, with no source, to test them."""

from __future__ import annotations

import ast
from typing import NamedTuple

from shape_engine import syntax
from shape_engine.cancel import CancelToken
from shape_engine.codes import SEVERITIES
from shape_engine.evaluate import calls
from shape_engine.evaluate.python import PYTHON
from shape_engine.guesses import EVERY_GUESS
from shape_engine.infer.log import Log
from shape_engine.infer.policy import ViewPolicy
from shape_engine.infer.seeds import Seeds
from shape_engine.machine.state import Frame, Run
from shape_engine.objects import attributes, natives
from shape_engine.rules import Registry
from shape_engine.sources.files import Files
from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module
from shape_engine.symbolic import Expr, Facts, Role, Symbol
from shape_engine.values import DictValue, ListValue, Record, Value

_FILES = Files()
_MODULE = Module("sandbox", syntax.parse("call()"))


class Outcome(NamedTuple):
    value: Value
    errors: list[tuple[str, str]]
    warnings: list[tuple[str, str]]


class Sandbox:
    """One program: what a call teaches about a symbol holds in the calls after it."""

    def __init__(self, registry: Registry) -> None:
        log, loader = Log(), Loader(_FILES, _MODULE, (), ())
        self._run = Run(PYTHON, ViewPolicy(log, Seeds({})), log, registry, loader, _MODULE, CancelToken())
        self._run.strict, self._run.facts.ledger.trusted = True, EVERY_GUESS
        statement = _MODULE.source.tree.body[0]
        assert isinstance(statement, ast.Expr)
        self._frame = Frame(self._run, self._run.scope_of(_MODULE), statement.value)

    @property
    def facts(self) -> Facts:
        return self._run.facts

    def symbol(self, name: str) -> Expr:
        """A new size, as an axis of an input is."""
        return Symbol(name, Role.AXIS).expr

    def attribute(self, value: Value, name: str) -> Value:
        return _exported(attributes.get(self._frame, _imported(value), name))

    def call(self, function: Value, /, *args: Value, **kwargs: Value) -> Outcome:
        """Call a value, or an operator by its dotted name. An exception in a rule is not caught."""
        run = self._run
        run.steps, run.observer.findings = 0, []
        callee = natives.external(run, function) if isinstance(function, str) else function
        given = {name: _imported(value) for name, value in kwargs.items()}
        value = calls.call(self._frame, callee, [_imported(argument) for argument in args], given)
        said = [
            (f.message.code, f"{f.message.template} {f.message.values} {f.message.clash}")
            for f in run.observer.findings
        ]
        errors = [message for message in said if SEVERITIES.get(message[0], "error") == "error"]
        return Outcome(_exported(value), errors, [message for message in said if message not in errors])


def _imported(value: Value) -> Value:
    if isinstance(value, list):
        return ListValue(map(_imported, value))
    if isinstance(value, dict):
        return DictValue({key: _imported(item) for key, item in value.items()})
    return tuple(map(_imported, value)) if type(value) is tuple else value


def _exported(value: Value) -> Value:
    if isinstance(value, ListValue):
        return list(map(_exported, value.items))
    if isinstance(value, DictValue):
        return {key: _exported(item) for key, item in value.entries()}
    if isinstance(value, Record):
        return value.with_items(tuple(map(_exported, value)))
    return tuple(map(_exported, value)) if type(value) is tuple else value
