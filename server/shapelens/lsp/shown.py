"""What the editor shows of one buffer, moved along with its text."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from shape_engine.results import Diagnostic, Hint, Part, Remark
from shapelens.text import Shift


class Shown:
    def __init__(self) -> None:
        self.hints: dict[int, list[Hint]] = {}
        """For each line that the editor has asked about."""
        self.diagnostics: list[Diagnostic] | None = None

    def show_hints(self, lines: Iterable[int], hints: Iterable[Hint]) -> bool:
        """Takes those of the hints that are on these lines. Says whether that changed any."""
        new: dict[int, list[Hint]] = {line: [] for line in lines}
        for hint in sorted(hints, key=lambda hint: hint.span):
            if hint.span.end_line in new:
                new[hint.span.end_line].append(hint)
        changed = any(self.hints.get(line) != found for line, found in new.items())
        self.hints |= new
        return changed

    def show_typed_hints(self, lines: Iterable[int], hints: Collection[Hint]) -> None:
        """A line that gives no hint just now keeps the one that it had, or the cursor would jump to and fro."""
        hinted = {hint.span.end_line for hint in hints}
        self.show_hints([line for line in lines if line in hinted or line not in self.hints], hints)

    def with_real_sizes(self, hints: Iterable[Hint]) -> list[Hint]:
        """Until a program has run again, a hint keeps its sizes from it, unless its general form has changed."""
        found = {hint.span: hint for hint in hints}
        for old in (hint for line in self.hints.values() for hint in line if hint.general is not None):
            new = found.get(old.span)
            if old.general == (new.label.text if new else "") and (new is None or new.general is None):
                found[old.span] = old
        return list(found.values())

    def drop_solved(self, typed: Collection[int], current: Iterable[Diagnostic]) -> None:
        """A problem on a line that is being typed may go at once. None comes, and the others stay."""
        left = {(each.code, each.span.line) for each in current}
        self.diagnostics = [
            each for each in self.diagnostics or () if not lies_on(each, typed) or (each.code, each.span.line) in left
        ]

    def move(self, shift: Shift, breaks_line: bool) -> None:
        """A hint goes if the text that it follows was changed."""
        (first, _), (old_last, _), (new_last, _) = shift.start, shift.old_end, shift.new_end
        kept = []
        for hint in (hint for hints in self.hints.values() for hint in hints):
            end = (hint.span.end_line, hint.span.end_column)
            if not shift.start <= end <= shift.old_end or (breaks_line and end == shift.start):
                kept.append(_moved_hint(hint, shift) if old_last != new_last or end[0] == old_last else hint)
        lines = [line + (new_last - old_last) * (line > first) for line in self.hints if not first < line <= old_last]
        if first in self.hints:
            lines += range(first + 1, new_last + 1)
        self.hints = {}
        self.show_hints(lines, kept)
        if self.diagnostics:
            self.diagnostics = [_moved_diagnostic(each, shift) for each in self.diagnostics]


def lies_on(diagnostic: Diagnostic, lines: Collection[int]) -> bool:
    return any(diagnostic.span.line <= line <= diagnostic.span.end_line for line in lines)


def _moved_hint(hint: Hint, shift: Shift) -> Hint:
    parts = tuple(Part(part.text, shift.span(part.target)) if part.target else part for part in hint.label.parts)
    return replace(hint, span=shift.span(hint.span), label=replace(hint.label, parts=parts))


def _moved_diagnostic(diagnostic: Diagnostic, shift: Shift) -> Diagnostic:
    related = tuple(Remark(each.message, each.span and shift.span(each.span)) for each in diagnostic.related)
    return replace(diagnostic, span=shift.span(diagnostic.span), related=related)
