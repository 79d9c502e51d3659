"""What a file imports, and the edits that import more."""

from __future__ import annotations

import ast
import re
from contextlib import suppress

from shape_engine.syntax.lexing import LogicalLine
from shapelens.scan import is_preamble, statements
from shapelens.text import Edit

_IMPORT = re.compile(r"(?:import|from)\s")
_MAX_IMPORT_CHARACTERS = 10_000


class Imports:
    """The imports that precede a place in a file."""

    def __init__(self, text: str, before: int) -> None:
        self._text = text
        self._local: dict[str, str] = {}
        self._for_checkers: set[str] = set()
        self._from: dict[str, LogicalLine] = {}
        self._last: LogicalLine | None = None
        self._first_code = 0
        self._wanted: dict[str, list[str]] = {}
        self._lines: list[str] = []
        at_top = True
        for statement in statements(text):
            if statement.start >= before and not at_top:
                break
            if at_top and not is_preamble(text, statement):
                at_top, self._first_code = False, self._above_comments(statement.start)
            if _IMPORT.match(text, statement.start) and statement.end - statement.start < _MAX_IMPORT_CHARACTERS:
                with suppress(SyntaxError, ValueError):
                    self._read(statement)

    def _above_comments(self, offset: int) -> int:
        """The start of the comments that belong to the statement at `offset`."""
        attached = re.search(r"(?<=\n\n)(?:#.*\n)+\Z", self._text[:offset])
        return attached.start() if attached else offset

    def _read(self, statement: LogicalLine) -> None:
        top_level = self._text[statement.start - 1 : statement.start] in ("", "\n", "\ufeff")
        nodes = ast.parse(self._text[statement.start : statement.end]).body
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = node.module if isinstance(node, ast.ImportFrom) else None
                for alias in node.names:
                    name = alias.name if module or alias.asname else alias.name.partition(".")[0]
                    qualified = f"{module}.{name}" if module else name
                    if top_level or qualified not in self._local:
                        self._local[qualified] = alias.asname or name
                        (self._for_checkers.discard if top_level else self._for_checkers.add)(qualified)
                if module and top_level and len(nodes) == 1 and node.names[0].name != "*":
                    self._from.setdefault(module, statement)
        if top_level:
            self._last = statement

    def has(self, module: str) -> bool:
        return any(f"{name}.".startswith(f"{module}.") for name in self._local)

    def find(self, qualified: str, at_run_time: bool = False) -> str | None:
        """How the file spells a dotted name, if it can. `at_run_time` leaves out imports inside a block."""
        module, _, name = qualified.rpartition(".")
        for imported, rest in ((qualified, ""), (module, f".{name}")):
            if imported in self._local and not (at_run_time and imported in self._for_checkers):
                return self._local[imported] + rest
        return None

    def need(self, qualified: str) -> str:
        """How to spell a dotted name that must exist when the code runs. `edits` imports it if need be."""
        if found := self.find(qualified, at_run_time=True):
            return found
        module, _, name = qualified.rpartition(".")
        taken = any(local == name and imported != qualified for imported, local in self._local.items())
        if module in ("torch", "numpy") or taken or re.search(rf"^(?:class|def) {name}\b|^{name} *=", self._text, re.M):
            self._lines.append(f"import {module}")
            self._remember(module, module)
            return qualified
        self._wanted.setdefault(module, []).append(name)
        self._remember(qualified, name)
        return name

    def _remember(self, qualified: str, local: str) -> None:
        self._local[qualified] = local
        self._for_checkers.discard(qualified)

    def edits(self) -> list[Edit]:
        edits, lines = [], list(self._lines)
        for module, names in self._wanted.items():
            if statement := self._from.get(module):
                old = self._text[statement.start : statement.code_end]
                edits.append(Edit(statement.start, statement.code_end, _extended(old, names)))
            else:
                lines.append(f"from {module} import {', '.join(sorted(names))}")
        if lines and self._last:
            end = self._last.end
            added = "".join(f"\n{line}" for line in lines)
            if touching := next((edit for edit in edits if edit.end == end), None):
                edits[edits.index(touching)] = Edit(touching.start, end, touching.text + added)
            else:
                edits.append(Edit(end, end, added))
        elif lines:
            edits.append(Edit(self._first_code, self._first_code, "\n".join(lines) + "\n\n\n"))
        return edits


def _extended(statement: str, names: list[str]) -> str:
    """A `from` import with more names, laid out like those that it has."""
    import libcst as cst

    line = cst.ensure_type(cst.parse_statement(statement), cst.SimpleStatementLine)
    node = cst.ensure_type(line.body[0], cst.ImportFrom)
    assert not isinstance(node.names, cst.ImportStar)
    aliases = list(node.names)
    comma = cst.Comma(whitespace_after=cst.SimpleWhitespace(" "))
    if isinstance(gap := node.lpar and node.lpar.whitespace_after, cst.ParenthesizedWhitespace):
        comma = cst.Comma(whitespace_after=cst.ParenthesizedWhitespace(indent=True, last_line=gap.last_line))
    for name in names:
        later = (index for index, alias in enumerate(aliases) if alias.evaluated_name > name)
        # Never last in brackets, where the last name's comma holds the closing line and perhaps a comment.
        index = next(later, len(aliases) - bool(node.lpar))
        aliases.insert(
            index, cst.ImportAlias(cst.Name(name), comma=comma if index < len(aliases) else cst.MaybeSentinel.DEFAULT)
        )
    return cst.Module([]).code_for_node(node.with_changes(names=aliases))
