"""The hints, signature and diagnostics of one view."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import get_args

from shape_engine.ide import comments
from shape_engine.ide.labels import Labeller, holds_tensor, tensor_of
from shape_engine.ide.naming import Namer
from shape_engine.ide.spans import span_of
from shape_engine.ide.wording import Wording, home_of
from shape_engine.infer.log import Sighting
from shape_engine.infer.views import View
from shape_engine.machine.findings import Finding
from shape_engine.places import Node, Place
from shape_engine.results import Diagnostic, Hint, HintKind, Label, Parameter, Signature, Span
from shape_engine.rules import Registry
from shape_engine.sources.module import Module
from shape_engine.syntax.nodes import remembered

HINT_KINDS: dict[str, HintKind] = {kind: kind for kind in get_args(HintKind)}


def _annotated_targets(tree: ast.Module) -> dict[Node, ast.expr]:
    return {node.target: node.annotation for node in ast.walk(tree) if isinstance(node, ast.AnnAssign)}


def hint_name(module: Module, node: Node, kind: str) -> str:
    return (
        node.arg if isinstance(node, ast.arg) else kind if kind in ("return", "layer") else module.source.segment(node)
    )


def in_order(hints: Iterable[Hint]) -> list[Hint]:
    """One hint for each place. A layer has none if two methods get different shapes from it."""
    found: dict[Span, Hint] = {}
    disputed = set()
    for hint in hints:
        if hint.kind == "layer" and found.get(hint.span, hint).label.text != hint.label.text:
            disputed.add(hint.span)
        found[hint.span] = hint
    return [found[span] for span in sorted(found.keys() - disputed)]


class Presentation:
    def __init__(
        self, view: View, registry: Registry, only: Collection[Node] | None = None, module: Module | None = None
    ) -> None:
        """With `only`, there are hints for those nodes alone, and they lie in `module`."""
        self.view = view
        self.labeller = Labeller(registry)
        self._brief = Labeller(registry, is_brief=True)
        if only is None:
            comments.name_axes(view)
        self.namer = Namer(view, registry.conventions)
        self.sites: dict[tuple[Node, str], list[Sighting]] = {}
        """The sightings of each target, parameter and returned value."""
        for sighting in (*view.log.sightings, *(output for _, output in view.log.outputs)):
            if sighting.kind != "expression" and (only is None or sighting.node in only):
                self.sites.setdefault((sighting.node, sighting.kind), []).append(sighting)
        self.labels: dict[object, Label] = {}
        self.hints = tuple(sorted(self._hints(module or view.module), key=lambda hint: hint.span))

    def label(self, sightings: list[Sighting], is_brief: bool = False) -> Label | None:
        reached = [sighting for sighting in sightings if sighting.is_reached] or sightings
        labeller = self._brief if is_brief else self.labeller
        return labeller.joint([(sighting.value, self.namer.lens(sighting.facts)) for sighting in reached])

    def _hints(self, module: Module) -> Iterator[Hint]:
        for (node, kind), sightings in self.sites.items():
            label = self.label(sightings) if any(holds_tensor(s.value) for s in sightings) else None
            if label is None or "[" not in label.text or (isinstance(node, ast.Name) and node.id == "_"):
                continue
            if kind != "layer":
                self.labels[node] = label
            label = self.label(sightings, is_brief=True) if " | " in label.text else label
            if label is None or (kind != "return" and self._is_declared(node, module)):
                continue
            name = hint_name(module, node, kind)
            yield Hint(
                span_of(Place(module, node)), HINT_KINDS[kind], name, label, all(map(self._is_unchanged, sightings))
            )

    def _is_declared(self, node: Node, module: Module) -> bool:
        """Whether a parameter or a target has an annotation that gives its shape."""
        declared = self.view.log.declared
        if isinstance(node, ast.arg):
            return node.annotation in declared
        return bool(declared) and remembered(module.source.tree, _annotated_targets).get(node) in declared

    def _is_unchanged(self, sighting: Sighting) -> bool:
        before, after = tensor_of(sighting.before), tensor_of(sighting.value)
        lens = self.namer.lens(sighting.facts)
        return before is not None and after is not None and lens.shape(before.shape) == lens.shape(after.shape)

    @cached_property
    def signature(self) -> Signature | None:
        node, module = self.view.unit.node, self.view.module
        if node is None:
            return None
        arguments = node.args.posonlyargs + node.args.args + node.args.kwonlyargs
        result, lens = self.view.result, self.namer.outer_lens(self.view.facts)
        parameters = tuple(
            Parameter(argument.arg, span_of(Place(module, argument)), label, self._is_declared(argument, module))
            for argument in arguments
            if argument in self.labels
            and (label := self.labeller.joint([(self.view.arguments.get(argument.arg), lens)]))
        )
        returns = self.labeller.joint([(result, lens)]) if holds_tensor(result) else None
        if not parameters and returns is None:
            return None
        return Signature(
            node.name, span_of(Place(module, node)), parameters, returns, node.returns in self.view.log.declared
        )

    def diagnostic(self, finding: Finding) -> Diagnostic | None:
        home = home_of(finding, self.view.module)
        if home is None:
            return None
        lens = self.namer.lens(finding.facts, in_hindsight=False)
        return Wording(finding, home, lens, self.labeller).diagnostic(self.view)

    @cached_property
    def remarks(self) -> list[Diagnostic]:
        """The diagnostics that are not about an operation."""
        view = self.view
        span = span_of(Place(view.module, view.unit.node)) if view.unit.node else Span(view.module.path, 1, 0, 1, 0)
        name = f"`{view.unit.node.name}`" if view.unit.node else "this file's top level"
        found = list(comments.stale(view, self.labels))
        for limit in sorted(view.log.limits):
            message = f"Some shapes in {name} are not known: the analysis reached its limit of {limit}"
            found.append(Diagnostic(span, "limit-reached", "information", message))
        if view.crash is not None:
            message = f"shapelens failed on {name}, so some of its hints are missing: {view.crash}"
            found.append(Diagnostic(span, "internal-error", "warning", message))
        for place, problem in view.log.malformed.items():
            if place.module is view.module:
                found.append(Diagnostic(span_of(place), "malformed-annotation", "warning", problem))
        return found
