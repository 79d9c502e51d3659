"""Shape comments on statements: `# (B, T, C)`, `# [B, T] -> [T, B]`, `# B x T x C`, `# shape: B, T, C`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from shape_engine.annotations.contract import ShapePattern
from shape_engine.annotations.prose import ARROW, TIMES, CommentStyle, WrittenShape, bare_shape, bracketed_shapes

__all__ = ["CommentShape", "CommentStyle", "spell_comment_shape", "trailing_shape"]

_LONGEST_COMMENT = 1_000
_MAY_HOLD_SHAPE = re.compile(rf"[(\[,{TIMES}]|[\dA-Z ][xX][\dA-Z ]")
_REMARK = re.compile(r"(?:^#*|\s#+(?=\s))((?:(?!\s#+\s).)*)")
_NOT_THE_RESULT = re.compile(r"\s*(?:noqa|type:|pylint|pyright|mypy|ruff|each\b|fmt:|pragma|shapelens:|TODO|FIXME|XXX)")
_HEAD = re.compile(r"\s*(?:([^\W\d][\w.]*?)(?:[. ](?:shape|size)(?:\(\))?)?\s*(?::|==?(?!>))|shape\b)\s*", re.I)
_NOT_NAMES = frozenset({"shape", "size", "dim", "dims", "note"})
_DECORATION = re.compile(r"[\s`]*(?:(?:torch\.)?(?:Size\(|Tensor)|[(\[])?")
_LEADS_TO_RESULT = re.compile(
    r"(?:\b(?:to|now|get|gives|becomes|returns?)|[:,]|^\s*[a-z_]+(?: [a-z_]{2,})?\s)[\s`]*\Z", re.I
)
_ABOUT_SOMETHING_ELSE = re.compile(
    r"\b(?:from|expects?|expected|inputs?|each|list|tuple|if|or|not|was|e\.g|for|in|per|one|least|prev)\b", re.I
)
_GOES_ON = re.compile(rf"[\s`,)\]]*(?:(?:or|if|x|and|each|to)\b|[@*+/|=\-{TIMES}](?!-? [a-z]{{3}})|\.\w)")


@dataclass(frozen=True, slots=True)
class CommentShape:
    """`comment[start:end]` is the shape with its brackets. `name` is the `x` of `# x: (B, T)`."""

    shape: ShapePattern
    start: int
    end: int
    style: CommentStyle
    name: str | None = None


def trailing_shape(comment: str) -> CommentShape | None:
    """The shape that a comment gives for the result of its statement: the one after the last arrow, if it has any."""
    if len(comment) > _LONGEST_COMMENT or not _MAY_HOLD_SHAPE.search(comment):
        return None
    for remark in _REMARK.finditer(comment):
        start, end = remark.span(1)
        if _NOT_THE_RESULT.match(comment, start):
            continue
        name = None
        if head := _HEAD.match(comment, start, end):
            name, start = None if not head[1] or head[1].lower() in _NOT_NAMES else head[1], head.end()
        for arrow in ARROW.finditer(comment, start, end):
            start = arrow.end()
        if written := bare_shape(comment, start, end) or _only_shape(comment, start, end):
            return CommentShape(written.shape, written.start, written.end, written.style, name)
    return None


def _only_shape(comment: str, start: int, end: int) -> WrittenShape | None:
    found = list(bracketed_shapes(comment, start, end))
    if len(found) != 1 or _GOES_ON.match(comment, found[0].end, end):
        return None
    written = found[0]
    before, after = comment[start : written.start], comment[written.end : end]
    if _DECORATION.fullmatch(before):
        return written if len(written.shape) > 1 or written.labelled or not after.strip(" `.") else None
    leads = len(written.shape) > 1 and _LEADS_TO_RESULT.search(before) and not after.strip(" `.")
    return written if (written.labelled or leads) and not _ABOUT_SOMETHING_ELSE.search(before) else None


def spell_comment_shape(axes: Sequence[str], style: CommentStyle) -> str:
    """The text for `comment[start:end]`. Fewer than two axes need brackets to be read as a shape."""
    if style == "brackets":
        return f"[{', '.join(axes)}]"
    if style == "parens" or len(axes) < 2:
        return f"({', '.join(axes)}{',' * (len(axes) == 1)})"
    return (" x " if style == "x" else ", ").join(axes)
