"""An instance that stands for all of its class may have been changed since it was built."""

from __future__ import annotations

import ast
from collections.abc import Collection

from shape_engine.guesses import Guess
from shape_engine.machine.joins import is_size
from shape_engine.machine.state import Frame
from shape_engine.objects import classes
from shape_engine.places import Place, Reason
from shape_engine.sources.module import class_index, statements
from shape_engine.symbolic import Flag, Symbol, Variadic, lone_symbol
from shape_engine.syntax.nodes import remembered
from shape_engine.values import (
    ABSENT,
    Choice,
    ClassValue,
    DictValue,
    Instance,
    ListValue,
    Tensor,
    Value,
    alternatives,
    unknown,
    unknown_size,
)

_GROWING = frozenset(("append", "extend", "update", "insert", "pop", "clear", "add", "setdefault"))
Change = tuple[str, ast.FunctionDef, ast.stmt]


def allow_for_later_changes(frame: Frame, instance: Instance, cls: ClassValue, executed: Collection[ast.AST]) -> None:
    """Widen each attribute that a method changes, unless that method ran as a part of the construction."""
    run = frame.run
    for owner in classes.ancestry(frame, cls):
        if isinstance(owner, ClassValue) and owner.scope.module is cls.scope.module:
            done: set[str] = set()
            for name, method, statement in remembered(owner.node, _changes):
                value = instance.cells[name] if name in instance.cells else _shared_state(frame, cls, name)
                is_off = value is False and name in run.registry.conventions.memory_switches
                if is_off and frame.guess(Guess.EAGER):
                    continue
                if value is not ABSENT and method not in executed and name not in done:
                    done.add(name)
                    reason = Reason(f"`{method.name}` changes `self.{name}`", Place(owner.scope.module, statement))
                    run.journal.write(instance, name, _widened(frame, value, name, reason))
    for key, value in list(instance.cells.items()):
        if isinstance(key, str) and any(_is_placeholder(frame, option, value) for option in alternatives(value)):
            reason = Reason(f"`self.{key}` starts as a placeholder, which other code fills", instance.place)
            run.journal.write(
                instance, key, unknown(reason) if isinstance(value, Choice) else _widened(frame, value, key, reason)
            )


def _is_placeholder(frame: Frame, option: Value, whole: Value) -> bool:
    if isinstance(option, Tensor):
        return 0 in option.shape
    return whole is None and not frame.guess(Guess.UNSET)


def _shared_state(frame: Frame, cls: ClassValue, name: str) -> Value:
    """The plain value that a class gives to its instances until they have their own, or ABSENT."""
    owners = (owner for owner in classes.ancestry(frame, cls) if isinstance(owner, ClassValue))
    owner = next((owner for owner in owners if name in class_index(owner.node).bindings), None)
    is_plain = owner and isinstance(class_index(owner.node).bindings[name][-1].statement, (ast.Assign, ast.AnnAssign))
    return classes.own_member(frame, owner, name) if owner and is_plain else ABSENT


def _widened(frame: Frame, value: Value, name: str, reason: Reason) -> Value:
    if value is None:
        later = unknown(reason)
        later.may_be_none = False
        return Choice(Flag(default=True), None, later)
    if isinstance(value, bool):
        return Flag(default=value)
    if isinstance(value, Tensor):
        shape = frame.run.facts.shape(value.shape)
        is_placeholder = 0 in shape
        dims = [dim if isinstance(dim, Variadic) else unknown_size(reason) for dim in shape]
        return unknown(reason).as_tensor().replace(kind=value.kind) if is_placeholder else value.with_shape(*dims)
    if is_size(value) and lone_symbol(value) is None:
        return Symbol(name, low=None, reason=reason, place=reason.place).expr
    is_state = isinstance(value, (ListValue, DictValue, float, str))
    return unknown(reason, "number" if isinstance(value, float) else None) if is_state else value


def _changes(node: ast.ClassDef) -> list[Change]:
    found: list[Change] = []
    for method in node.body:
        if isinstance(method, ast.FunctionDef) and method.name != "__init__":
            for statement in statements(method.body):
                found += [(name, method, statement) for name in _changed_by(statement)]
    return found


def changed_attributes(method: ast.FunctionDef | ast.AsyncFunctionDef) -> frozenset[str]:
    return frozenset(name for statement in statements(method.body) for name in _changed_by(statement))


def _changed_by(statement: ast.stmt) -> list[str]:
    targets: list[ast.expr] = []
    match statement:
        case ast.Assign(assigned, value) if not _keeps_shape(assigned[0], value):
            targets = [e for target in assigned for e in (target.elts if isinstance(target, ast.Tuple) else [target])]
        case ast.AugAssign(target) | ast.AnnAssign(target):
            targets = [target]
        case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method in _GROWING:
            targets = [owner]
    targets = [_container(target) for target in targets]
    return [
        t.attr
        for t in targets
        if isinstance(t, ast.Attribute) and isinstance(t.value, ast.Name) and t.value.id == "self"
    ]


def _keeps_shape(target: ast.expr, value: ast.expr) -> bool:
    """`self.table = self.table.to(device)`, or None, after which nothing can use it as a tensor."""
    match value:
        case ast.Constant(None):
            return True
        case ast.Call(ast.Attribute(ast.Attribute(_, name), "to" | "type_as" | "cuda" | "float" | "detach")):
            return isinstance(target, ast.Attribute) and target.attr == name
    return False


def _container(target: ast.expr) -> ast.expr:
    """To set an item is to change what holds it."""
    while isinstance(target, ast.Subscript):
        target = target.value
    return target
