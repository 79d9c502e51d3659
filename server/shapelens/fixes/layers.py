"""Candidates that change how a layer is built, in whichever of the user's files that is."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import libcst as cst

from shapelens.fixes.fix import Candidate, Edits, Evidence, spans_of
from shapelens.fixes.imports import Imports
from shapelens.fixes.problem import Problem, plain, product
from shapelens.fixes.syntax import Node

_INPUT = ("in_features", "in_channels", "num_features", "num_channels", "normalized_shape", "input_size")
_OUTPUT = ("out_features", "out_channels", "embedding_dim", "hidden_size")
_CONSTRUCTION = r"\b[A-Z]\w*\("
_WITH_TWO_SIZES = re.compile(r"Linear|Conv(?:Transpose)?[123]d|Embedding|(?:RNN|GRU|LSTM)(?:Cell)?")
_IMAGE_RANK = 4


@dataclass(frozen=True, slots=True)
class Size:
    """A size as the code gives it, at the place where it can be changed."""

    node: Node
    value: str

    @classmethod
    def of(cls, node: Node | None) -> Size | None:
        if node is None:
            return None
        origin = node.code.origin(node)
        number = _number(origin.text)
        return cls(node, plain(node.text)) if number is None else cls(origin, str(number))

    def changed_to(self, size: object) -> Edits:
        return self.node.replaced(str(size))


def _number(code: str) -> int | None:
    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(value=int(number)):
                return number
            case ast.BinOp(left, ast.Mult() | ast.Add() as operator, right):
                return (math.prod if isinstance(operator, ast.Mult) else sum)([value(left), value(right)])
        raise ValueError(code)

    with suppress(SyntaxError, ValueError, RecursionError):
        return value(ast.parse(f"({code})", mode="eval").body)
    return None


def input_size(layer: Node) -> Size | None:
    return Size.of(layer.argument(0, *_INPUT)) if layer.callee[:1].isupper() else None


def _output_size(layer: Node) -> Size | None:
    return Size.of(layer.argument(1, *_OUTPUT)) if layer.callee[:1].isupper() else None


def failing_layer(problem: Problem) -> tuple[Node, Size] | None:
    """The layer that is built for one of the sizes that clash."""
    sized = ((node, input_size(node)) for node in problem.related)
    return next(((node, size) for node, size in sized if size and problem.names(size.value)), None)


def linear_layers(near: Node, size: str) -> list[Size]:
    """The input sizes of a file's linear layers that are built for `size`."""
    sizes = (input_size(node) for node in near.code.calls(r"Linear\(") if node.callee == "Linear")
    return [each for each in sizes if each and each.value == size]


def layer_candidates(problem: Problem, cause_is_elsewhere: bool) -> Iterator[Candidate]:
    evidence = Evidence.GUESS if cause_is_elsewhere else Evidence.PLAUSIBLE
    for node in problem.related:
        yield from _swapped(node, evidence)
    if (found := failing_layer(problem)) is None:
        return
    layer, expected = found
    yield from _flattened(problem, layer, expected)
    others = dict.fromkeys([*problem.related, *layer.code.calls(_CONSTRUCTION, around=layer)])
    for actual in problem.sizes:
        if plain(actual) == expected.value or not _can_stand_for(actual, expected):
            continue
        title = f"Change the layer's size from {expected.node.brief} to {actual}"
        yield Candidate(title, expected.changed_to(actual), evidence)
        for other in others:  # The slip may as well be in the layer that gives this size.
            output = _output_size(other)
            if other != layer and output and output.value == plain(actual):
                yield from _swapped(other, evidence)
                new = expected.value if expected.value.isdecimal() else expected.node.text
                if _can_stand_for(new, output):
                    title = f"Change the output size of {other.brief} to {new}"
                    yield Candidate(title, output.changed_to(new), evidence)


def _can_stand_for(new: str, old: Size) -> bool:
    """A number replaces only a number, and a formula only a formula, over parameters that are in scope."""
    if new.isdecimal() or old.value.isdecimal():
        return new.isdecimal() and old.value.isdecimal()
    names = re.findall(r"(?<![\w.])[^\W\d]\w*", new)
    return bool(re.fullmatch(r"[\w.+\-*/() ]+", new)) and old.node.code.parameters_around(old.node) - {"self"} >= {
        *names
    }


def _swapped(layer: Node, evidence: Evidence) -> Iterator[Candidate]:
    first, second = layer.argument(0, *_INPUT), layer.argument(1, *_OUTPUT)
    if _WITH_TWO_SIZES.fullmatch(layer.callee) and first and second and first.text != second.text:
        edits = first.replaced(second.text) + second.replaced(first.text)
        yield Candidate(f"Swap the sizes of {layer.brief}", edits, evidence)


def _flattened(problem: Problem, layer: Node, expected: Size) -> Iterator[Candidate]:
    shape = problem.layer_input
    features = product(shape[1:])
    if layer.callee != "Linear" or len(shape) < 3 or features is None:
        return
    if (chained := _flatten_before(layer)) is not None:
        title, edits = f"Add a Flatten before {layer.brief}", chained
    elif problem.operands:
        operand = problem.operands[-1][0]
        title, edits = f"Flatten {operand.brief} with .flatten(1)", operand.followed_by(".flatten(1)")
    else:
        return
    if str(features) == expected.value:
        yield Candidate(title, edits, Evidence.SLIP)
    elif len(shape) >= _IMAGE_RANK and expected.value.isdecimal():
        title += f", and change the layer's size to {features}"
        yield Candidate(title, edits + expected.changed_to(features), Evidence.PLAUSIBLE)


def _flatten_before(layer: Node) -> Edits | None:
    """None unless the layer is one of a chain."""
    code, holder = layer.code, layer.parent
    if not (isinstance(holder.raw, cst.Element) or holder.parent.callee == "Sequential"):
        return None
    imports = Imports(code.text, layer.start)
    module = layer[cst.ensure_type(layer.raw, cst.Call).func].text.rpartition(".")[0]
    name = f"{module}.Flatten" if module else imports.need("torch.nn.Flatten")
    indent = code.source.lines.line(layer.span.line)[: layer.span.column]
    gap = " " if indent.strip() else f"\n{indent}"
    return spans_of(code.source, imports.edits()) + code.insertion(layer.start, f"{name}(),{gap}")
