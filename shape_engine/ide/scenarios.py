"""From the trace of a scenario to plain results."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace

from shape_engine.codes import SEVERITIES
from shape_engine.guesses import Guess
from shape_engine.ide.presentation import Presentation
from shape_engine.ide.spans import span_of
from shape_engine.ide.spelling import Unnamed, spell
from shape_engine.ide.wording import home_of
from shape_engine.infer.log import Log
from shape_engine.infer.units import SCRIPT, Unit
from shape_engine.infer.views import View
from shape_engine.machine.findings import Finding
from shape_engine.places import Place, Reason
from shape_engine.results import Axes, Count, Diagnostic, Edge, Layer, ModelCall, Operation, Part, Remark, Span, Summary
from shape_engine.rules import Registry
from shape_engine.scenario.census import trainable_part
from shape_engine.scenario.flow import bytes_of
from shape_engine.scenario.program import Trace
from shape_engine.scenario.recorder import Recording
from shape_engine.scenario.steps import INPUT, Step
from shape_engine.scenario.tally import Tally, total
from shape_engine.sources.module import Module
from shape_engine.symbolic import Dim, Expr, Facts, Role, Variadic, exactly, lone_symbol
from shape_engine.values import ClassValue, DType, Instance, Tensor


def summary_of(trace: Trace, registry: Registry) -> Summary:
    path = trace.module.path
    errors = [Remark(e.message, Span(path, e.line, e.column, e.line, e.column)) for e in trace.module.source.errors]
    return Summary(
        tuple(_Wording(recording, trace.floats).call() for recording in _models(trace.recorder.recordings)),
        diagnostics_of(trace, trace.module, registry),
        tuple(map(_remark, trace.gaps)),
        tuple(errors),
        trace.refusal,
        frozenset(trace.dependencies),
        trace.is_repeatable,
    )


def _models(recordings: list[Recording]) -> list[Recording]:
    """A loss or a transform has no parameters, and is no model if there is another."""
    return [each for each in recordings if each.census.parameters(each.model) != Tally()] or recordings


def diagnostics_of(trace: Trace, module: Module, registry: Registry) -> tuple[Diagnostic, ...]:
    """The first of each kind at each place of one file."""
    found: dict[object, Diagnostic] = {}
    for each in _diagnostics(trace, module, registry):
        fails = each.severity == "error" or each.code == "default-size-mismatch"
        found.setdefault((each.span, fails or each.code), each)
    return tuple(found.values())


def _diagnostics(trace: Trace, module: Module, registry: Registry) -> Iterator[Diagnostic]:
    recorder = trace.recorder
    shown = Presentation(View(Unit(SCRIPT), module, Log(), Facts()), registry) if recorder.findings else None
    names = {layer: name for each in recorder.recordings for layer, name in each.census.names.items()}
    for finding in recorder.findings:
        # What merely looks odd in a library is its own business.
        is_told = SEVERITIES.get(finding.message.code, "error") == "error" or home_of(finding, module) == 0
        if shown and is_told and (diagnostic := shown.diagnostic(_judged(finding))):
            layer = recorder.layer_of.get(finding)
            name = layer and names.get(layer)
            yield replace(diagnostic, message=f"{diagnostic.message}\n  in the layer {name}") if name else diagnostic


def _judged(finding: Finding) -> Finding:
    """A comment proves nothing."""
    message = finding.message
    if not (message.is_error and finding.basis & Guess.COMMENTED.bit):
        return finding
    template = f"{message.template}, assuming that {Guess.COMMENTED.words}"
    return replace(finding, message=replace(message, code="default-size-mismatch", template=template))


def _remark(reason: Reason) -> Remark:
    return Remark(reason.text, reason.place and span_of(reason.place))


def _name(size: Expr) -> Part | None:
    symbol = lone_symbol(size)
    return Part(symbol.name) if symbol is not None and symbol.role is Role.AXIS and symbol.name else None


def _size(dim: Dim) -> int | str:
    if isinstance(dim, Variadic):
        return "..."
    dim = exactly(dim)
    try:
        return int(dim) if isinstance(dim, int) else "".join(part.text for part in spell(dim, _name))
    except (Unnamed, ArithmeticError):
        return "?"


def _class_name(layer: Instance) -> str:
    return layer.cls.node.name if isinstance(layer.cls, ClassValue) else layer.cls.name.rpartition(".")[2]


class _Wording:
    def __init__(self, recording: Recording, floats: DType | None) -> None:
        self._recording = recording
        self._floats = floats
        self._numbers = itertools.count()
        self._ids: dict[Step, int] = {}
        """The node of the diagram that shows each operation."""
        self._operations: list[Operation] = []
        self._parameters: dict[Instance, tuple[Count, Count]] = {}

    def call(self) -> ModelCall:
        recording, root = self._recording, self._recording.root
        for entry in recording.entries:
            self._add(entry, INPUT, None)
        model = self._layer(root, recording.model)[0]
        self._add(root, "output", None)
        edges = (
            Edge(self._ids[source], target, self._axes(tensor))
            for step, target in self._ids.items()
            for source, tensor in step.sources
            if self._ids.get(source, target) != target
        )
        held = recording.census.holdings[recording.model].values()
        weights = total(self._bytes(each.elements, each.dtype) for each in held)
        gradients = total(self._bytes(trainable_part(each), each.dtype) for each in held)
        memory = self._count(weights), self._count(gradients), self._count(total((gradients, gradients)))
        graph = tuple(self._operations), tuple(dict.fromkeys(edges))
        return ModelCall(model, span_of(root.place), recording.method, *memory, *graph)

    def _bytes(self, elements: Tally, dtype: DType | None) -> Tally:
        return elements._replace(known=elements.known * bytes_of(dtype, self._floats))

    def _add(self, step: Step, name: str, layer: int | None) -> None:
        self._ids[step] = next(self._numbers)
        self._operations.append(Operation(self._ids[step], name, layer, span_of(step.place)))

    def _layer(self, step: Step, layer: Instance) -> tuple[Layer, Tally, Tally]:
        """Also its certain FLOPs and activations. A layer that calls no other is one node of the diagram."""
        census, kind, number = self._recording.census, _class_name(layer), next(self._numbers)
        is_leaf = all(isinstance(inner.what, str) for inner in step.steps)
        layers, flops, activations = [], [], []
        for inner in step.steps:
            counts = inner.flops, inner.activations
            if isinstance(inner.what, Instance):
                shown, *_ = found = self._layer(inner, inner.what)
                layers.append(shown)
                counts = found[1:]
            elif inner.sources and is_leaf:
                self._ids[inner] = number
            elif inner.sources:
                self._add(inner, inner.what.rpartition(".")[2].strip("_"), number)
            flops.append(counts[0])
            activations.append(counts[1])
        sums = total([*flops, step.flops]), total([*activations, step.activations])
        if layer not in self._parameters:
            self._parameters[layer] = self._count(census.parameters(layer)), self._count(census.trainable(layer))
        shown = Layer(
            number,
            census.names.get(layer, f"<{kind}>"),
            kind,
            span_of(layer.place or step.place),
            tuple(map(self._axes, step.inputs)),
            tuple(None if tensor is None else self._axes(tensor) for tensor in step.outputs),
            *self._parameters[layer],
            self._count(sums[0] if step.all_flops is None or step.flops.lost else Tally(step.all_flops)),
            self._count(sums[1]),
            tuple(layers),
            span_of(Place(layer.cls.scope.module, layer.cls.node)) if isinstance(layer.cls, ClassValue) else None,
        )
        return shown, *sums

    def _axes(self, tensor: Tensor) -> Axes:
        return tuple(map(_size, self._recording.facts.shape(tensor.shape)))

    def _count(self, tally: Tally) -> Count:
        known = _size(self._recording.facts.resolve(tally.known))
        if known == "?":
            return Count(0, Remark("the formula is too long"))
        return Count(known, None if tally.lost is None else _remark(tally.lost))
