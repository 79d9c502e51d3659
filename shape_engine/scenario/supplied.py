"""Shapes that comments give to values which a program loses: `for x, y in loader:  # x: [B, 3, 32, 32]  # y: [B]`.

A comment counts only if it names the variable, or starts with `shape`. It never changes a size that is known.
"""

from __future__ import annotations

import ast
import re

from shape_engine.annotations import Axis, trailing_shape
from shape_engine.annotations.contract import ShapePattern
from shape_engine.guesses import Guess
from shape_engine.machine.state import Frame
from shape_engine.objects import kinds
from shape_engine.places import Place, Reason
from shape_engine.sources.module import Module, statements
from shape_engine.sources.queries import last_line
from shape_engine.symbolic import Role, Size, Symbol, sizes_of
from shape_engine.values import ABSENT, Opaque, Scope, Tensor, Value, is_lost, unknown_size

_MAY_SUPPLY = re.compile(r"\S.*#\s*(?:[\w.]+\s*:|shape\b).*[\[(,]")
_NEXT_REMARK = re.compile(r"(?:\s#+|(?<=[\])])[,;])(?=\s*\w+\s*:)")
_SHAPE = re.compile(r"#\s*shape\b", re.IGNORECASE)


class Supplier:
    def __init__(self) -> None:
        self._sizes: dict[tuple[Module, int, str], Size] = {}

    def supplied(self, frame: Frame, target: ast.Name, value: Opaque | Tensor) -> Value:
        module = frame.module
        if _patterns not in module.memo:
            module.memo[_patterns] = _patterns(module)
        pattern: ShapePattern | None = module.memo[_patterns].get(target)
        if pattern is None or (isinstance(value, Opaque) and value.type not in (None, "tensor")):
            return value
        tensor = value.as_tensor() if isinstance(value, Opaque) else value
        shape = frame.run.facts.shape(tensor.shape)
        known = sizes_of(shape)
        if known is not None and (len(known) != len(pattern) or not any(map(is_lost, known))):
            return value
        if len(shape) - 1 > len(pattern):
            return value
        sizes = [self._size(frame, target, axis) for axis in pattern if isinstance(axis, Axis)]
        if known is not None:
            sizes = [new if is_lost(old) else old for old, new in zip(known, sizes, strict=True)]
        return tensor.replace(shape=tuple(sizes), layout=None).resting_on(Guess.COMMENTED.bit)

    def _size(self, frame: Frame, target: ast.Name, axis: Axis) -> Size:
        """A name means the number that the program has under it. Any other is one size on its line."""
        place, node = Place(frame.module, target), axis.size
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            return node.value
        if not isinstance(node, ast.Name):
            return unknown_size(Reason("the comment gives no number or name for this size", place))
        value = _variable(frame, node.id)
        if isinstance(value, int) and (size := kinds.as_size(frame, value)) is not None:
            return size
        key = frame.module, target.lineno, node.id
        if key not in self._sizes:
            self._sizes[key] = Symbol(node.id, Role.AXIS, place=place).expr
        return self._sizes[key]


def _variable(frame: Frame, name: str) -> Value:
    scope: Scope | None = frame.scope
    while scope is not None and name not in scope.cells:
        scope = scope.parent
    return ABSENT if scope is None else scope.cells[name]


def _patterns(module: Module) -> dict[ast.Name, ShapePattern]:
    source, found = module.source, dict[ast.Name, ShapePattern]()
    lines = {number for number, line in enumerate(source.lines, 1) if "#" in line and _MAY_SUPPLY.search(line)}
    for node in _assignments(source.tree.body) if lines else ():
        targets = [node.target] if isinstance(node, ast.For) else node.targets
        end = last_line(node.iter if isinstance(node, ast.For) else node)
        names = [each for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)]
        names = [each for each in names if isinstance(each.ctx, ast.Store)]
        for comment in filter(None, map(source.comment, sorted(lines & {node.lineno, end}))):
            first, *others = _NEXT_REMARK.split(comment[1])
            for remark in (first, *(f"#{other}" for other in others)):
                stated = trailing_shape(remark)
                if stated is not None and all(isinstance(axis, Axis) for axis in stated.shape):
                    is_for_any = len(names) == 1 and _SHAPE.match(remark)
                    found |= {each: stated.shape for each in names if is_for_any or each.id == stated.name}
    return found


def _assignments(body: list[ast.stmt]) -> list[ast.Assign | ast.For]:
    found: list[ast.Assign | ast.For] = []
    for statement in statements(body):
        if isinstance(statement, ast.Assign | ast.For):
            found.append(statement)
        elif isinstance(statement, ast.FunctionDef | ast.ClassDef):
            found += _assignments(statement.body)
    return found
