"""Parses a file piece by piece. A piece's nodes depend only on its text and its line, so they can be used again."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from shape_engine.syntax import limits
from shape_engine.syntax.blocks import BlockBuilder
from shape_engine.syntax.depth import prune
from shape_engine.syntax.host import parse_host
from shape_engine.syntax.nodes import Problem, end_with, shifted
from shape_engine.syntax.recovery import read_lines
from shape_engine.syntax.splitting import Piece, Splitter


@dataclass(frozen=True, slots=True)
class Parsed:
    """`members` continue the class that an earlier piece began. `parts` are what a split class was joined from."""

    piece: Piece
    statements: list[ast.stmt]
    members: list[ast.stmt] = field(default_factory=list)
    errors: Sequence[Problem] = ()
    limits: Sequence[Problem] = ()
    parts: Sequence[Parsed] = ()


def parse_whole(text: str, lines: Sequence[str]) -> Parsed | None:
    """The file in one call of the host's parser, if that takes it."""
    try:
        body = parse_host(text)
    except (SyntaxError, limits.LimitExceeded):
        return None
    return Parsed(Piece(1, text), body, limits=prune(body, 0, lines))


def parse_pieces(splitter: Splitter, lines: Sequence[str], earlier: Iterable[Parsed]) -> list[Parsed]:
    """The top-level pieces of a file, up to the one that takes it over the limit on syntax errors."""
    joined = {each.piece: each for each in earlier}
    in_place = {part.piece: part for each in joined.values() for part in each.parts or [each]}
    anywhere = {piece[1:]: part for piece, part in in_place.items()}
    results, errors = [], 0
    for start, piece in splitter.top_level():
        if (parsed := joined.get(piece)) and errors + len(parsed.errors) <= limits.MAX_SYNTAX_ERRORS:
            errors += len(parsed.errors)
            results.append(parsed)
            continue
        parts = []
        for member in splitter.members(start, piece):
            known = in_place.get(member) or anywhere.get(member[1:])
            parts.append(_moved(known, member) if known else _parse_piece(member, lines))
            errors += len(parts[-1].errors)
            if errors > limits.MAX_SYNTAX_ERRORS:
                # Its own text is not the piece's, so that the cut-off result is never taken for the whole.
                return [*results, _join(piece._replace(text=""), parts, lines)]
        results.append(_join(piece, parts, lines) if len(parts) > 1 else parts[0])
    return results


def deal_out(splitter: Splitter, lines: Sequence[str], body: list[ast.stmt]) -> list[Parsed]:
    """What `parse_pieces` would give for a valid file, made from the nodes of `parse_whole`."""
    results = []
    starts = list(splitter.top_level())
    for (start, piece), statements in zip(starts, _by_piece(body, [piece for _, piece in starts]), strict=True):
        members = splitter.members(start, piece)
        parts = []
        if len(members) > 1 and statements and isinstance(statements[0], ast.ClassDef):
            first, *others = _by_piece(statements[0].body, members)
            parts = [Parsed(members[0], [_with_body(statements[0], first, lines)])]
            for member, nodes in zip(members[1:], others, strict=True):
                parts.append(Parsed(member, statements[1:] if member is members[-1] else [], nodes))
        results.append(Parsed(piece, statements, parts=parts))
    return [] if splitter.doubtful else results


def _by_piece(statements: list[ast.stmt], pieces: list[Piece]) -> list[list[ast.stmt]]:
    groups: list[list[ast.stmt]] = [[] for _ in pieces]
    index = 0
    for statement in statements:
        while index + 1 < len(pieces) and pieces[index + 1].line <= statement.lineno:
            index += 1
        groups[index].append(statement)
    return groups


def _parse_piece(piece: Piece, lines: Sequence[str]) -> Parsed:
    members: list[ast.stmt] = []
    errors: list[Problem] = []
    exceeded: list[Problem] = []
    try:
        if piece.in_class:
            holder: Any
            holder, *statements = parse_host("class _:\n" + piece.text, piece.line - 1)
            members = holder.body
        else:
            statements = parse_host(piece.text, piece.line)
    except (SyntaxError, limits.LimitExceeded):
        builder = BlockBuilder(lines, piece.in_class)
        builder.build(read_lines(piece.text, piece.line))
        members, statements, errors, exceeded = builder.members, builder.statements, builder.errors, builder.limits
    exceeded += prune(members, 1, lines) + prune(statements, 0, lines)
    return Parsed(piece, statements, members, errors, exceeded)


def _moved(parsed: Parsed, piece: Piece) -> Parsed:
    by = piece.line - parsed.piece.line
    if not by:
        return parsed
    errors, exceeded = (
        [replace(each, line=each.line + by) for each in group] for group in (parsed.errors, parsed.limits)
    )
    return Parsed(piece, shifted(parsed.statements, by), shifted(parsed.members, by), errors, exceeded)


def _join(piece: Piece, parts: list[Parsed], lines: Sequence[str]) -> Parsed:
    statements = list(parts[0].statements)
    members = [member for part in parts for member in part.members]
    if members and statements and isinstance(header := statements[-1], ast.ClassDef):
        statements[-1] = _with_body(header, header.body + members, lines)
    else:
        statements += members
    return Parsed(
        piece,
        statements + [statement for part in parts[1:] for statement in part.statements],
        errors=[problem for part in parts for problem in part.errors],
        limits=[problem for part in parts for problem in part.limits],
        parts=parts,
    )


def _with_body(header: ast.ClassDef, body: list[ast.stmt], lines: Sequence[str]) -> ast.ClassDef:
    node = copy.copy(header)
    node.body = body
    if body:
        end_with(node, body[-1], lines)
    return node
