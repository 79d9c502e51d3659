"""Assignment, unpacking and `del`."""

from __future__ import annotations

import ast

from shape_engine.annotations import contracts
from shape_engine.evaluate import names
from shape_engine.machine.branches import each_case
from shape_engine.machine.joins import any_one, name_size
from shape_engine.machine.state import Frame, Left, PathEnds
from shape_engine.objects import attributes, exceptions, iteration, operators, subscripts
from shape_engine.symbolic import Expr, Role, Size, Symbol, Variadic, eq, variadic_index
from shape_engine.symbolic.rows import close, expose
from shape_engine.values import (
    ABSENT,
    ARRAY,
    Choice,
    DictValue,
    ListValue,
    Many,
    Opaque,
    SizeTuple,
    Tensor,
    Value,
    flattened,
    is_exact,
    item_of,
    settle_items,
)


def execute_assign(frame: Frame, node: ast.Assign) -> None:
    value = frame.evaluate(node.value)
    for target in node.targets:
        assign(frame, target, value)


def execute_annotated(frame: Frame, node: ast.AnnAssign) -> None:
    if node.value is not None:
        value = frame.evaluate(node.value)
        frame.node = node.value
        assign(frame, node.target, contracts.check_local(frame, node.annotation, value))


def checked_return(frame: Frame, node: ast.expr, value: Value) -> Value:
    annotation = getattr(frame.function and frame.function.node, "returns", None)
    if annotation is not None and frame.yields is None:
        frame.node = node
        contracts.check_local(frame, annotation, value, "the return annotation")
    return value


def execute_augmented(frame: Frame, node: ast.AugAssign) -> None:
    target = node.target
    place = None
    if isinstance(target, ast.Subscript):
        place = frame.evaluate(target.value), frame.evaluate(target.slice)
        frame.node = target
        old = subscripts.get(frame, *place)
        if frame.watched:
            frame.see(target, old)
    else:
        old = frame.evaluate(target)
    operand = frame.evaluate(node.value)
    frame.node = node
    result = operators.binary(frame, type(node.op), old, operand, in_place=True)
    if place is None:
        assign(frame, target, result)
    elif not isinstance(old, Tensor):
        frame.node = target
        subscripts.put(frame, *place, result)


def execute_delete(frame: Frame, node: ast.Delete) -> None:
    pending = node.targets[::-1]
    while pending:
        target = pending.pop()
        if isinstance(target, (ast.Tuple, ast.List)):
            pending += target.elts[::-1]
        elif isinstance(target, ast.Name):
            names.write(frame, target.id, ABSENT)
        elif isinstance(target, ast.Attribute):
            attributes.put(frame, frame.evaluate(target.value), attributes.private_name(frame, target.attr), ABSENT)
        elif isinstance(target, ast.Subscript):
            owner = frame.evaluate(target.value)
            subscripts.put(frame, owner, frame.evaluate(target.slice), ABSENT)


def assign(frame: Frame, target: ast.expr, value: Value, is_shown: bool = True) -> None:
    before: Value = None
    if isinstance(target, ast.Name):
        before = frame.scope.cells.get(target.id)
        if type(value) is Tensor or type(value) is Opaque:
            value = frame.run.policy.assigned(frame, target, value)
        if target.id not in frame.loop_targets:
            _name(frame, value, target.id)
        names.write(frame, target.id, value)
    elif isinstance(target, ast.Attribute):
        _name(frame, value, target.attr)
        owner = frame.evaluate(target.value)
        if isinstance(owner, Tensor) and target.attr == "data" and isinstance(value, Tensor):
            if owner.leaf is not None and isinstance(target.value, ast.Name) and value.shape != owner.shape:
                owner.leaf.is_certain = False  # Its module still holds the old description.
            assign(frame, target.value, value.restated(leaf=owner.leaf), is_shown=False)
        frame.node = target
        if isinstance(owner, Tensor) and target.attr == "shape" and owner.kind == ARRAY:
            assign(frame, target.value, frame.call_method(owner, "reshape", value), is_shown=False)
        attributes.put(frame, owner, attributes.private_name(frame, target.attr), value)
    elif isinstance(target, ast.Subscript):
        owner, index = frame.evaluate(target.value), frame.evaluate(target.slice)
        frame.node = target
        subscripts.put(frame, owner, index, value)
        return
    elif isinstance(target, ast.Starred):
        assign(frame, target.value, value)
        return
    elif isinstance(target, (ast.Tuple, ast.List)):
        star = next((i for i, element in enumerate(target.elts) if isinstance(element, ast.Starred)), None)
        frame.node = target
        seen: dict[str, Size] = {}
        for element, item in zip(target.elts, _unpack(frame, value, len(target.elts), star), strict=True):
            # `B, N, N = adjacency.shape` says that the matrix is square.
            if isinstance(item, Expr) and isinstance(element, ast.Name) and element.id.strip("_"):
                frame.run.facts.learn_equal(seen.setdefault(element.id, item), item)
            assign(frame, element, item)
        return
    if frame.watched and is_shown:
        frame.see(target, value, "binding", before)


def _name(frame: Frame, value: Value, name: str) -> None:
    """A size that has no name yet takes that of the first variable that holds it."""
    if isinstance(value, Expr) and isinstance(symbol := value.atom, Symbol) and symbol.role is Role.AXIS:
        if symbol.name is None and name.strip("_"):
            symbol.name = name
    elif frame.run.constructing and frame.function is not None and frame.function.owner is not None:
        name_size(value, name)


def distribute(items: tuple[Value, ...], count: int, star: int | None) -> list[Value]:
    """Items for `count` targets, of which the one at `star` takes those that are left over."""
    if star is None:
        return list(items)
    end = len(items) - (count - star - 1)
    return [*items[:star], ListValue(items[star:end]), *items[end:]]


def _unpack(frame: Frame, value: Value, count: int, star: int | None) -> list[Value]:
    def one(option: Value) -> Value:
        return tuple(_unpack_one(frame, option, count, star, is_certain=option is value))

    try:
        items = each_case(frame.run, value, one)
    except Left:
        raise
    except PathEnds:
        items = None
    if not isinstance(items, tuple) or len(items) != count:
        return [frame.unknown("these values could not be unpacked") for _ in range(count)]
    return list(items)


def _unpack_one(frame: Frame, value: Value, count: int, star: int | None, is_certain: bool) -> list[Value]:
    if isinstance(value, Opaque) and value.tensor is None and value.type != "tensor":
        if star is None:
            return [item_of(value, index) for index in range(count)]
        rest = frame.unknown("the length of this sequence is not known", "sequence")
        return [rest if i == star else item_of(value, i if i < star else i - count) for i in range(count)]
    if value is None or isinstance(value, (int, Expr)):
        exceptions.implicit(frame, "TypeError")
        raise PathEnds
    items = _fitted(frame, iteration.items_of(frame, value, exactly=count if star is None else None), count, star)
    edges = items if star is None else (*items[:star], *items[len(items) - (count - star - 1) :])
    if not is_exact(edges):
        raise PathEnds
    if len(items) == count if star is None else len(items) >= count - 1 or not is_exact(items):
        return distribute(items, count, star)
    if is_exact(items):
        exceptions.implicit(frame, "ValueError")
    # One alternative that does not fit is taken not to arrive here.
    if is_certain and is_exact(items) and not isinstance(value, (DictValue, str)):
        if isinstance(value, SizeTuple):
            frame.fail("unpack-mismatch", "{} names cannot take the {} sizes of {}", count, len(items), value)
        elif any(isinstance(item, Tensor) for item in items):
            frame.fail("unpack-mismatch", "{} names cannot take {} values", count, len(items))
    raise PathEnds


def _fitted(frame: Frame, items: tuple[Value, ...], count: int, star: int | None) -> tuple[Value, ...]:
    """The items, with what the number of targets says about their variadic or repeated part."""
    if is_exact(items):
        return items
    facts = frame.run.facts
    runs = [item for item in items if isinstance(item, Many)]
    if not runs:
        shape = SizeTuple(items)  # type: ignore[arg-type]
        assert variadic_index(shape) is not None
        opened = close(facts, shape, count) if star is None else expose(facts, shape, star, count - star - 1)
        for dim in shape if opened is None else ():
            if isinstance(dim, Variadic):
                frame.run.observer.blur(dim.place)
        return items if opened is None else opened
    missing = count - (len(items) - 1)
    if star is None and len(runs) == 1 and is_exact(runs[0].items) and missing >= 0:
        group, index = runs[0], items.index(runs[0])
        times, extra = divmod(missing, len(group.items))
        if not extra and facts.decide(eq(group.count, times)) is not False:
            if group.guard is not None:
                facts.assume(group.guard, bool(times))
                return settle_items(items, facts)
            facts.learn_equal(group.count, times)
            spelled = [iteration.at_position(frame, item, index + i) for i, item in enumerate(group.items * times)]
            return (*items[:index], *spelled, *items[index + 1 :])
    anything = any_one(frame.run, [item for item in flattened(items) if not isinstance(item, (Variadic, Choice))])
    first = next(index for index, item in enumerate(items) if isinstance(item, (Many, Variadic)))
    rest = [iteration.at_position(frame, anything, position) for position in range(first, count)]
    return (*items[:first], *rest)[:count] if star is None else items
