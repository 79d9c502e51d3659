"""Naming a line by what it says and where it belongs, so that results can follow it from one text to the next."""

from __future__ import annotations

import ast
import re
from bisect import bisect_left
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from shape_engine.infer.units import Outline
from shape_engine.results import Diagnostic, Hint, Label, Part, Remark, Signature, Span
from shape_engine.sources.queries import last_line

_LINE_IN_WORDS = re.compile(r"\bline (\d+)")


class Address(NamedTuple):
    home: str
    """The key of the unit or the name of the class around the line. Empty at the top level."""
    text: str
    repeats: int
    """How many earlier lines of its home have the same text."""


class Layout:
    """The addresses of the lines of one text. It holds no syntax tree."""

    def __init__(self, outline: Outline) -> None:
        self.path = outline.module.path
        self._lines = outline.module.source.lines
        classes = [node for node in outline.module.source.tree.body if isinstance(node, ast.ClassDef)]
        self._extents = {"": (0, len(self._lines))}
        self._extents |= {f"class {node.name}": (node.lineno - 1, last_line(node)) for node in classes}
        self._extents |= {key: (u.node.lineno - 1, last_line(u.node)) for key, u in outline.units.items() if u.node}
        self._indexes: dict[str, dict[str, list[int]]] = {}

    @cached_property
    def _homes(self) -> list[str]:
        homes = [""] * len(self._lines)
        for home, (start, end) in self._extents.items():
            homes[start:end] = [home] * (end - start)
        return homes

    def _index(self, home: str) -> dict[str, list[int]]:
        """The lines of a home that have each text."""
        if home not in self._indexes:
            index: dict[str, list[int]] = {}
            start, end = self._extents.get(home, (0, 0))
            for line, text in enumerate(self._lines[start:end], start + 1):
                index.setdefault(text, []).append(line)
            self._indexes[home] = index
        return self._indexes[home]

    def address(self, line: int) -> Address:
        index = min(line, len(self._lines)) - 1
        home, text = self._homes[index], self._lines[index]
        return Address(home, text, bisect_left(self._index(home)[text], line))

    def line(self, address: Address) -> int:
        """Raises `Edited` if there is none."""
        lines = self._index(address.home).get(address.text, ())
        if address.repeats >= len(lines):
            raise Edited
        return lines[address.repeats]


class Edited(Exception):
    """A line that a result names is no longer there."""


class Shift:
    """Moves results from one text to another. Each method raises `Edited` if it cannot."""

    def __init__(self, old: Layout, new: Layout) -> None:
        self._old = old
        self._new = new
        self._distances: dict[int, int] = {}

    def _distance(self, line: int) -> int:
        if line not in self._distances:
            self._distances[line] = self._new.line(self._old.address(line)) - line
        return self._distances[line]

    def span(self, span: Span) -> Span:
        is_whole_file = span.end_line == 1 and span.end_column == 0
        by = 0 if span.path != self._old.path or is_whole_file else self._distance(span.line)
        return Span(span.path, span.line + by, span.column, span.end_line + by, span.end_column) if by else span

    def label(self, label: Label) -> Label:
        targets = [part.target and self.span(part.target) for part in label.parts]
        if all(target is part.target for target, part in zip(targets, label.parts, strict=True)):
            return label
        parts = tuple(Part(part.text, target) for part, target in zip(label.parts, targets, strict=True))
        return Label(parts, label.axes, label.dtype, label.device, label.complete)

    def hint(self, hint: Hint) -> Hint:
        span, label = self.span(hint.span), self.label(hint.label)
        return hint if span is hint.span and label is hint.label else replace(hint, span=span, label=label)

    def signature(self, signature: Signature) -> Signature:
        parameters = tuple(replace(p, span=self.span(p.span), label=self.label(p.label)) for p in signature.parameters)
        returns = signature.returns and self.label(signature.returns)
        return replace(signature, span=self.span(signature.span), parameters=parameters, returns=returns)

    def remark(self, remark: Remark) -> Remark:
        return Remark(self._words(remark.message), remark.span and self.span(remark.span))

    def diagnostic(self, found: Diagnostic) -> Diagnostic:
        fix = found.fix and replace(found.fix, span=self.span(found.fix.span))
        related = tuple(map(self.remark, found.related))
        return replace(found, span=self.span(found.span), message=self._words(found.message), related=related, fix=fix)

    def _words(self, text: str) -> str:
        """A sentence that may name a line which has moved must be written again."""
        if any(self._distance(int(line)) for line in _LINE_IN_WORDS.findall(text)):
            raise Edited
        return text
