"""The parts of a file that are analysed one at a time, and the order in which callers come first."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from shape_engine.sources.module import Definition, Module, statements
from shape_engine.sources.queries import last_line
from shape_engine.sources.steps import Import
from shape_engine.syntax.nodes import remembered

T = TypeVar("T")
FunctionDef = ast.FunctionDef | ast.AsyncFunctionDef
SCRIPT = "<module>"

MAX_FACTORIES = 2


@dataclass(frozen=True, slots=True, eq=False)
class Unit:
    """A function or a method. With no node, the statements at the top of the file."""

    key: str
    node: FunctionDef | None = None
    owner: ast.ClassDef | None = None

    @property
    def is_constructor(self) -> bool:
        return self.owner is not None and self.node is not None and self.node.name == "__init__"


class Outline:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.units: dict[str, Unit] = {SCRIPT: Unit(SCRIPT)}
        self._add(module.source.tree.body, "", None)
        self.keys: dict[ast.AST, str] = {unit.node: key for key, unit in self.units.items() if unit.node}

    def _add(self, body: list[ast.stmt], prefix: str, owner: ast.ClassDef | None) -> None:
        for node in statements(body):
            if isinstance(node, ast.ClassDef):
                self._add(node.body, f"{prefix}{node.name}.", node)
            elif isinstance(node, FunctionDef):
                key = prefix + node.name
                while key in self.units:
                    key += "'"
                self.units[key] = Unit(key, node, owner)
                self._add(list(remembered(node, _inner_classes)), f"{key}.", None)

    def on_lines(self, first: int, last: int) -> list[Unit]:
        """The units that may have something to show on these lines."""
        found = [u for u in self.units.values() if u.node and u.node.lineno <= last and first <= last_line(u.node)]
        top = (node for node in self.module.source.tree.body if node.lineno <= last and first <= last_line(node))
        return found if all(isinstance(node, Definition | Import) for node in top) else [self.units[SCRIPT], *found]

    def at(self, line: int) -> Unit:
        return [self.units[SCRIPT], *self.on_lines(line, line)][-1]

    def body_of(self, unit: Unit) -> list[str]:
        node = unit.node
        return [] if node is None else self.module.source.lines[node.lineno - 1 : last_line(node)]

    def constructor_of(self, unit: Unit) -> Unit | None:
        """The last one that the unit's own class defines."""
        members = self._groups[unit.owner] if unit.owner else []
        return next((other for other in reversed(members) if other.is_constructor), None)

    @cached_property
    def spare_factories(self) -> set[str]:
        """A hundred factories would build their model a hundred times. These add nothing to the others."""
        classes = {unit.owner.name for unit in self.units.values() if unit.owner is not None}
        nodes = {
            k: u.node for k, u in self.units.items() if u.node and not u.owner and remembered(u.node, _only_builds)
        }
        mentions = {key: remembered(node, _mentions) for key, node in nodes.items()}
        factories = [key for key, node in nodes.items() if len(node.args.args) <= len(node.args.defaults)]
        helpers = nodes.keys() & set().union(*[mentions[key] for key in factories])
        helpers |= nodes.keys() & set().union(*[mentions[key] for key in helpers])
        public = [key for key in factories if key not in helpers]
        if len(public) <= MAX_FACTORIES:
            return set()
        used: set[str] = set()
        for key in public:
            if mentions[key] & classes <= used:
                helpers.add(key)
            used |= mentions[key] & classes
        return helpers

    def is_on_main_path(self, unit: Unit, entry_points: Sequence[str]) -> bool:
        """Whether a method is an entry point, or is named by one of its class."""
        prefix = unit.key.rpartition(".")[0]
        entries = (self.units.get(f"{prefix}.{name}") for name in entry_points)
        return any(e is unit or (e and e.node and _name(unit) in remembered(e.node, _mentions)) for e in entries)

    @cached_property
    def _groups(self) -> dict[Definition, list[Unit]]:
        """Each class with its methods, and each function with itself."""
        groups: dict[Definition, list[Unit]] = {}
        for unit in self.units.values():
            if unit.node is not None:
                groups.setdefault(unit.owner or unit.node, []).append(unit)
        return groups

    def _mentioned_by(self, node: Definition) -> set[str]:
        bases = [name for base in getattr(node, "bases", ()) for name in _mentions(base)]
        return {*bases}.union(*[remembered(unit.node, _mentions) for unit in self._groups[node] if unit.node])

    def with_callers(self, wanted: Iterable[Unit]) -> set[str]:
        """These units, and all that may reach them: the top level, and whatever names them, however indirectly."""
        bound = [(name, b.statement) for name, found in self.module.index.bindings.items() for b in found]
        bound += [(name, statement) for name, found in self.module.index.mutations.items() for statement in found]
        uses = [(name, remembered(node, _mentions)) for name, node in bound if not isinstance(node, FunctionDef)]
        uses += [(node.name, self._mentioned_by(node)) for node in self._groups]
        names = {group.name for unit in wanted if (group := unit.owner or unit.node)}
        while more := {name for name, mentions in uses if name not in names and not names.isdisjoint(mentions)}:
            names |= more
        return {SCRIPT} | {unit.key for node, units in self._groups.items() if node.name in names for unit in units}

    def in_order(self, entry_points: Sequence[str]) -> list[Unit]:
        """Callers before callees, as far as the names that each mentions tell. A class's methods stay together."""
        groups = self._groups
        ordered = [self.units[SCRIPT]]
        for node in _callers_first(list(groups), lambda node: node.name, self._mentioned_by):
            members = sorted(groups[node], key=lambda unit: _name(unit) in entry_points)
            methods = _callers_first(
                members, _name, lambda unit: remembered(unit.node, _mentions) if unit.node else set()
            )
            ordered += sorted(methods, key=lambda unit: not unit.is_constructor)
        return ordered


def _name(unit: Unit) -> str:
    return unit.node.name if unit.node else ""


def _inner_classes(node: FunctionDef) -> tuple[ast.stmt, ...]:
    return tuple(statement for statement in statements(node.body) if isinstance(statement, ast.ClassDef))


def _only_builds(node: FunctionDef) -> bool:
    """Whether a function returns something that it builds, and neither calls that nor makes a tensor."""
    if not isinstance(node.body[-1], ast.Return):
        return False
    assigned: set[str] = set()
    called: set[str] = set()
    for child in ast.walk(node):
        if isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            assigned.add(child.id)
        elif isinstance(child, ast.Call):
            callee = child.func.value if isinstance(child.func, ast.Attribute) else child.func
            is_method = isinstance(child.func, ast.Attribute) and getattr(callee, "id", "") not in ("torch", "np")
            called.update([] if is_method else [getattr(callee, "id", "")])
    return not (assigned & called or called & {"", "torch", "np"})


def _mentions(node: ast.AST) -> set[str]:
    """The names that code uses, other than to test a type or to annotate."""
    found: set[str] = set()
    if isinstance(node, ast.ClassDef):
        return set().union(
            *[_mentions(part) for part in (*node.bases, *node.body) if not isinstance(part, FunctionDef)]
        )
    pending: list[ast.AST] = [*node.body, *node.args.defaults] if isinstance(node, FunctionDef) else [node]
    while pending:
        child = pending.pop()
        if isinstance(child, ast.Name):
            found.add(child.id)
        elif isinstance(child, ast.Attribute):
            found.add(child.attr)
            pending.append(child.value)
        elif not (isinstance(child, ast.Call) and isinstance(child.func, ast.Name) and child.func.id == "isinstance"):
            pending += ast.iter_child_nodes(child)
    return found


def _callers_first(items: list[T], name: Callable[[T], str], mentions: Callable[[T], set[str]]) -> list[T]:
    """Reverse postorder. Later definitions tend to use earlier ones, so a cycle is entered from its last member."""
    named: dict[str, list[int]] = {}
    for index, item in enumerate(items):
        named.setdefault(name(item), []).append(index)

    def callees(index: int) -> Iterator[int]:
        return iter(sorted(other for mention in mentions(items[index]) for other in named.get(mention, ())))

    seen: set[int] = set()
    trees: list[list[int]] = []
    for root in reversed(range(len(items))):
        if root not in seen:
            seen.add(root)
            trees.append([])
            stack = [(root, callees(root))]
            while stack:
                child = next((other for other in stack[-1][1] if other not in seen), None)
                if child is None:
                    trees[-1].append(stack.pop()[0])
                else:
                    seen.add(child)
                    stack.append((child, callees(child)))
    return [items[index] for tree in reversed(trees) for index in reversed(tree)]
