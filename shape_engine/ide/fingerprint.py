"""All that a function's callers and callees can notice of it, in a form that two runs can compare."""

from __future__ import annotations

from shape_engine.infer.views import View
from shape_engine.symbolic import Expr, Flag, Symbol, Variadic
from shape_engine.symbolic.conditions import All, NonNegative, Not, Zero
from shape_engine.symbolic.terms import Compound
from shape_engine.values import (
    Bound,
    Choice,
    ClassValue,
    Function,
    Instance,
    Many,
    ModuleValue,
    Opaque,
    Ratio,
    Scope,
    Store,
    Super,
    Tensor,
)


def summary(view: View) -> list[object]:
    """The result, the writes, the calls made and what was learned. Symbols are numbered in order of appearance."""
    writer = _Writer(view)
    receiver = view.receiver if view.unit.is_constructor else None
    effects = [(key, value) for (store, key), value in view.effects.items() if not isinstance(store, Scope)]
    arguments = [value for value in view.arguments.values() if value is not view.receiver]
    writer.write((view.result, receiver, effects, arguments, view.log.requirements))
    return [*writer.output, view.observed, view.crash, bool(view.log.findings) or view.has_echoes, view.guesses]


class _Writer:
    def __init__(self, view: View) -> None:
        self._view = view
        self._numbers: dict[int, int] = {}
        self._kept: list[object] = []
        self.output: list[object] = []

    def write(self, value: object) -> None:
        if isinstance(value, Expr):
            value = self._view.facts.resolve(value)
        if isinstance(value, tuple | list):
            self.output.append(len(value))
            for item in value:
                self.write(item)
        elif isinstance(value, Symbol | Variadic | Flag | Store) and id(value) in self._numbers:
            self.output.append(("again", self._numbers[id(value)]))
        elif (parts := self._parts(value)) is None:
            self.output.append(value)
        else:
            self._numbers[id(value)] = len(self._kept)
            self._kept.append(value)
            self.output.append(type(value))
            self.write(parts)

    def _parts(self, value: object) -> object:
        match value:
            case None | str() | int():
                return None
            case Expr():
                return value.terms, value.const
            case Symbol():
                return value.name, value.role, value.default, value.cases, value.varying, value.may_be_one
            case Tensor():
                return self._view.facts.shape(value.shape), value.dtype, value.device, value.kind, repr(value.layout)
            case Opaque():
                is_lost = value.name is None
                return value.path, value.type, value.default, value.tensor, is_lost or list(value.cells.items())
            case Function() | ClassValue():
                module = value.scope.module
                is_inner = isinstance(value, Function) and value.owner is None and value.scope.parent is not None
                if is_inner and module is self._view.module and value.scope.cells:
                    return module.source.segment(value.node), list(value.scope.cells.items())
                return module.path, getattr(value.node, "name", "")
            case Instance():
                return value.cls, list(value.cells.items())
            case Store():
                return list(value.cells.items())
            case Compound():
                return value.op, value.left, value.right
            case Variadic():
                return value.name, value.input, value.cases
            case Choice():
                return value.test, value.if_true, value.if_false
            case Many():
                return value.items, value.count, value.guard
            case Bound():
                return value.function, value.args, list((value.kwargs or {}).items())
            case Zero(inner) | NonNegative(inner) | Not(inner) | All(inner):
                return (inner,)
            case Ratio(top, bottom):
                return top, bottom
            case slice():
                return value.start, value.stop, value.step
            case ModuleValue(module):
                return (module.path,)
            case Flag() | Super():
                return ()
        return None
