"""Candidates that rearrange the axes of an operand where it is used."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from shapelens.fixes.fix import Candidate, Evidence
from shapelens.fixes.layers import failing_layer
from shapelens.fixes.problem import Problem, Shape, plain
from shapelens.fixes.syntax import Node

_PRODUCTS = ("matmul", "mm", "bmm")
_TRANSPOSED = re.compile(r"\.(?:T|mT|t\(\)|transpose\( *(?:-2, *-1|-1, *-2) *\))")
_REORDERINGS: dict[int, list[tuple[tuple[int, ...], str]]] = {
    2: [((1, 0), ".T")],
    3: [((0, 2, 1), ".transpose(1, 2)")],
    4: [((0, 3, 1, 2), ".permute(0, 3, 1, 2)"), ((0, 2, 3, 1), ".permute(0, 2, 3, 1)")],
}


def operand_candidates(problem: Problem) -> Iterator[Candidate]:
    for candidate in _by_operation(problem):
        if not _changes_target(problem, candidate):
            yield candidate


def _by_operation(problem: Problem) -> Iterator[Candidate]:
    operation, operands = problem.operation, problem.operands
    if operation is None or not operands:
        return
    if isinstance(getattr(operation.raw, "operator", None), cst.MatrixMultiply) or operation.callee in _PRODUCTS:
        if len(operands) > 1:
            yield from _for_product(problem, operands[0], operands[1])
    elif layer := failing_layer(problem):
        yield from _for_layer(problem, *operands[-1], layer[0].callee, layer[1].value)
    elif problem.diagnostic.code == "rank-mismatch":
        yield from _for_rank(problem, *operands[0])
    elif len(operands) > 1:
        yield from _for_broadcast(problem, operands[0], operands[1])


def _changes_target(problem: Problem, candidate: Candidate) -> bool:
    """`x.T += y` parses, but does not mean what `x += y` did."""
    operation = problem.operation
    if operation is None or not isinstance(operation.raw, cst.AugAssign):
        return False
    return candidate.edits[0][0] < operation[operation.raw.operator].span


def _followed(verb: str, node: Node, suffix: str, evidence: Evidence) -> Candidate:
    return Candidate(f"{verb} {node.brief} with {suffix}", node.followed_by(suffix), evidence)


def _transposed(problem: Problem, node: Node, shape: Shape, evidence: Evidence) -> Candidate:
    inner = node[node.raw.value] if isinstance(node.raw, cst.Attribute) else node.receiver
    if inner and node.text.startswith(inner.text) and _TRANSPOSED.fullmatch(node.text, len(inner.text)):
        return Candidate(f"Remove the transpose of {inner.brief}", node.replaced(inner.text), evidence)
    method = "swapaxes" if problem.is_numpy(node) else "transpose"
    return _followed("Transpose", node, ".T" if _rank(shape) == 2 else f".{method}(-2, -1)", evidence)


def _rank(shape: Shape) -> int | None:
    return None if any(axis.startswith(("...", "*")) for axis in shape) else len(shape)


def _for_product(problem: Problem, left: tuple[Node, Shape], right: tuple[Node, Shape]) -> Iterator[Candidate]:
    (_, first), (_, second) = left, right
    if len(first) > 1 and len(second) > 1:
        if first[-1] == second[-1]:
            yield _transposed(problem, *right, Evidence.SLIP)
        if first[-2] == second[-2]:
            yield _transposed(problem, *left, Evidence.PLAUSIBLE)


def _for_layer(problem: Problem, node: Node, shape: Shape, kind: str, expected: str) -> Iterator[Candidate]:
    """Offered only if the size that the layer needs is there, on another axis."""
    axis = -1 if kind in ("Linear", "LayerNorm", "RMSNorm", "LSTM", "GRU", "RNN") else 1
    for order, suffix in _REORDERINGS.get(_rank(shape) or 0, ()):
        if plain(shape[order[axis]]) == expected:
            moves_batch = order[0] != 0
            yield _followed("Transpose", node, suffix, Evidence.PLAUSIBLE if moves_batch else Evidence.SLIP)
    if expected == "1" and axis == 1:
        yield _expanded(problem, node, 1, 1, Evidence.SLIP)


def _for_rank(problem: Problem, node: Node, shape: Shape) -> Iterator[Candidate]:
    for axis in (0, 1):
        yield _expanded(problem, node, axis, 1, Evidence.GUESS)
    if "1" in shape and _rank(shape):
        yield _followed("Drop an axis of", node, f".squeeze({shape.index('1')})", Evidence.PLAUSIBLE)


def _for_broadcast(problem: Problem, left: tuple[Node, Shape], right: tuple[Node, Shape]) -> Iterator[Candidate]:
    (long, high), (short, low) = sorted([left, right], key=lambda operand: -len(operand[1]))
    if _rank(high) is None or _rank(low) is None:
        return
    extra = len(high) - len(low)
    for axis, size in enumerate(high):
        if size == "1" and high[:axis] + high[axis + 1 :] == low:
            suffix = f".squeeze({-1 if axis == len(low) else axis})"
            yield _followed("Drop an axis of", long, suffix, Evidence.PLAUSIBLE)
    for axis in range(len(low), 0, -1):
        for count in range(1, extra + 1):
            if _fits(high, low[:axis] + ("1",) * count + low[axis:]):
                yield _expanded(
                    problem, short, -1 if axis == len(low) and count == 1 else axis, count, Evidence.PLAUSIBLE
                )
    for (node, shape), (_, other) in ((right, left), (left, right)):
        if len(shape) > 1 and "1" not in shape[-2:] and _fits(other, (*shape[:-2], shape[-1], shape[-2])):
            yield _transposed(problem, node, shape, Evidence.GUESS)


def _fits(left: Shape, right: Shape) -> bool:
    """Whether two shapes broadcast, with no outer product."""
    pairs = list(zip(reversed(left), reversed(right), strict=False))
    return any(all(pair[side] in ("1", pair[1 - side]) for pair in pairs) for side in (0, 1)) and any(
        one == other != "1" for one, other in pairs
    )


def _expanded(problem: Problem, node: Node, axis: int, count: int, evidence: Evidence) -> Candidate:
    index = ", ".join((["..."] if axis < 0 else [":"] * axis) + ["None"] * count)
    suffix = f".unsqueeze({axis})" if count == 1 and not problem.is_numpy(node) else f"[{index}]"
    return _followed("Add an axis to" if count == 1 else "Add axes to", node, suffix, evidence)
