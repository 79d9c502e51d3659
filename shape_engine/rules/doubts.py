"""When a requirement is neither proven nor refuted: is it still worth a word?"""

from __future__ import annotations

import ast
from dataclasses import replace

from shape_engine.machine.findings import Message
from shape_engine.rules.host import Host
from shape_engine.rules.signals import Failure
from shape_engine.symbolic import Condition, Expr, Role, Shape, Size, Symbol, Truth, default_of, evaluate, symbols_of
from shape_engine.symbolic.conditions import NonNegative, Not, Zero
from shape_engine.symbolic.division import split_multiples
from shape_engine.symbolic.evaluation import holds_by_default
from shape_engine.symbolic.terms import Compound, Traced, lone_symbol, ordered
from shape_engine.values import Tensor, is_parameter, is_parametric


def maker_of(size: object) -> tuple[str, str] | None:
    """The call that made a concrete axis, as spelled: `("nn", "Linear")`, `("", "model")`. None for any other axis."""
    node = size.place.node if isinstance(size, Traced) and size.place else None
    callee = node.func if isinstance(node, ast.Call) else None
    if isinstance(callee, ast.Attribute):
        return callee.value.id if isinstance(callee.value, ast.Name) else "...", callee.attr
    return ("", callee.id) if isinstance(callee, ast.Name) else None


def about_equality(host: Host, problem: Message, a: Size, b: Size) -> bool:
    """Whether the equality is plausible enough to learn. The hints must go on showing a clash that was reported."""
    difference = host.facts.simplest(host.facts.resolve(a - b))
    if isinstance(difference, int):
        return True

    def warn(code: str, tail: str) -> None:
        _doubt(host, replace(problem, code=code, template=f"{problem.template}. {tail}"))

    if all(symbol.role is Role.RIGID for symbol in difference.symbols):
        if not isinstance(_without_floors(difference), Expr):
            return True
        if not any(symbol.derived for symbol in difference.symbols) and not _is_factoring(difference):
            raise Failure(problem)
        if any(a in shape and b in shape for shape in _shapes_given(host)):
            warn("coincidental-size", "It works only if the two happen to be equal")
    elif is_parametric(difference):
        by_default = evaluate(difference, default_of)
        if by_default and _is_named(difference):
            _doubt(host, _by_default(problem, difference))
            return False
        if by_default is None and (_is_coincidence(difference) or _is_forced_to_one(a, b) or _swaps_axes(host, a, b)):
            warn("coincidental-size", "It works only if the two happen to be equal")
    elif _pins_batch(host, difference):
        warn("tied-axes", "That works for one size of the batch only")
        return False
    elif _ties_axes(host, problem, a, b) or _ties_axes(host, problem, b, a):
        warn("tied-axes", "That ties together two axes which have nothing to do with each other")
        return False
    return True


def _doubt(host: Host, message: Message) -> None:
    """A doubt is about the sizes that the code is likely to get. A branch that the defaults skip gets others."""
    if all(holds_by_default(test) is not False for test in host.path):
        host.warn(message)


def _is_named(size: Expr) -> bool:
    return all(symbol.name is not None for symbol in size.symbols)


def about_test(host: Host, problem: Message, test: Truth) -> None:
    inner = test.inner if isinstance(test, Not) else test
    fails = isinstance(test, Condition) and holds_by_default(test) is False
    if fails and isinstance(inner, (Zero, NonNegative)) and _is_named(inner.size):
        _doubt(host, _by_default(problem, inner.size))


def is_worth_keeping(test: Truth) -> bool:
    """A bound on a size that is itself not known, such as each convolution gives, would only slow the solver."""
    inner = test.inner if isinstance(test, Not) else test
    return not isinstance(inner, NonNegative) or all(s.role is not Role.UNKNOWN for s in inner.size.symbols)


def _by_default(problem: Message, size: Expr) -> Message:
    defaults = [(s, default_of(s)) for s in ordered(size.symbols)]
    sizes = ", ".join("{} = {}" for _ in defaults)
    values = [value for symbol, default in defaults for value in (symbol.expr, default)]
    template = f"{problem.template}, so it fails with the default sizes ({sizes})"
    return Message("default-size-mismatch", template, (*problem.values, *values), problem.clash)


def _without_floors(size: Size) -> Size | None:
    """A multiple of the size if no division left a remainder. None if it has other operations."""
    while isinstance(size, Expr):
        inner = next((atom for monomial, _ in size.terms for atom in monomial if isinstance(atom, Compound)), None)
        if inner is None:
            break
        times, rest = split_multiples(size, (inner,), 1)
        if inner.op != "//" or (isinstance(times, Expr) and any(inner in monomial for monomial, _ in times.terms)):
            return None
        size = times * inner.left + rest * inner.right
    return size


def _is_factoring(difference: Expr) -> bool:
    """Whether it says that one type parameter of a class is a product of others, as a width is of heads."""
    lengths = sorted(len(monomial) for monomial, _ in difference.terms)
    return len(lengths) == 2 and lengths[1] > 1 and all(symbol.is_setting for symbol in difference.symbols)


def _shapes_given(host: Host) -> list[Shape]:
    return [host.facts.shape(x.shape) for x in host.operands if isinstance(x, Tensor)]


def _is_coincidence(difference: Expr) -> bool:
    """Whether it says that one independent parameter is another, or a multiple of another."""
    if difference.const or len(difference.terms) != 2 or any(s.derived or s.cases for s in difference.symbols):
        return False
    if all(any("[" in getattr(atom, "path", "") for atom in monomial) for monomial, _ in difference.terms):
        return False
    if len({symbol.name for symbol in difference.symbols}) == 1:
        return False  # A field of a config, and its copy in a config inside that.
    if len({symbol.path.rpartition(".")[0] for symbol in difference.symbols if symbol.path} - {""}) > 1:
        return False  # The configs of a model's parts are made to fit each other.
    monomials = sorted((monomial for monomial, _ in difference.terms), key=len)
    # The fields of a config are often made to fit each other, as a width is to heads and their size.
    has_fields = any(symbol.path != symbol.name for symbol in difference.symbols)
    is_plain = all(isinstance(atom, Symbol) for monomial in monomials for atom in monomial)
    return is_plain and len(monomials[0]) == 1 and (len(monomials[1]) == 1 or not has_fields)


def _is_forced_to_one(a: Size, b: Size) -> bool:
    """Whether a product of sizes, such as a number of patches, would have to be 1."""
    other = b if a == 1 else a if b == 1 else None
    return isinstance(other, Expr) and len(other.terms) == 1 and not other.const and len(other.terms[0][0]) > 1


def _swaps_axes(host: Host, a: Size, b: Size) -> bool:
    """Whether the size that is wanted is on another axis of the very tensor that is given."""
    if not (symbols_of(a) and symbols_of(b)) or any(s.derived or s.cases for s in symbols_of(a) | symbols_of(b)):
        return False
    shapes = _shapes_given(host)
    return symbols_of(a).isdisjoint(symbols_of(b)) and any(len(s) >= 3 and a in s and b in s for s in shapes)


def _pins_batch(host: Host, difference: Expr) -> bool:
    """Whether it fixes the first axis of a layer's input, or makes it another of that input's axes."""
    batch = next((s for s in difference.symbols if s.position == (host.main_input, 0)), None)
    if batch is None or not any(len(shape) >= 2 and shape[0] is batch.expr for shape in host.history):
        return False
    times, rest = split_multiples(difference, (batch,), 1)
    others = symbols_of(times) | symbols_of(rest)
    is_sibling = (other := lone_symbol(-rest * times)) is not None and other.position is not None
    is_pinned = batch not in others and (
        rest == -times
        or (is_sibling and _same_input(batch, -rest * times))
        or (is_parametric(rest) and is_parametric(times) and not others.isdisjoint(_features(host)))
    )
    return is_pinned and not _come_with(batch, {symbol for symbol in others if symbol.role is Role.PARAMETER})


def _come_with(axis: Symbol, numbers: set[Symbol]) -> bool:
    """Whether one of the numbers is passed in the same call as the axis's tensor, so that it can be made to fit."""
    if axis.place is None or not numbers:
        return False
    signatures = (node for node in ast.walk(axis.place.module.source.tree) if isinstance(node, ast.arguments))
    beside = next((node.args + node.kwonlyargs for node in signatures if axis.place.node in node.args), [])
    return any(symbol.place is not None and symbol.place.node in beside for symbol in numbers)


def _features(host: Host) -> set[Symbol]:
    """The parameters that have sized an axis, other than the first, of some tensor."""
    sizes = (dim for shape in host.history for dim in shape[1:] if isinstance(dim, Expr))
    return {symbol for size in sizes for symbol in symbols_of(host.facts.resolve(size)) if is_parameter(symbol)}


def _same_input(axis: Symbol, other: Size) -> bool:
    positions = [symbol.position for symbol in symbols_of(other) if symbol.role < Role.PARAMETER]
    return bool(positions) and all(p and axis.position and p[0] == axis.position[0] for p in positions)


def _ties_axes(host: Host, problem: Message, free: Size, other: Size) -> bool:
    """Whether a size that follows an input is made equal to another axis of a tensor that has had both."""
    axes = [symbol for symbol in symbols_of(free) if not is_parameter(symbol)]
    is_broadcast = problem.code == "broadcast-mismatch"
    if not axes or any(s.role is not Role.AXIS or (s.may_be_one and is_broadcast) or not s.position for s in axes):
        return False
    shapes = _shapes_given(host)
    if isinstance(other, Expr) and is_parametric(other):
        # A square mask or bias pins two axes to one size on purpose.
        if any(shape.count(other) > 1 for shape in shapes):
            return False
        shapes += map(host.facts.shape, host.history)
    elif isinstance(other, int) or any(s.role is Role.UNKNOWN for s in other.symbols):
        return False
    elif problem.code != "matmul-mismatch":
        # Two inner axes may well be those of a square matrix, but the first is not one of them.
        shapes = [shape for shape in shapes if shape[:1] == (free,)]
    else:
        # A square matrix may be applied twice, or to itself. Queries and keys are two tensors that each have both axes.
        is_pair = len({id(x) for x in host.operands if isinstance(x, Tensor)}) == 2
        shapes = shapes if is_pair and all(free in shape and other in shape for shape in shapes) else []
    return any(len(shape) >= 3 and free in shape and other in shape for shape in shapes)
