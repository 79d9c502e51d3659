"""The expressions of a file. libcst parses one statement at a time, so that a long or a broken file costs no more."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import libcst as cst
from libcst.metadata import MetadataWrapper, ParentNodeProvider, PositionProvider

from shape_engine.results import Span
from shape_engine.syntax.lexing import LogicalLine
from shape_engine.syntax.limits import MAX_LIBCST_NESTING
from shapelens.fixes.fix import Edits
from shapelens.scan import statements
from shapelens.source import Source
from shapelens.text import Lines

MAX_STATEMENT_CHARACTERS = 8_000  # libcst crashes the process on a long enough expression.
_MAX_FEEDING_STATEMENTS = 6
_ATOMS = (cst.Name, cst.Attribute, cst.Call, cst.Subscript)
_DEFINITION = re.compile(r"(?:async\s+)?def\s|class\s")


class _Tree:
    """One statement, with the place in the file of each of its nodes."""

    def __init__(self, code: Code, statement: LogicalLine, module: cst.Module, text: str) -> None:
        wrapper = MetadataWrapper(module, unsafe_skip_copy=True)
        self.code, self.statement, self._lines = code, statement, Lines(text)
        self._ranges = wrapper.resolve(PositionProvider)
        self.parents = wrapper.resolve(ParentNodeProvider)
        self.nodes = [Node(self, node) for node in self._ranges]

    def offsets(self, node: cst.CSTNode) -> tuple[int, int]:
        found = self._ranges[node]
        start, end = (self.statement.start + self._lines.offset(at.line, at.column) for at in (found.start, found.end))
        return start, end


@dataclass(frozen=True)
class Node:
    tree: _Tree
    raw: cst.CSTNode

    def __getitem__(self, other: cst.CSTNode) -> Node:
        """Another node of the same statement."""
        return Node(self.tree, other)

    @property
    def code(self) -> Code:
        return self.tree.code

    @property
    def parent(self) -> Node:
        return self[self.tree.parents[self.raw]]

    @property
    def start(self) -> int:
        return self.tree.offsets(self.raw)[0]

    @property
    def span(self) -> Span:
        return self.code.span(*self.tree.offsets(self.raw))

    @property
    def text(self) -> str:
        return self.code.text[slice(*self.tree.offsets(self.raw))]

    @property
    def brief(self) -> str:
        """For a title."""
        text = " ".join(self.text.split())
        return text if len(text) <= 30 else f"{text[:29]}…"

    @property
    def callee(self) -> str:
        """The last name of what is called, or nothing if this is no call."""
        match self.raw:
            case cst.Call(func=cst.Attribute(attr=cst.Name(value=name)) | cst.Name(value=name)):
                return name
        return ""

    @property
    def receiver(self) -> Node | None:
        """What stands before the dot of a call, unless that is a library."""
        match self.raw:
            case cst.Call(func=cst.Attribute(value=value)) if not _is_library(self[value].text):
                return self[value]
        return None

    @property
    def arguments(self) -> list[Node]:
        """The positional ones."""
        arguments = self.raw.args if isinstance(self.raw, cst.Call) else ()
        return [self[each.value] for each in arguments if not each.keyword and not each.star]

    def argument(self, index: int | None, *keywords: str) -> Node | None:
        for each in self.raw.args if isinstance(self.raw, cst.Call) else ():
            if each.keyword and each.keyword.value in keywords:
                return self[each.value]
        return self.arguments[index] if index is not None and index < len(self.arguments) else None

    def inside(self) -> list[Node]:
        """This node and all below it."""
        return [self, *(node for child in self.raw.children for node in self[child].inside())]

    def replaced(self, text: str) -> Edits:
        return ((self.span, text),)

    def followed_by(self, suffix: str) -> Edits:
        if isinstance(self.raw, _ATOMS) or self._brackets:
            return self._after_brackets(suffix)
        return self.code.insertion(self.start, "(") + self._after_brackets(f"){suffix}")

    def given(self, argument: str) -> Edits:
        """This call with one more argument."""
        arguments = cst.ensure_type(self.raw, cst.Call).args
        if not arguments:
            return self.code.insertion(self.tree.offsets(self.raw)[1] - 1, argument)
        return self[arguments[-1].value]._after_brackets(f", {argument}")

    def _after_brackets(self, text: str) -> Edits:
        return self.code.insertion(self.tree.offsets([self.raw, *self._brackets][-1])[1], text)

    @property
    def _brackets(self) -> Sequence[cst.RightParen]:
        return self.raw.rpar if isinstance(self.raw, cst.BaseExpression) else ()


def _is_library(name: str) -> bool:
    return name.partition(".")[0] in ("torch", "F", "nn", "np", "numpy") and "(" not in name


class Code:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.lines.text
        self._trees: dict[int, list[Node]] = {}

    @cached_property
    def _statements(self) -> list[LogicalLine]:
        return [each for each in statements(self.text) if not self.text.startswith("#", each.start)]

    def span(self, start: int, end: int) -> Span:
        return self.source.lines.span(self.source.path, start, end)

    def insertion(self, offset: int, text: str) -> Edits:
        return ((self.span(offset, offset), text),)

    def at(self, span: Span) -> Node | None:
        """The expression or the augmented assignment that a span covers."""
        index = self._index(self.source.lines.offset(span.line, span.column))
        nodes = self._nodes(self._statements[index]) if index >= 0 else []
        kinds = cst.BaseExpression | cst.AugAssign
        return next((node for node in nodes if isinstance(node.raw, kinds) and node.span == span), None)

    def feeders(self, node: Node) -> list[Node]:
        """The nodes of an expression, then those of the latest assignments to the names in it, and so on."""
        values = [node]
        for value in values:
            names = dict.fromkeys(each.text for each in value.inside() if isinstance(each.raw, cst.Name))
            for name in names:
                earlier = self._above(value.start)
                found = next(self._assignments(name, earlier), None)
                if found and found not in values and len(values) <= _MAX_FEEDING_STATEMENTS:
                    values.append(found)
        return [each for value in values for each in value.inside()]

    def origin(self, node: Node) -> Node:
        """The value of a name or an attribute that the file assigns once, and else the node itself."""
        if isinstance(node.raw, cst.Name | cst.Attribute):
            values = list(self._assignments(node.text, self._statements))
            if len(values) == 1 and node.text not in self.parameters_around(node):
                return values[0]
        return node

    def calls(self, pattern: str, around: Node | None = None) -> list[Node]:
        """The calls in the statements that match a pattern, in the whole file or in the function around a node."""
        within = self._statements
        if around and (header := self._header(around.start)):
            after = within[self._index(header.start) + 1 :]
            end = next((i for i, each in enumerate(after) if self._indent(each) <= self._indent(header)), None)
            within = after[:end]
        matching = (each for each in within if re.search(pattern, self.text[each.start : each.code_end]))
        return [node for each in matching for node in self._nodes(each) if node.callee]

    def parameters_around(self, node: Node) -> set[str]:
        header = self._header(node.start)
        nodes = self._nodes(header) if header else ()
        return {each.raw.name.value for each in nodes if isinstance(each.raw, cst.Param)}

    def _index(self, offset: int) -> int:
        return bisect_right(self._statements, offset, key=lambda each: each.start) - 1

    def _indent(self, statement: LogicalLine) -> int:
        return self.source.lines.position(statement.start)[1]

    def _header(self, offset: int) -> LogicalLine | None:
        """That of the function or the class around a place."""
        index = self._index(offset)
        indent = self._indent(self._statements[index])
        for statement in reversed(self._statements[:index]):
            if self._indent(statement) < indent:
                if _DEFINITION.match(self.text, statement.start):
                    return statement
                indent = self._indent(statement)
        return None

    def _above(self, offset: int) -> Iterator[LogicalLine]:
        """The earlier statements of the same function, nearest first."""
        header = self._header(offset)
        return reversed(self._statements[self._index(header.start) + 1 if header else 0 : self._index(offset)])

    def _assignments(self, name: str, within: Iterable[LogicalLine]) -> Iterator[Node]:
        likely = re.compile(rf"[^=]*(?<![\w.]){re.escape(name)}\b[^=]*=")
        for statement in within:
            for node in self._nodes(statement) if likely.match(self.text, statement.start, statement.code_end) else ():
                match node.raw:
                    case (
                        cst.Assign(targets=[cst.AssignTarget(target=target)], value=value)
                        | cst.AnnAssign(target=target, value=cst.BaseExpression() as value)
                    ) if any(each.text == name for each in node[target].inside()):
                        yield node[value]

    def _nodes(self, statement: LogicalLine) -> list[Node]:
        if statement.start not in self._trees:
            self._trees[statement.start] = self._parse(statement)
        return self._trees[statement.start]

    def _parse(self, statement: LogicalLine) -> list[Node]:
        text = self.text[statement.start : statement.code_end]
        if len(text) > MAX_STATEMENT_CHARACTERS or statement.nesting > MAX_LIBCST_NESTING:
            return []
        text = re.sub(r"^elif\b", "if  ", text) + (" ..." if text.endswith(":") else "")
        try:
            return _Tree(self, statement, cst.parse_module(text), text).nodes
        except (cst.ParserSyntaxError, RecursionError):
            return []
