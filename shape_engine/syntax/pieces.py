"""Parses a file piece by piece. A piece's nodes depend only on its text and its line, so they can be used again."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from shape_engine.syntax.blocks import BlockBuilder
from shape_engine.syntax.depth import prune
from shape_engine.syntax.host import parse_host
from shape_engine.syntax.limits import Effort, LimitExceeded
from shape_engine.syntax.nodes import MEMO, Problem, end_with, shifted
from shape_engine.syntax.recovery import read_lines
from shape_engine.syntax.splitting import Piece, Splitter
from shape_engine.syntax.typed import Edit

_NO_EFFORT = Effort()


@dataclass(frozen=True, slots=True)
class Parsed:
    """`members` continue the class that an earlier piece began. `parts` are what a split class was joined from."""

    piece: Piece
    statements: list[ast.stmt]
    members: list[ast.stmt] = field(default_factory=list)
    errors: Sequence[Problem] = ()
    limits: Sequence[Problem] = ()
    parts: Sequence[Parsed] = ()
    effort: Effort = _NO_EFFORT


def parse_whole(text: str, lines: Sequence[str], edit: Edit | None = None) -> Parsed | None:
    """The file in one call of the host's parser, if that takes it."""
    try:
        body = parse_host(text)
    except (SyntaxError, LimitExceeded):
        return None
    exceeded = prune(body, 0, lines)
    if edit:
        edit.read(body, exceeded)
    return Parsed(Piece(1, text), body, limits=exceeded)


def parse_pieces(
    splitter: Splitter, lines: Sequence[str], earlier: Iterable[Parsed], edit: Edit | None
) -> list[Parsed]:
    """The top-level pieces of a file, up to the one that takes it over a limit on effort."""
    joined = {each.piece: each for each in earlier}
    in_place = {part.piece: part for each in joined.values() for part in each.parts or [each]}
    anywhere = {piece[1:]: part for piece, part in in_place.items()}
    results, effort = [], _NO_EFFORT
    for start, piece in splitter.top_level():
        if (parsed := joined.get(piece)) and not effort.plus(parsed.effort).excess:
            effort = effort.plus(parsed.effort)
            results.append(parsed)
            continue
        parts = []
        for member in splitter.members(start, piece):
            known = in_place.get(member) or anywhere.get(member[1:])
            parts.append(_moved(known, member) if known else _parse_piece(member, lines, edit))
            effort = effort.plus(parts[-1].effort)
            if effort.excess:
                # Without the piece's text, the cut-off result is never taken for the whole of it.
                last = _join(piece._replace(text=""), parts, lines)
                line = (last.statements[-1].end_lineno if last.statements else None) or member.line
                return [*results, replace(last, limits=[*last.limits, Problem(line, 0, effort.excess)])]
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


def _parse_piece(piece: Piece, lines: Sequence[str], edit: Edit | None) -> Parsed:
    members: list[ast.stmt] = []
    errors: list[Problem] = []
    exceeded: list[Problem] = []
    effort = _NO_EFFORT
    try:
        if piece.in_class:
            holder: Any
            holder, *statements = parse_host("class _:\n" + piece.text, piece.line - 1)
            members = holder.body
        else:
            statements = parse_host(piece.text, piece.line)
    except (SyntaxError, LimitExceeded):
        builder = BlockBuilder(lines, piece.in_class)
        builder.build(read_lines(piece.text, piece.line))
        members, statements, errors, exceeded = builder.members, builder.statements, builder.errors, builder.limits
        effort = builder.effort
    exceeded += prune(members, 1, lines) + prune(statements, 0, lines)
    if edit:
        for body in (members, statements):
            edit.read(body, [*errors, *exceeded])
    return Parsed(piece, statements, members, errors, exceeded, effort=effort)


def _moved(parsed: Parsed, piece: Piece) -> Parsed:
    by = piece.line - parsed.piece.line
    if not by:
        return parsed
    errors, exceeded = (
        [replace(each, line=each.line + by) for each in group] for group in (parsed.errors, parsed.limits)
    )
    return Parsed(
        piece, shifted(parsed.statements, by), shifted(parsed.members, by), errors, exceeded, effort=parsed.effort
    )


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
        effort=reduce(Effort.plus, (part.effort for part in parts)),
    )


def _with_body(header: ast.ClassDef, body: list[ast.stmt], lines: Sequence[str]) -> ast.ClassDef:
    node = copy.copy(header)
    node.__dict__.pop(MEMO, None)  # It was about the old members.
    node.body = body
    if body:
        end_with(node, body[-1], lines)
    return node
