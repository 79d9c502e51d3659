"""Tells from the edits whether someone is in the middle of typing a line."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence

from shapelens.lsp.buffers import Buffer, Change
from shapelens.scan import statements
from shapelens.text import NEWLINE, Lines

PAUSE_S = 1.0
PAUSE_IN_UNFINISHED_S = 4.0
_KEY = re.compile(r"""\s*(?:\S|\(\)|\[\]|\{\}|""|'')?\s*""")
_GOES_ON = tuple("+-*/@%&|^<>=.,:\\")


class Typist:
    """There is one for the whole editor, since a half-typed line also disturbs the files that import it."""

    def __init__(self) -> None:
        self._buffer: Buffer | None = None
        self._lines: set[int] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._paused = asyncio.Event()
        self._paused.set()

    @property
    def is_typing(self) -> bool:
        return not self._paused.is_set()

    def lines_in(self, buffer: Buffer) -> set[int]:
        """The lines that are being typed."""
        return self._lines if buffer is self._buffer and self.is_typing else set()

    async def pause(self) -> None:
        while self.is_typing:
            await self._paused.wait()

    def edited(self, buffer: Buffer, changes: Sequence[Change]) -> None:
        changes = [change for change in changes if change.removed or change.inserted]
        if not changes:
            return
        goes_on = buffer is self._buffer and any(change.shift.start[0] in self._lines for change in changes)
        if not all(_is_key(change) or (goes_on and self.is_typing and _is_completion(change)) for change in changes):
            self._buffer = None
            return self.stop()
        self._buffer, self._lines = buffer, self._lines if goes_on and self.is_typing else set()
        for change in changes:
            shift = change.shift
            self._lines = {shift.place((line, 0))[0] for line in self._lines}
            self._lines.update(range(shift.start[0], shift.new_end[0] + 1))
        last, lines = changes[-1], buffer.source.lines
        if NEWLINE.search(last.inserted) and _is_finished(lines, lines.offset(*last.shift.start)):
            self._lines = set(range(last.shift.start[0], last.shift.new_end[0] + 1))
            self.stop()
        elif last.whole and not goes_on:  # Whole texts mostly come from tools, so one alone is not yet typing.
            self.stop()
        else:
            self._paused.clear()
            self._wait(PAUSE_S, patient=True)

    def cursor_at(self, buffer: Buffer, line: int) -> None:
        if line not in self.lines_in(buffer):
            self.stop()

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._paused.set()

    def _wait(self, seconds: float, patient: bool) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._time_out, patient)

    def _time_out(self, patient: bool) -> None:
        lines = self._buffer.source.lines if self._buffer else None
        if patient and lines and not _is_finished(lines, lines.offset(max(self._lines), len(lines.text))):
            self._wait(PAUSE_IN_UNFINISHED_S - PAUSE_S, patient=False)
        else:
            self.stop()


def _is_key(change: Change) -> bool:
    """A character, a pair of brackets, a new line with its indentation, or a deletion within a line."""
    if change.whole and change.removed and (change.inserted or not _KEY.fullmatch(change.removed)):
        return False
    removes_lines = change.removed.strip() and NEWLINE.search(change.removed)
    return bool(_KEY.fullmatch(change.inserted)) and not removes_lines


def _is_completion(change: Change) -> bool:
    return not change.whole and change.shift.start[1] > 0 and not NEWLINE.search(change.removed + change.inserted)


def _is_finished(lines: Lines, offset: int) -> bool:
    """Whether the statement around a place ends there, with no open bracket and no last operator or colon."""
    statement = next((each for each in statements(lines.text) if each.end >= offset), None)
    if statement is None or offset <= statement.start:
        return True
    code = lines.text[statement.start : statement.code_end]
    return statement.code_end <= offset and statement.balanced and not code.endswith(_GOES_ON)
