"""The sizes that a program gives to one file, put into the hints and hovers of its view."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from shape_engine.ide import blindness, hovers
from shape_engine.ide.blending import blended, in_numbers, lens_on, numbers_of, seen_label
from shape_engine.ide.labels import Labeller, holds_tensor
from shape_engine.ide.origins import values_of
from shape_engine.ide.presentation import HINT_KINDS, hint_name
from shape_engine.ide.spans import span_of
from shape_engine.places import Node, Place
from shape_engine.results import Diagnostic, Hint, Hover, Label, Part, Remark, Report, Span
from shape_engine.scenario.bindings import Sight, Site, Watcher
from shape_engine.sources.module import Definition, Module, statements
from shape_engine.sources.queries import last_line
from shape_engine.syntax.nodes import remembered
from shape_engine.values import Tensor

_WORD = re.compile(r"[^\W\d]\w*")
MAX_CALLS = 3


class Manner(NamedTuple):
    """How far a program speaks for a file."""

    source: str
    """What to call the program."""
    at_top: bool
    """Its sizes are shown outside functions, and in those that call a model."""
    everywhere: bool
    trains: bool
    """It is the file's own, and more than a demonstration of one call."""
    keeps_names: bool
    stop: int | None
    """The line at which it was cut short, so that later calls may have other sizes."""


class RealSizes:
    def __init__(self, watcher: Watcher, module: Module, labeller: Labeller, manner: Manner) -> None:
        self._module = module
        self._labeller = labeller
        self._manner = manner
        self._drivers = watcher.drivers
        self._sites = [site for site in watcher.sites.get(module, {}).values() if not site.is_crowded]
        self._words: dict[Node | None, frozenset[str]] = {}
        self._labels: dict[Site, Label | None] = {}

    def added_to(self, report: Report) -> Report:
        hints = tuple(self.hints(report.hints))
        hinted = {hint.span for hint in hints}
        bound = (site for site in self._sites if site.kind == "binding" and getattr(site.node, "id", "") != "_")
        data = (site for site in bound if any(blindness.is_data(sight.value) for sight in site.sights.values()))
        unhinted = sum(self._span(site.node) not in hinted for site in data)
        diagnostics = tuple(each for each in report.diagnostics if not self._is_refuted(each))
        return replace(report, hints=hints, diagnostics=diagnostics, unhinted=unhinted, blind=self.blind)

    def _is_refuted(self, doubt: Diagnostic) -> bool:
        """Whether the view fears for sizes that the training never gives: the defaults, or a batch of several."""
        if not self._manner.trains or doubt.code not in ("default-size-mismatch", "tied-axes"):
            return False
        near = (site for site in self._sites if site.kind == "expression" and site.node.lineno == doubt.span.line)
        site = next((site for site in near if self._span(site.node) == doubt.span), None)
        if site is None or (real := self._real(site)) is None or not real.complete:
            return False
        return doubt.code != "tied-axes" or all(sight.lead == 1 for sight in site.sights.values())

    @cached_property
    def blind(self) -> Remark | None:
        first = blindness.first_loss(self._sites) if self._manner.at_top else None
        return first and blindness.described(*first, f"in {self._manner.source}")

    def _with_loss(self, viewed: Hover | None, site: Site) -> Hover | None:
        """Say which call lost a value. What the view knows for every caller still holds."""
        reason = blindness.why_lost(site)
        first = blindness.first_loss(self._sites, reason) if reason and self._manner.at_top else None
        if first is None:
            return viewed
        span = self._span(site.node)
        found = viewed or Hover(span, hovers.name_of(self._module, site.node), Label((Part("?"),)))
        return replace(found, unknown=blindness.described(*first, f"in {self._manner.source}"))

    def hints(self, viewed: Iterable[Hint], first: int = 1, last: int | None = None) -> list[Hint]:
        found = {hint.span: hint for hint in viewed}
        for site in self._sites:
            node = site.node
            if site.kind == "expression" or last_line(node) < first or (last is not None and node.lineno > last):
                continue
            if not self._is_shown(node) or getattr(node, "id", "") == "_" or (real := self._real(site)) is None:
                continue
            span = self._span(node)
            old = found.get(span)
            label = blended(old.label if old else None, real, self._names_at(node))
            if old is not None:
                found[span] = replace(
                    old, label=label, general=None if label.text == old.label.text else old.label.text
                )
            elif "[" in label.text and " | " not in label.text and (label.complete or site.kind != "layer"):
                name, unchanged = hint_name(self._module, node, site.kind), all(map(_is_same, site.sights.values()))
                found[span] = Hint(span, HINT_KINDS[site.kind], name, label, unchanged, general="")
        return sorted(found.values(), key=lambda hint: hint.span)

    def hover(self, viewed: Hover | None, line: int, column: int) -> Hover | None:
        site = self._site_at(line, column, viewed)
        return viewed if site is None else self._with_loss(self._with_sizes(viewed, site), site)

    def _with_sizes(self, viewed: Hover | None, site: Site) -> Hover | None:
        real = self._real(site)
        if real is None:
            return viewed
        span, sights = self._span(site.node), list(site.sights.values())
        name = hovers.name_of(self._module, site.node)
        found = viewed if viewed and viewed.span == span else Hover(span, name, Label((Part("?"),)))
        if self._is_shown(site.node):
            found = _relabelled(found, blended(found.label, real, self._names_at(site.node)), sights)
            if "?" in found.label.text:
                reasons = (hovers.why_unknown(sight.value, lens_on(sight.facts)) for sight in sights)
                found = replace(found, unknown=next(filter(None, reasons), found.unknown))
        values = values_of(dim for sight in sights for dim in hovers.dims_in(sight.value, 0))
        found = replace(found, sizes=_with_values(found.sizes, values))
        numbers = numbers_of(sights)
        if not numbers or (len(numbers) == 1 and found.label.text.endswith(numbers[0])):
            return found
        more = f" and {len(numbers) - MAX_CALLS} more" * (len(numbers) > MAX_CALLS)
        note = f"{', '.join(f'`{shape}`' for shape in numbers[:MAX_CALLS])}{more} in {self._manner.source}"
        return replace(found, notes=(note, *found.notes))

    def _site_at(self, line: int, column: int, viewed: Hover | None) -> Site | None:
        """The smallest one. On the name of a function or a method, the call's result is what is wanted."""
        near = (
            s for s in self._sites if s.kind not in ("return", "layer") and s.node.lineno <= line <= last_line(s.node)
        )
        around = [(span, site) for site in near if hovers.contains(span := self._span(site.node), line, column)]
        around.sort(key=lambda p: (p[0].end_line, p[0].end_column, -p[0].line, -p[0].column, p[1].kind == "expression"))
        if not around:
            return None
        inner = around[0][1]
        call = next((site for _, site in around if getattr(site.node, "func", None) is inner.node), None)
        return call if call is not None and (viewed is None or viewed.span != around[0][0]) else inner

    def _real(self, site: Site) -> Label | None:
        if site not in self._labels:
            sights = list(site.sights.values())
            sights = sights if self._manner.keeps_names else list(map(in_numbers, sights))
            has_tensor = any(holds_tensor(sight.value) for sight in sights)
            self._labels[site] = seen_label(self._labeller, sights) if has_tensor else None
        return self._labels[site]

    def _span(self, node: Node) -> Span:
        return span_of(Place(self._module, node))

    @cached_property
    def _definitions(self) -> list[Definition]:
        return remembered(self._module.source.tree, _outermost_definitions)

    def _around(self, node: Node) -> Definition | None:
        return next((each for each in self._definitions if each.lineno <= node.lineno <= last_line(each)), None)

    def _is_shown(self, node: Node) -> bool:
        if self._manner.everywhere or not self._manner.at_top:
            return self._manner.everywhere
        around = self._around(node)
        if self._manner.stop is not None:
            return around is None and node.lineno < self._manner.stop
        return around is None or around in self._drivers

    def _names_at(self, node: Node) -> frozenset[str]:
        """The words of the class or the function around a node. A size that has another name got it from us."""
        around = self._around(node)
        if self._manner.keeps_names and around not in self._words:
            lines = self._module.source.lines
            own = lines[around.lineno - 1 : last_line(around)] if around else lines
            self._words[around] = frozenset(_WORD.findall("\n".join(own)))
        return self._words.get(around, frozenset())


def _outermost_definitions(tree: ast.Module) -> list[Definition]:
    return [node for node in statements(tree.body) if isinstance(node, Definition)]


def _is_same(sight: Sight) -> bool:
    before, after = sight.before, sight.value
    return isinstance(before, Tensor) and isinstance(after, Tensor) and before.shape == after.shape


def _with_values(viewed: Sequence[Remark], values: Sequence[Remark]) -> tuple[Remark, ...]:
    """What the run knows of a name takes the place of what the view said of it."""
    told = {each.message.partition(" ")[0] for each in values}
    others = (each for each in viewed if each.message.partition(" ")[0] not in told)
    return tuple(dict.fromkeys((*values, *others)))[: hovers.MAX_LINES]


def _relabelled(hover: Hover, label: Label, sights: Sequence[Sight]) -> Hover:
    """What the view said of the sizes that are gone goes too."""
    if label == hover.label:
        return hover
    words = set(_WORD.findall(label.text))
    sizes = tuple(each for each in hover.sizes if (word := _WORD.search(each.message)) and word[0] in words)
    notes = tuple(note for note in hover.notes if not (label.complete and note.startswith(hovers.ASSUMES)))
    return replace(hover, label=label, sizes=sizes, notes=notes, unknown=None if label.complete else hover.unknown)
