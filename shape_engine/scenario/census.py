"""The layers of a model by name, and the parameters and buffers in each."""

from __future__ import annotations

from typing import NamedTuple, cast

from shape_engine.machine import budgets
from shape_engine.machine.state import Frame
from shape_engine.objects import classes
from shape_engine.places import Place, Reason
from shape_engine.scenario.tally import Tally, product_of, total
from shape_engine.values import ClassValue, DType, External, Instance, Many, Opaque, Tensor, Value, alternatives


class Holding(NamedTuple):
    """A parameter or a buffer. With no dtype and a lost count, it may also stand for those that are not known."""

    elements: Tally
    dtype: DType | None = None
    is_buffer: bool = False
    is_trainable: Value = None
    """Neither True nor False if that is not known."""


class Census:
    def __init__(self, frame: Frame, model: Instance) -> None:
        self._frame = frame
        self.names: dict[Instance, str] = {}
        self.holdings: dict[Instance, dict[object, Holding]] = {}
        """What is in each layer and in those inside it. A tensor that is held twice has one entry."""
        self._visit(model, "")

    def parameters(self, layer: Instance) -> Tally:
        return total(held.elements for held in self._of(layer).values() if not held.is_buffer)

    def trainable(self, layer: Instance) -> Tally:
        return total(trainable_part(held) for held in self._of(layer).values())

    def _of(self, layer: Instance) -> dict[object, Holding]:
        return self.holdings[layer] if layer in self.holdings else self._visit(layer, None)

    def _visit(self, layer: Instance, name: str | None) -> dict[object, Holding]:
        """A layer that is no part of the model has no name."""
        if layer in self.holdings:
            return self.holdings[layer]
        if name is not None:
            self.names[layer] = name
        found = self.holdings[layer] = {}
        if (reason := self._unknown_base(layer)) is not None:
            found[reason] = Holding(Tally(0, reason))
        for kind, key, value in self._members(layer):
            path = None if name is None else f"{name}.{key}" if name else key
            if kind == "module" and isinstance(value, Instance):
                found |= self._visit(value, path)
            elif kind in ("parameter", "buffer"):
                found[getattr(value, "leaf", None) or id(value)] = self._holding(value, kind == "buffer")
            elif self._may_hold_parameters(value, path):
                reason = _why_not_known(value, key, layer.place)
                found[reason] = Holding(Tally(0, reason))
        return found

    def _members(self, layer: Instance) -> tuple[tuple[str, str, Value], ...]:
        """The kind, name and value of each, as the library's rules list them."""
        lister = External(f"{self._frame.run.registry.conventions.module_base}._members")
        return cast("tuple[tuple[str, str, Value], ...]", self._frame.call(lister, (layer,), {}))

    def _holding(self, value: Value, is_buffer: bool) -> Holding:
        if not isinstance(value, Tensor):
            return Holding(Tally(0, _why_not_known(value, "a buffer", None)), None, is_buffer, False)
        is_trainable = not is_buffer and value.leaf is not None and value.leaf.cells.get("requires_grad")
        return Holding(product_of(value.shape, self._frame.run.facts), value.dtype, is_buffer, is_trainable)

    def _may_hold_parameters(self, value: Value, path: str | None) -> bool:
        """Also names each layer that the value may be."""
        if isinstance(value, Many):
            return True in [self._may_hold_parameters(item, path) for item in value.items]
        if isinstance(value, tuple):
            return self._may_hold_parameters(value[-1], path)
        found = False
        for option in alternatives(value):
            if isinstance(option, Instance) and classes.is_module_class(self._frame, option.cls):
                found |= any(not held.is_buffer for held in self._visit(option, path).values())
            else:
                found |= isinstance(option, Opaque) or (isinstance(option, Tensor) and option.leaf is not None)
        return found

    def _unknown_base(self, layer: Instance) -> Reason | None:
        """A layer of torch that has no rule, or a class that was not found, may make parameters of its own."""
        if not isinstance(layer.cls, ClassValue):
            return None
        registry, place = self._frame.run.registry, Place(layer.cls.scope.module, layer.cls.node)
        for base in classes.ancestry(self._frame, layer.cls):
            is_unlisted = isinstance(base, External) and base.name not in registry.classes
            if isinstance(base, Opaque) or (is_unlisted and registry.has_package(cast("External", base).name)):
                return Reason(f"a base class of `{layer.cls.node.name}` is not known", place)
        return None


def trainable_part(held: Holding) -> Tally:
    if isinstance(held.is_trainable, bool):
        return held.elements if held.is_trainable else Tally()
    return Tally(0, held.elements.lost or Reason("it is not known whether a parameter is frozen"))


def _why_not_known(value: Value, name: str, place: Place | None) -> Reason:
    if isinstance(value, Many):
        if isinstance(value.count, int):
            return Reason(f"a run of {value.count:,} layers is past the limit of {budgets.SEQUENCE_LENGTH:,}", place)
        return Reason("the number of layers in a container is not known", place)
    if isinstance(value, Opaque) and value.reason is not None:
        return Reason(f"`{name}` is not known: {value.reason.text}", value.reason.place or place)
    return Reason(f"what `{name}` holds depends on a test that could not be decided", place)
