"""The shapes that docstrings and comments give to a function's parameters. In doubt, none."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from shape_engine.annotations.contract import Axes, Axis, ShapePattern
from shape_engine.annotations.docstrings import entries
from shape_engine.annotations.prose import ARROW, WrittenShape, bare_shape, bracketed_shapes
from shape_engine.syntax import Source

_LONGEST_TEXT = 1_500
_MAY_HOLD_SHAPE = re.compile(r"[(\[,]|[\dA-Z ]x[\dA-Z ]")
_TENSOR = re.compile(r"tensor|array|Parameter", re.I)
_OTHER_TYPE = re.compile(r"\b(?:int|float|bool|str|list|tuple|dict|sequence|iterable|mapping|callable|size)\b", re.I)
_HOLDS_SEVERAL = re.compile(
    r"\b(?:lists?|tuples?|dict|dictionary|pair|iterable)\b|Sequence\[|\beach\W*(?:of|with)?\W*$", re.I
)
_STATED_TYPE = re.compile(r"\s*(?:\([\s\[`~]*([\w.]+)(?=[`\[\]|,)])|: `*(int|float|bool|str)\b)")
_CONDITION = re.compile(r"\b(?:if|when|unless|instead)\b[^.]*$", re.I)
_OF_SHAPE = re.compile(r"\b(?:of|with) shape\W*$")
_LEADING_AXIS = re.compile(r"[(\[]?\s*(?:[BNTLSCb1*]|n\b|\.\.\.|n_|num|bs|seq|time|channel)")
_NAME_OF_SIZES = re.compile(r"(?:size|shape|sizes|dims?|resolution|stride|padding|kernel|range)$")
_ONLY_PUNCTUATION = re.compile(r"(?:[\s:=`(\[,-]|:math:|\bis\b|optional)*")
_OR = re.compile(r"[\s`,)]*(?:or\b(?! `*None)|/|\|(?! *None))")
_CHOICE = re.compile(r"\b(?:or|if|either|otherwise|else|when|also)\b", re.I)
_OTHER_RANK = re.compile(r"\b(?:or|also)\b[^.]{0,30}?\b(\d)-?[dD]\b|\b(\d)-?[dD]\b[^.]{0,30}?\bor\b")
_UP_TO_LABEL = re.compile(r".*?\b(?:shape|size)\b(?: of| is)?:?|\s*[:=]?", re.I)
_EXPECTS = re.compile(r"^(?:expect(?:s|ed)?|assumes?):? +", re.I)
_NAMED = re.compile(
    r"(?<![\w.])(\w+(?:, ?\w+)*)(?:\.shape|\.size\(\)|(?:'s)? shape)?"
    r"\s*(?::|==?(?=\s*(?:torch\.Size)?[(\[])|\b(?:is|are|has|of)\b|(?<=\s)(?=[(\[]))"
)


def parameter_shapes(source: Source, function: ast.FunctionDef | ast.AsyncFunctionDef) -> dict[str, ShapePattern]:
    """Comments come before the docstring, and the first word on a parameter before later ones."""
    signature = function.args
    every = [
        each
        for each in (*signature.posonlyargs, *signature.args, *signature.kwonlyargs)
        if each.arg not in ("self", "cls")
    ]
    if not every:
        return {}
    parameters = {each.arg: each for each in every}
    required = signature.args[: len(signature.args) - len(signature.defaults)]
    main = every[0].arg if not any(each in required for each in every[1:]) else None
    docstring = ast.get_docstring(function, clean=False)
    said = list(_from_comments(source, function, parameters, main, docstring is not None))
    if docstring and _MAY_HOLD_SHAPE.search(docstring):
        said += entries(docstring, parameters, main)

    plain = _with_plain_defaults(signature) | _unpacked(function) if said else set()
    shapes: dict[str, ShapePattern] = {}
    for name, text in said:
        if name in shapes or name in plain or not _MAY_HOLD_SHAPE.search(text):
            continue
        annotation = parameters[name].annotation
        declared = source.segment(annotation) if annotation else ""
        if not _OTHER_TYPE.search(declared) and (shape := _described(name, declared, text[:_LONGEST_TEXT])) is not None:
            shapes[name] = shape
    return shapes


def _with_plain_defaults(signature: ast.arguments) -> set[str]:
    """The parameters whose defaults show that they are not tensors."""
    positional = reversed([*signature.posonlyargs, *signature.args])
    defaults = [
        *zip(positional, reversed(signature.defaults), strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    ]
    return {
        parameter.arg
        for parameter, default in defaults
        if isinstance(default, ast.Tuple | ast.List)
        or (isinstance(default, ast.Constant) and default.value is not None)
    }


def _unpacked(function: ast.FunctionDef | ast.AsyncFunctionDef) -> set[str]:
    """The names that are taken apart as tuples. `cache: (h, inputs)` lists the parts of such a one."""
    return {
        node.value.id
        for node in function.body
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple) and isinstance(node.value, ast.Name)
    }


def _from_comments(
    source: Source,
    function: ast.FunctionDef | ast.AsyncFunctionDef,
    parameters: dict[str, ast.arg],
    main: str | None,
    has_docstring: bool,
) -> Iterator[tuple[str, str]]:
    """Parameters with what is said of them in the signature's comments, and in those before the first statement."""
    first = function.body[min(has_docstring, len(function.body) - 1)]
    for line in range(function.lineno, max(first.lineno, function.lineno + 1)):
        if (comment := source.comment(line)) is None:
            continue
        text = comment[1].lstrip("#")[:_LONGEST_TEXT]
        if not _MAY_HOLD_SHAPE.search(text) or text.lstrip().startswith(("type:", "noqa")):
            continue
        named = list(_named_in(text, parameters, main))
        beside = [name for name, parameter in parameters.items() if parameter.lineno == line]
        yield from named or ([(beside[0], ARROW.split(text)[0])] if len(beside) == 1 else [])


def _named_in(text: str, parameters: dict[str, ast.arg], main: str | None) -> Iterator[tuple[str, str]]:
    """Reads `x: (B, T), mask: (B,)`. The comment must start with a parameter, and not merely mention one."""
    text = _EXPECTS.sub("", ARROW.split(text)[0].strip())
    heads = [head for head in _NAMED.finditer(text) if head.start() == 0 or head[0].endswith(":")]
    heads = [head for head in heads if head.start() == 0 or head[1].lower() not in ("shape", "size")]
    if not heads or heads[0].start():
        return
    for head, end in zip(heads, [*(head.start() for head in heads[1:]), len(text)], strict=True):
        for name in head[1].replace(" ", "").split(","):
            meant = name if name in parameters else main if name.lower() == "input" else None
            if meant:
                yield meant, text[head.end() : end].rstrip(" ,;")


def _described(name: str, declared: str, text: str) -> ShapePattern | None:
    """The shape in the description of one parameter."""
    label = _UP_TO_LABEL.match(text)
    bare = bare_shape(text, label.end() if label else 0, len(text))
    found = [bare] if bare else list(bracketed_shapes(text))
    if not found:
        return None
    first = next((each for each in found if each.labelled), found[0])
    before = text[: first.start]
    stated = _STATED_TYPE.match(before)
    type_name = declared + (stated[1] or stated[2] if stated else "")
    is_tensor = _TENSOR.search(type_name or before)
    if (
        (type_name and not is_tensor)
        or _HOLDS_SEVERAL.search(before.partition("shape")[0])
        or _CONDITION.search(before)
    ):
        return None
    if _NAME_OF_SIZES.search(name) and not _OF_SHAPE.search(before):
        return None
    if not first.labelled:
        # Without the word "shape", `(cx, cy, w, h)` may as well name the values in the tensor.
        stands_alone = _ONLY_PUNCTUATION.fullmatch(before)
        if not stands_alone and not (is_tensor and len(first.shape) > 1 and _LEADING_AXIS.match(text, first.start)):
            return None
    return _common_shape(first, [each for each in found if each is not first], text)


def _common_shape(first: WrittenShape, others: list[WrittenShape], text: str) -> ShapePattern | None:
    """What holds whichever of the alternatives a caller takes."""
    if any(int(rank[1] or rank[2]) != len(first.shape) for rank in _OTHER_RANK.finditer(text)):
        return None
    if _OR.match(text, first.end) and not any(other.start > first.end for other in others):
        return None
    shape = first.shape
    for other in others:
        between = text[min(first.end, other.end) : max(first.start, other.start)]
        if not _CHOICE.search(between) and between.strip(" `,/|"):
            continue
        if [type(axis) for axis in shape] != [type(axis) for axis in other.shape]:
            return None
        shape = tuple(
            ours if _same(ours, theirs) else Axis(None) for ours, theirs in zip(shape, other.shape, strict=True)
        )
    return shape


def _same(ours: Axis | Axes, theirs: Axis | Axes) -> bool:
    if isinstance(ours, Axis) and isinstance(theirs, Axis) and ours.size and theirs.size:
        return ast.dump(ours.size) == ast.dump(theirs.size)
    return ours == theirs
