"""What can be told of a diagnostic from outside the engine: its operation, its operands and their shapes.

All of it is only a lead. A candidate that comes of a misreading fails its trial.
"""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property

import libcst as cst

from shape_engine.results import Diagnostic, Hover, Span
from shapelens.fixes.syntax import Code, Node
from shapelens.source import Sources
from shapelens.text import Lines

Shape = tuple[str, ...]

_OPERAND = re.compile(r"^\s+(.+): \[([^][]*)\]$", re.MULTILINE)
_SIZE = re.compile(r"`([^`]*)`|\[[^]]*\]|\b(?:line|cell) \d+|\b(\d+)\b")
_STAND_IN = re.compile(r"\bs\d+\b")
"""What a message calls a size that is not known."""
_INSTALLED = {"site-packages", "dist-packages"}


def product(sizes: Sequence[str]) -> int | None:
    return math.prod(map(int, sizes)) if sizes and all(size.isdecimal() for size in sizes) else None


def plain(size: str) -> str:
    """A form in which two spellings of a size can be compared."""
    return "".join(size.split())


class Problem:
    def __init__(
        self,
        diagnostic: Diagnostic,
        others: Sequence[Diagnostic],
        sources: Sources,
        hover: Callable[[Lines, Span], Hover | None],
    ) -> None:
        self.diagnostic = diagnostic
        self._others = others
        self._sources = sources
        self._hover = hover
        self._codes: dict[str, Code | None] = {}

    @cached_property
    def sizes(self) -> list[str]:
        """Those that the first sentence names, which are the ones that clash."""
        found = (match[1] or match[2] for match in _SIZE.finditer(self.diagnostic.message.partition("\n")[0]))
        return list(dict.fromkeys(filter(None, found)))

    def names(self, size: object) -> bool:
        return plain(str(size)) in map(plain, self.sizes)

    @cached_property
    def operation(self) -> Node | None:
        """It lies in another file if the diagnostic is on a call that leads there."""
        inner = (each.span for each in self.diagnostic.related if "fails" in each.message and each.span)
        return self._node(next(inner, self.diagnostic.span))

    @cached_property
    def related(self) -> list[Node]:
        return [node for each in self.diagnostic.related if each.span and (node := self._node(each.span))]

    @cached_property
    def feeders(self) -> list[Node]:
        """The calls that the operands come from, nearest first."""
        nodes = self.operation.code.feeders(self.operation) if self.operation else []
        nodes += [each for node in self.related for each in node.inside()]
        return [node for node in dict.fromkeys(nodes) if node.callee]

    @cached_property
    def operands(self) -> list[tuple[Node, Shape]]:
        """The operands whose rank is known, or in part."""
        nodes = _operands(self.operation) if self.operation else []
        return [(node, shape) for node in nodes if (shape := self.shape(node)) is not None]

    @property
    def layer_input(self) -> Shape:
        """Inside a chain of layers it is not the operand."""
        listed = _OPERAND.findall(self.diagnostic.message)
        return _axes(listed[-1][1]) if listed else self.operands[0][1] if self.operands else ()

    def shape(self, node: Node) -> Shape | None:
        """A message has the shapes of the call that failed, where a hover has those of any call."""
        call = node.parent.parent.span if node.parent.raw in node.tree.parents else None
        text = " ".join(node.text.split())
        for each in (self.diagnostic, *(other for other in self._others if other.span == call)):
            if each is not self.diagnostic or (self.operation and node in _operands(self.operation)):
                for name, axes in _OPERAND.findall(each.message):
                    if name == text or (name.endswith(("…", "...")) and text.startswith(name.rstrip("…."))):
                        return _axes(axes)
        hover = self._hover(node.code.source.lines, node.span)
        return hover.label.axes if hover else None

    def is_numpy(self, node: Node) -> bool:
        hover = self._hover(node.code.source.lines, node.span)
        return hover is not None and hover.label.text.startswith("ndarray")

    def _node(self, span: Span) -> Node | None:
        if span.path not in self._codes:
            source = self._sources.get(span.path)
            own = span.path == self.diagnostic.span.path or _INSTALLED.isdisjoint(span.path.split(os.sep))
            self._codes[span.path] = Code(source) if source and own else None
        code = self._codes[span.path]
        return code.at(span) if code else None


def _axes(text: str) -> Shape:
    axes = (axis.strip() for axis in re.split(r",(?![^(]*\))", text))
    return tuple("?" if _STAND_IN.search(axis) else axis for axis in axes if axis not in ("", "()"))


def _operands(node: Node) -> list[Node]:
    match node.raw:
        case (
            cst.BinaryOperation(left=left, right=right)
            | cst.Comparison(left=left, comparisons=[cst.ComparisonTarget(comparator=right)])
        ):
            return [node[left], node[right]]
        case cst.AugAssign(target=target, value=value):
            return [node[target], node[value]]
        case cst.Call(args=arguments):
            return [*filter(None, [node.receiver]), *(node[each.value] for each in arguments if not each.star)]
    return []
