"""`shapelens explain`."""

from __future__ import annotations

import re
import textwrap
from argparse import Namespace
from collections.abc import Iterator

from rich.text import Text

from shape_engine.codes import SEVERITIES
from shapelens.cli.status import CLEAN, FAILED, complain
from shapelens.cli.terminal import SEVERITY_STYLES, Terminal
from shapelens.config import suggestion
from shapelens.explanations import FENCE, explanations

_MAX_WIDTH = 100


def run(arguments: Namespace) -> int:
    code, terminal = arguments.code, Terminal()
    if code is None:
        terminal.write(_index())
    elif code in explanations():
        terminal.write(_page(terminal, code))
    else:
        complain(f"`{code}` is not a known code" + (suggestion(code, SEVERITIES) or "; `shapelens explain` lists them"))
        return FAILED
    return CLEAN


def _index() -> Iterator[Text]:
    width = max(map(len, SEVERITIES))
    for code, severity in SEVERITIES.items():
        yield Text.assemble(
            f"{code:{width}}  ", (f"{severity:11}", SEVERITY_STYLES[severity]), f"  {explanations()[code].summary}"
        )


def _page(terminal: Terminal, code: str) -> Iterator[Text]:
    severity = SEVERITIES[code]
    yield Text.assemble((code, SEVERITY_STYLES[severity]), (f" ({severity} by default)", "dim"))
    for index, block in enumerate(FENCE.split(explanations()[code].text)):
        if index % 2:
            yield Text()
            yield from (Text("    ") + line for line in terminal.python(block.splitlines()))
            continue
        for paragraph in filter(str.strip, block.split("\n\n")):
            yield Text()
            for line in textwrap.wrap(
                paragraph.strip(), min(terminal.console.width, _MAX_WIDTH), break_on_hyphens=False
            ):
                text = Text(line)
                text.highlight_regex(re.compile(r"`[^`]+`"), "cyan")
                text.highlight_regex(re.compile(r"^(?:Reported|Fixed)\b"), "bold")
                yield text
