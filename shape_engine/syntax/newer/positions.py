"""libcst's positions, as `ast` counts them."""

from __future__ import annotations

from collections.abc import Sequence

import libcst as cst
from libcst.metadata import CodePosition, MetadataWrapper, PositionProvider

from shape_engine.syntax.nodes import Span, utf8_length


class Positions:
    def __init__(self, module: cst.Module, text: str, first_line: int) -> None:
        self._ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        self._lines = text.split("\n")
        self._above = first_line - 1

    def span(self, first: cst.CSTNode, last: cst.CSTNode | None = None) -> Span:
        """From the start of `first` to the end of `last`, without the parentheses around either."""
        return self._between(self._ranges[first].start, self._ranges[last or first].end)

    def outer_span(self, first: cst.CSTNode, last: cst.CSTNode) -> Span:
        """The same with their parentheses."""
        return self.span(self._leftmost(first), self._rightmost(last))

    def items_span(self, node: cst.CSTNode, items: Sequence[cst.CSTNode]) -> Span:
        """A tuple or a sequence pattern: its innermost parentheses if it has any, else its items and a last comma."""
        if isinstance(node, _PARENTHESISED) and node.lpar:
            return self.span(node.lpar[-1], node.rpar[0])
        comma = getattr(items[-1], "comma", None)
        return self.outer_span(_content(items[0]), comma if isinstance(comma, cst.Comma) else _content(items[-1]))

    def call_parentheses(self, call: cst.Call) -> Span:
        """The parentheses that a lone generator argument shares with its call."""
        opening = self._ranges[call.whitespace_after_func].end
        return self._between(opening, self._ranges[call].end)

    def star_span(self, node: cst.MatchStar) -> Span:
        """`*rest` or `*_`, whose `_` libcst has no node for."""
        name = self._ranges[node.whitespace_before_name].end
        length = len(node.name.value) if node.name else 1
        return self._between(self._ranges[node].start, CodePosition(name.line, name.column + length))

    def text(self, node: cst.CSTNode) -> str:
        start, end = self._ranges[node].start, self._ranges[node].end
        lines = self._lines[start.line - 1 : end.line]
        lines[-1] = lines[-1][: end.column]
        return "\n".join(lines)[start.column :]

    def semicolon_span(self, node: cst.CSTNode, last: cst.BaseSmallStatement) -> Span:
        """A compound statement runs to its last statement's `;`, if there is one."""
        return self.outer_span(node, last.semicolon if isinstance(last.semicolon, cst.Semicolon) else last)

    def _between(self, start: CodePosition, end: CodePosition) -> Span:
        return Span(
            lineno=start.line + self._above,
            col_offset=utf8_length(self._lines[start.line - 1][: start.column]),
            end_lineno=end.line + self._above,
            end_col_offset=utf8_length(self._lines[end.line - 1][: end.column]),
        )

    @staticmethod
    def _leftmost(node: cst.CSTNode) -> cst.CSTNode:
        opening: Sequence[cst.CSTNode] = getattr(node, "lpar", None) or [node]
        return opening[0] if isinstance(node, _PARENTHESISED) else node

    @staticmethod
    def _rightmost(node: cst.CSTNode) -> cst.CSTNode:
        if isinstance(node, cst.StarredElement) and not node.rpar:
            node = node.value
        closing: Sequence[cst.CSTNode] = getattr(node, "rpar", None) or [node]
        return closing[-1] if isinstance(node, _PARENTHESISED) else node


_PARENTHESISED = (cst.BaseExpression, cst.MatchPattern)


def _content(item: cst.CSTNode) -> cst.CSTNode:
    """An item without its comma."""
    if isinstance(item, cst.SubscriptElement):
        return item.slice
    return item.value if isinstance(item, cst.Element | cst.MatchSequenceElement) else item
