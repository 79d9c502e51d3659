"""Candidates that mend a call on the way to the problem: a `flatten`, a `view` or a reduction."""

from __future__ import annotations

import re
from collections.abc import Iterator

from shapelens.fixes.fix import Candidate, Evidence
from shapelens.fixes.layers import Size, failing_layer, linear_layers
from shapelens.fixes.problem import Problem, product
from shapelens.fixes.syntax import Node

_REDUCTION = re.compile(r"(?:a|arg)?(?:max|min)|(?:nan)?(?:mean|median|sum)|all|any|logsumexp|norm|prod|std|var")
_BROADCASTS = ("broadcast-mismatch", "missing-keepdim", "outer-broadcast")


def cause_candidates(problem: Problem) -> Iterator[Candidate]:
    for call in problem.feeders:
        if call.callee == "flatten":
            yield from _start_dim(problem, call)
        elif call.callee in ("view", "reshape"):
            yield from _features(problem, call)
        elif _REDUCTION.fullmatch(call.callee):
            yield from _keepdim(problem, call)


def _start_dim(problem: Problem, call: Node) -> Iterator[Candidate]:
    tensor = call.receiver or call.argument(0, "input")
    start = call.argument(0 if call.receiver else 1, "start_dim")
    if tensor is None or (start and start.text != "0"):
        return
    positional = not call.argument(None, "input", "end_dim")
    edits = start.replaced("1") if start else call.given("1" if positional else "start_dim=1")
    title = "Flatten from axis 1, to keep the batch"
    yield Candidate(title, edits, Evidence.SLIP)
    features = product((problem.shape(tensor) or ())[1:])
    if features and (layer := failing_layer(problem)) and layer[1].value.isdecimal():
        title += f", and change the layer's size to {features}"
        yield Candidate(title, edits + layer[1].changed_to(features), Evidence.PLAUSIBLE)


def _features(problem: Problem, call: Node) -> Iterator[Candidate]:
    """The number in `view(-1, N)` or `view(batch, N)`. A layer is often built for the same wrong number."""
    if call.receiver is None or len(call.arguments) != 2:
        return
    size, shape = Size.of(call.arguments[1]), problem.shape(call.receiver) or ()
    if size is None or not size.value.isdecimal() or len(shape) < 3:
        return
    features = product(shape[1:])
    if features and str(features) != size.value:
        title = f"Change {size.node.brief} to {features} in the {call.callee}"
        yield Candidate(title, size.changed_to(features), Evidence.SLIP)
        for layer in linear_layers(call, size.value):
            if layer.node != size.node:
                edits = size.changed_to(features) + layer.changed_to(features)
                yield Candidate(f"{title} and in the layer", edits, Evidence.SLIP)


def _keepdim(problem: Problem, call: Node) -> Iterator[Candidate]:
    position = (call.receiver is None) + (call.callee == "norm")
    if call.argument(position, "dim", "axis") is None:
        return
    keyword = "keepdims" if problem.is_numpy(call) else "keepdim"
    given = call.argument(None, "keepdim", "keepdims")
    if given is None or given.text == "False":
        edits = given.replaced("True") if given else call.given(f"{keyword}=True")
        evidence = Evidence.SLIP if problem.diagnostic.code in _BROADCASTS else Evidence.GUESS
        yield Candidate(f"Pass {keyword}=True to {call.callee}", edits, evidence)
