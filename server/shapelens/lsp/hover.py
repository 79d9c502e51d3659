"""The text of a hover. Whatever came from the user's code stays text, and never becomes markup."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from urllib.parse import quote

from lsprotocol import types

from shape_engine.results import Hover, Remark
from shapelens.lsp.positions import Locator
from shapelens.source import Source

# Only what could start markup is escaped, because some editors show the backslashes.
_MARKUP = re.compile(
    r"(?P<code>(?<!`)`[^`]+`(?!`))"
    r"|[\\`\[\]~$]|<(?![ =] )(?! )|&(?=[#\w])|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])"
    r"|:(?=//)|(?<=www)\.|@(?=\w)|^[-+#>=|]"
)
_LIST_NUMBER = re.compile(r"^\d+(?=[.)])")


def escape(text: str) -> str:
    """One line of Markdown that reads as `text`, apart from its code spans."""
    escaped = _MARKUP.sub(lambda match: match["code"] or "\\" + match[0], " ".join(text.split()))
    return _LIST_NUMBER.sub(r"\g<0>\\", escaped)


def fence(code: str) -> str:
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{ticks}python\n{code}\n{ticks}"


class HoverWriter:
    def __init__(self, source: Source, locator: Locator, markdown: bool) -> None:
        self._source = source
        self._locator = locator
        self._markdown = markdown

    def write(self, hover: Hover) -> types.MarkupContent:
        label = hover.label
        named = hover.name and all(part.isidentifier() for part in hover.name.split("."))
        width = max((len(layer) for layer, _ in hover.layers), default=0)
        blocks = [
            self._code([f"{hover.name}: {label.text}" if named else label.text]),
            self._prose(" on ".join(filter(None, (label.dtype, label.device)))),
            self.remark(hover.unknown) if hover.unknown else "",
            "\n".join(f"- {self.remark(size)}" for size in hover.sizes),
            self._code(f"{layer:{width}}  -> {shape}" for layer, shape in hover.layers),
            self._code(f"needs {requirement}" for requirement in hover.requirements),
            *map(self._prose, (*hover.calls, *hover.notes)),
        ]
        return self.content(blocks)

    def content(self, blocks: Iterable[str]) -> types.MarkupContent:
        kind = types.MarkupKind.Markdown if self._markdown else types.MarkupKind.PlainText
        return types.MarkupContent(kind, "\n\n".join(filter(None, blocks)))

    def _code(self, lines: Iterable[str]) -> str:
        code = "\n".join(lines)
        return fence(code) if code and self._markdown else code

    def _prose(self, text: str) -> str:
        return escape(text) if self._markdown else text

    def remark(self, remark: Remark) -> str:
        message = self._prose(self._source.reword(remark.message))
        location = self._locator.location(remark.span)
        if remark.span is None or location is None:
            return message
        if remark.span.path == self._source.path:
            place = self._source.describe(remark.span.line)
        else:
            place = self._prose(f"{os.path.basename(remark.span.path)}:{remark.span.line}")
        if self._markdown and location.uri.startswith("file:"):
            place = f"[{place}]({quote(location.uri, safe=':/%')}#L{location.range.start.line + 1})"
        return f"{message} ({place})"
