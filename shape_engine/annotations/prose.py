"""Finds shapes in free text, and tells them from the other things that people put in brackets."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from shape_engine.annotations.contract import Axes, Axis, ShapePattern
from shape_engine.annotations.sizes import is_ambiguous, plain_size

CommentStyle: TypeAlias = Literal["parens", "brackets", "x", "commas"]

TIMES = "\N{MULTIPLICATION SIGN}"
ARROW = re.compile("-+>|=+>|\N{RIGHTWARDS ARROW}")

_LONGEST_SHAPE = 300
_MOST_AXES = 12
_BRACKET = re.compile(r"[][()]")
_COMMA = re.compile(r"[][()]|(,)")
_TIMES = re.compile(rf"[][()]|( [xX] |{TIMES})")
_TIGHT_TIMES = re.compile(r"(?:[A-Z]+|\d+)(?:x(?:[A-Z]+|\d+))+")
_SPACED_NAMES = re.compile(r"\w+(?: \w+)+")
_LABELLED = re.compile(
    r"(?:\b(?:shapes?|shaped|size|dimensions?|dims)\b(?: of| is)?|Size\(|"
    r"(?<!\.)\bTensor|(?-i:\.Tensor))(?:[\s:=`]|:math:)*\Z",
    re.I,
)
_CALLED = re.compile(r"[\w\])]\Z")
_MARKUP = re.compile(r":math:|\\text|\\mathrm|[`{}$\\]")
_MANY = re.compile("\\.\\.\\.?|\N{HORIZONTAL ELLIPSIS}|\\*\\w*")
_ARITHMETIC = re.compile(r"[\w\s+\-*/%(),]+")
_PHRASE = re.compile(r"[\w)] [\w(]|\w\.\d")
_NEVER_AN_AXIS = re.compile(
    r"0|-(?!1$)\d+|-?\d*\.\d.*|\d+e-?\d+|True|False|int|float|bool|str|optional|(?:torch\.)?\w*Tensor|[\"'].*|.*[:<>].*|"
    r"\[.*\]|\(\w+\)|.*\b(?:optional|e\.g|i\.e|etc|default)\b.*|\*\*.*|",
    re.S,
)
_AXIS_WORDS = (
    "batch bsz seq sequence time length len frame step token channel chan height width depth dim hidden head feature "
    "feat embed embedding emb vocab class classe row col column patch patche freq frequency node edge point layer "
    "expert group sample pixel query querie key anchor boxe mel bin"
)
_AXIS_LIKE = re.compile(
    rf"(?!(?:of|to|in|is|it|or|an|as|at|by|if|no|on|be|we|so)$)(?:[^\W\d]{{1,2}}'?|[A-Z][a-z]?(?:[A-Z][a-z]?){{1,3}})|"
    rf"\w*[_\d]\w*|(?i:n?(?:{'|'.join(_AXIS_WORDS.split())})s?)|\.\.\.|[*#]+\w*|"
    rf"[\w.(){{}}]+(?: ?(?:[+*%=]|//?|-(?= ?\d)) ?[\w.(){{}}]+)+"
)
_TELLING = re.compile(rf"^\w\w?$|[A-Z\d*]|^[nd]_|(?<![a-z])(?:size|num|{'|'.join(_AXIS_WORDS.split())})s?(?![a-z])")
_NAMES_OF_VALUES = (["q", "k", "v"], ["k", "v"], ["x", "y"], ["x", "y", "z"], ["i", "j"], ["x1", "y1", "x2", "y2"])

_BATCHES = ("B", "N", "b", "batch", "batch_size", "bsz", "bs", "n_batch")


@dataclass(frozen=True, slots=True)
class WrittenShape:
    """`start` and `end` take in the brackets. `labelled` says that a word such as "shape" comes just before."""

    shape: ShapePattern
    start: int
    end: int
    style: CommentStyle
    labelled: bool = False


def is_labelled(text: str, position: int) -> bool:
    return bool(_LABELLED.search(text, max(position - 30, 0), position))


def bracketed_shapes(text: str, start: int = 0, end: int | None = None) -> Iterator[WrittenShape]:
    """Each `(B, T)`, `[B, T]`, `(b t)` and `(B x T)`, in order. Other brackets are searched inside."""
    for opening, closing in _pairs(text, start, len(text) if end is None else end):
        if opening >= start and closing - opening <= _LONGEST_SHAPE and (written := _bracketed(text, opening, closing)):
            start = closing
            yield written


def bare_shape(text: str, start: int, end: int) -> WrittenShape | None:
    """`B x T x C` or `B, T, C`, if that is all there is between `start` and `end`."""
    span = text[start:end]
    written = span.strip(" \t\n`")
    start += span.find(written)
    written = written if written.endswith("..") else written.rstrip(".`")
    if len(written) > _LONGEST_SHAPE:
        return None
    style: CommentStyle = "commas"
    if len(words := _split(written, _COMMA)) == 1:
        style, words = "x", written.split("x") if _TIGHT_TIMES.fullmatch(written) else _split(written, _TIMES)
    labelled = is_labelled(text, start)
    if len(words) < 2 or any(_PHRASE.search(word) and plain_size(word) is None for word in words):
        return None
    if not labelled and (not reads_as_axes(words) or (len(words) == 2 and "".join(words).isdigit())):
        return None
    shape = _pattern(words, labelled)
    return WrittenShape(shape, start, start + len(written), style, labelled) if shape else None


def reads_as_axes(words: Sequence[str]) -> bool:
    """Whether most of the words look like names of axes, where nothing else says that they are."""
    telling = any(_TELLING.search(word) for word in words)
    return telling and 2 * _axis_like(words) > len(words) and list(words) not in _NAMES_OF_VALUES


def _axis_like(words: Sequence[str]) -> int:
    return sum(len(word) < 60 and bool(_AXIS_LIKE.fullmatch(word)) for word in words)


def _pairs(text: str, start: int, end: int) -> list[tuple[int, int]]:
    pairs, opened = [], []
    for bracket in _BRACKET.finditer(text, start, end):
        if bracket[0] in "([":
            opened.append(bracket.start())
        elif opened and text[opening := opened.pop()] + bracket[0] in ("()", "[]"):
            pairs.append((opening, bracket.end()))
    return sorted(pairs)


def _bracketed(text: str, start: int, end: int) -> WrittenShape | None:
    inside = text[start + 1 : end - 1]
    if "shape" in inside and "`" in inside:
        return None
    labelled = is_labelled(text, start)
    if _is_remark(text, start, inside):
        return None
    if not labelled and _CALLED.search(text, max(start - 1, 0), start):
        return None
    style: CommentStyle = "parens" if text[start] == "(" else "brackets"
    if not inside.strip():
        return WrittenShape((), start, end, style, True) if labelled and text[start - 1] in " `(" else None
    words = _split(_MARKUP.sub("", inside), _COMMA)
    if len(words) == 1 and _SPACED_NAMES.fullmatch(words[0]) and " x " not in words[0]:
        words = words[0].split()
        if not reads_as_axes(words):
            return None
    elif len(words) == 1:
        if bare := bare_shape(text, start + 1, end - 1):
            return WrittenShape(bare.shape, bare.start, bare.end, bare.style, labelled)
        if not labelled and (words[0].isdigit() or re.fullmatch(r"[A-Z]{2,}|[a-z]+\d+|[.*]+", words[0])):
            return None
    elif not words[-1]:
        words.pop()
        labelled |= len(words) == 1 and words[0].isidentifier()
    if not labelled and (2 * _axis_like(words) + (words[0] in _BATCHES) <= len(words) or words in _NAMES_OF_VALUES):
        return None
    shape = _pattern(words, labelled)
    return WrittenShape(shape, start, end, style, labelled) if shape else None


def _is_remark(text: str, start: int, inside: str) -> bool:
    """`Tensor (seconds)` gives a unit or a meaning. A lone word there is an axis only if it is the batch."""
    is_word = inside.isalpha() and len(inside) > 3 and inside.lower() != "batch"
    return is_word and text[:start].endswith("ensor ") and text[start] == "("


def _split(text: str, separator: re.Pattern[str]) -> list[str]:
    """The parts between the separators that are outside brackets."""
    parts, depth, start = [], 0, 0
    for found in separator.finditer(text):
        if not found[1]:
            depth += 1 if found[0] in "([" else -1
        elif depth == 0:
            parts.append(text[start : found.start()])
            start = found.end()
    return [" ".join(part.split()) for part in [*parts, text[start:]]]


def _pattern(words: list[str], labelled: bool) -> ShapePattern | None:
    if len(words) > _MOST_AXES or any(_NEVER_AN_AXIS.fullmatch(word) for word in words):
        return None
    axes = tuple(map(_axis, words))
    phrases = sum(
        axis == Axis(None) and bool(re.search(r"\w \w", word)) for axis, word in zip(axes, words, strict=True)
    )
    return None if is_ambiguous(axes) or (phrases == len(words) and not (labelled and phrases > 1)) else axes


def _axis(word: str) -> Axis | Axes:
    if _MANY.fullmatch(word):
        return Axes()
    clean = word not in ("_", "-1", "None", "any") and _ARITHMETIC.fullmatch(word)
    return Axis(plain_size(word) if clean and not keyword.iskeyword(word) else None)
