"""Styled output. It uses the terminal's own colours, so that it suits a light theme and a dark one."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from shapelens.cli.status import printable

SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "information": "bold cyan"}
GUTTER_STYLE = "dim"
TAB_SIZE = 4
_MAX_HIGHLIGHTED_CHARACTERS = 1_000_000
_ASCII = str.maketrans({"│": "|", "─": "-", "┌": "-", "·": ":", "…": "~", "✓": "*"})


class Terminal:
    def __init__(self) -> None:
        self.console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self.coloured = self.console.color_system is not None

    def symbols(self, text: str) -> str:
        """Our own decoration, in characters that the terminal has."""
        return text if self.console.encoding.startswith("utf") else text.translate(_ASCII)

    def write(self, lines: Iterable[Text]) -> None:
        for line in lines:
            line.rstrip()
            if not self.coloured:
                sys.stdout.write(line.plain + "\n")
                continue
            with self.console.capture() as captured:  # rich would turn a broken pipe into the exit code for findings.
                self.console.print(line)
            sys.stdout.write(captured.get())

    def gutter(self, label: object, width: int) -> Text:
        return Text.assemble((f"{label:>{width}} {self.symbols('│')} ", GUTTER_STYLE))

    def python(self, lines: Sequence[str]) -> list[Text]:
        """Highlighted lines, with every character still in its column."""
        encoding = self.console.encoding
        plain = [printable(line).encode(encoding, "replace").decode(encoding) for line in lines]
        if self.coloured and sum(map(len, plain)) <= _MAX_HIGHLIGHTED_CHARACTERS:
            from rich.syntax import Syntax

            code = "\n".join(plain) + "\n"
            highlighted = Syntax("", "python", theme="ansi_dark", tab_size=0).highlight(code)
            if highlighted.plain == code:
                return list(highlighted.split(allow_blank=True))[: len(plain)]
        return list(map(Text, plain))
