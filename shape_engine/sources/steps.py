"""A module's top level as a row of steps, each of which can be run alone, and which of them can affect a name."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from shape_engine.sources.module import Definition, Module, statements, target_names
from shape_engine.sources.queries import called_names, changed_names, last_line, mentioned_names
from shape_engine.syntax.nodes import remembered

Import = ast.Import | ast.ImportFrom
_WORD = re.compile(r"\w+")
_FEW_STEPS = 200
"""Up to this many, searching their texts is faster than making an index."""


class Guard(NamedTuple):
    """What must hold for a step to be reached: the test of an `if`, or that none of these steps of a `try` raises."""

    steps: tuple[Step, ...]
    holds: bool
    is_test: bool


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """A simple statement, a definition or a whole loop. For an `if`, it is just the test."""

    position: int
    statement: ast.stmt
    guards: tuple[Guard, ...]
    names: tuple[str, ...]
    """Those that it binds or deletes."""

    @property
    def code(self) -> list[ast.AST]:
        """What is evaluated when the step runs. The body of a class waits until its members are read."""
        node = self.statement
        if isinstance(node, ast.If):
            return [node.test]
        return [*node.decorator_list] if isinstance(node, Definition) else [] if isinstance(node, Import) else [node]


class TopLevel:
    def __init__(self, module: Module) -> None:
        self._module = module
        self.steps: list[Step] = []
        self.binders: dict[str, list[Step]] = defaultdict(list)
        self.stars: list[Step] = []
        self._affecting: dict[tuple[str, bool], list[Step]] = {}
        self._has_walrus = ":=" in module.text
        self._add(module.source.tree.body, ())
        self.binders = dict(self.binders)

    def _add(self, body: list[ast.stmt], guards: tuple[Guard, ...]) -> None:
        for node in body:
            if isinstance(node, ast.If):
                test = (self._step(node, guards),)
                self._add(node.body, (*guards, Guard(test, True, True)))
                self._add(node.orelse, (*guards, Guard(test, False, True)))
            elif isinstance(node, ast.Try) and _imports(node):
                self._add_try(node, guards)
            elif isinstance(node, ast.With) and _imports(node) and not any(item.optional_vars for item in node.items):
                self._add_attempts(node.body, guards)
            elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
                self._step(node, guards)

    def _add_attempts(self, body: list[ast.stmt], guards: tuple[Guard, ...]) -> tuple[Step, ...]:
        start = len(self.steps)
        for node in body:
            earlier = tuple(self.steps[start:])
            self._add([node], (*guards, Guard(earlier, True, False)) if earlier else guards)
        return tuple(self.steps[start:])

    def _add_try(self, node: ast.Try, guards: tuple[Guard, ...]) -> None:
        """A `try` around imports is taken apart, so that each of them can wait until its name is read."""
        handler = next((h for h in node.handlers if catches_import(h)), next(iter(node.handlers), None))
        if handler is None or isinstance(handler.body[-1], ast.Raise):
            self._add(node.body + node.orelse, guards)
        else:
            attempts = self._add_attempts(node.body, guards)
            self._add(handler.body, (*guards, Guard(attempts, False, False)))
            self._add(node.orelse, (*guards, Guard(attempts, True, False)))
        self._add(node.finalbody, guards)

    def _step(self, node: ast.stmt, guards: tuple[Guard, ...]) -> Step:
        parts = () if isinstance(node, ast.If) else statements([node])
        names = [name for part in parts for name in _bound_by(part)]
        if self._has_walrus and not isinstance(node, Definition):
            code = node.test if isinstance(node, ast.If) else node
            names += [inner.target.id for inner in ast.walk(code) if isinstance(inner, ast.NamedExpr)]
        step = Step(len(self.steps), node, guards, tuple(dict.fromkeys(names)))
        self.steps.append(step)
        for name in step.names:
            (self.stars if name == "*" else self.binders[name]).append(step)
        return step

    def text_of(self, node: ast.AST) -> str:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))  # type: ignore[union-attr]
        return "\n".join(self._module.source.lines[first - 1 : last_line(node)])  # type: ignore[arg-type]

    @cached_property
    def _texts(self) -> list[tuple[Step, str]]:
        steps = (step for step in self.steps if not isinstance(step.statement, Import))
        return [(step, self.text_of(_whole(step))) for step in steps]

    def _holding(self, name: str) -> Iterator[Step]:
        if len(self.steps) > _FEW_STEPS:
            return iter(self._by_word.get(name, ()))
        return (step for step, text in self._texts if name in text)

    @cached_property
    def _by_word(self) -> dict[str, list[Step]]:
        found: dict[str, list[Step]] = defaultdict(list)
        for step, text in self._texts:
            for word in set(_WORD.findall(text)):
                found[word].append(step)
        return found

    def writers(self, names: Iterable[str], uses: Callable[[ast.AST], frozenset[str]]) -> set[str]:
        """The functions, classes and aliases through which one of these names may be used so."""
        found: set[str] = set()
        pending: list[tuple[str, Callable[[ast.AST], frozenset[str]] | None]] = [(name, uses) for name in names]
        for name, test in pending:
            for step in self._holding(name):
                is_call = test is None and isinstance(step.statement, ast.FunctionDef | ast.AsyncFunctionDef)
                uses_of = test or (_used_by_function if is_call else mentioned_names)
                if not found.issuperset(step.names) and self._uses(_whole(step), name, uses_of):
                    pending += [(other, None) for other in step.names if other not in found]
                    found.update(step.names)
        return found

    def _uses(self, node: ast.AST, name: str, uses: Callable[[ast.AST], frozenset[str]]) -> bool:
        """Of a long definition, only the statements whose text holds the name are looked into."""
        if not isinstance(node, Definition):
            return name in remembered(node, uses)
        heading = (*node.decorator_list, *getattr(node, "bases", ()), *getattr(node, "keywords", ()))
        defaults = () if isinstance(node, ast.ClassDef) else (*node.args.defaults, *filter(None, node.args.kw_defaults))
        inside = (statement for statement in node.body if name in self.text_of(statement))
        return any(self._uses(part, name, uses) for part in (*heading, *defaults, *inside))

    def calling(self, names: Iterable[str]) -> set[Step]:
        """The steps that may call one of these names, or something that it holds."""
        return {step for name in names for step in self._holding(name) if self._calls(step, name)}

    def _calls(self, step: Step, name: str) -> bool:
        node = step.statement
        if isinstance(node, ast.ClassDef) and any(name in mentioned_names(p) for p in (*node.bases, *node.keywords)):
            return True
        uses = called_names if isinstance(node, ast.Assign | ast.AnnAssign | ast.If) else mentioned_names
        return any(name in remembered(code, uses) or name in remembered(code, changed_names) for code in step.code)

    def changing(self, name: str) -> list[Step]:
        """The steps that themselves set an attribute or an item of a name, or call a method for its effect."""
        return self._changes.get(name, [])

    @cached_property
    def _changes(self) -> dict[str, list[Step]]:
        found: dict[str, list[Step]] = defaultdict(list)
        for step in self.steps:
            for name in _changed_by(step):
                found[name].append(step)
        return dict(found)

    def affecting(self, name: str, is_thorough: bool) -> list[Step]:
        """The steps that change what a name holds, themselves or through functions of this module.

        If `is_thorough`, any use may be a change, and a use that changes nothing must still come in its turn.
        """
        if (name, is_thorough) not in self._affecting:
            names = self._aliases(name) if is_thorough else {name}
            found = self.calling(self.writers(names, mentioned_names if is_thorough else changed_names))
            found.update(step for other in names for step in self.changing(other))
            for other in names if is_thorough else ():
                uses = (s for s in self._holding(other) if not isinstance(s.statement, Definition) or s.code)
                found.update(s for s in uses if any(other in remembered(code, mentioned_names) for code in s.code))
            ordered = sorted(found, key=position_of)
            self._affecting.update({(other, is_thorough): ordered for other in names})
        return self._affecting[name, is_thorough]

    def _aliases(self, name: str) -> set[str]:
        """The names that may hold the same object, or one that it is part of."""
        found, pending = {name}, [name]
        for current in pending:
            for step in self._holding(current):
                held = remembered(step.statement, _linked)
                if current in held:
                    pending += (new := [other for other in held - found if not self._is_definition(other)])
                    found.update(new)
        return found

    def _is_definition(self, name: str) -> bool:
        return all(isinstance(step.statement, Definition | ast.Import) for step in self.binders.get(name, ()))

    @cached_property
    def dynamic(self) -> list[Step]:
        """The steps that may bind names which the source does not spell."""
        text = self._module.text
        ways = [name for name, sign in (("globals", "globals()"), ("sys", "sys.modules[")) if sign in text]
        found = {step for name in ways for step in self.affecting(name, True)}
        return sorted(found - {self.replacement}, key=position_of)

    @cached_property
    def replacement(self) -> Step | None:
        """The step that puts another object in the module's place."""
        for step in self.steps if "sys.modules[" in self._module.text else ():
            match step.statement:
                case ast.Assign([ast.Subscript(ast.Attribute(_, "modules"), ast.Name("__name__"))]):
                    return step
        return None

    @cached_property
    def is_lazy(self) -> bool:
        """Whether an object stands in for the module, and imports for type checkers say what its names are."""
        tests = (s.statement.test for s in self.steps if isinstance(s.statement, ast.If) and _imports(s.statement))
        return self.replacement is not None and any("TYPE_CHECKING" in ast.unparse(test) for test in tests)


def top_level(module: Module) -> TopLevel:
    found: TopLevel | None = module.memo.get(TopLevel)
    if found is None:
        found = module.memo[TopLevel] = TopLevel(module)
    return found


def position_of(step: Step) -> int:
    return step.position


def catches_import(handler: ast.ExceptHandler) -> bool:
    caught = {"Exception"} if handler.type is None else mentioned_names(handler.type)
    return not caught.isdisjoint(("ImportError", "ModuleNotFoundError", "Exception", "BaseException"))


def _used_by_function(node: ast.AST) -> frozenset[str]:
    """What it calls, changes or returns. A name that it only tests for or annotates with is left out."""
    results = (inner.value for inner in ast.walk(node) if isinstance(inner, ast.Return))
    return called_names(node).union(changed_names(node), *(_held_by(result) for result in results if result))


def _whole(step: Step) -> ast.AST:
    return step.statement.test if isinstance(step.statement, ast.If) else step.statement


def _imports(node: ast.stmt) -> bool:
    return any(isinstance(inner, Import) for inner in statements([node]))


def _changed_by(step: Step) -> Iterator[str]:
    node = step.statement
    if isinstance(node, Definition):
        callees = (d.func if isinstance(d, ast.Call) else d for d in node.decorator_list)
        yield from {name for c in callees if isinstance(c, ast.Attribute) for name in mentioned_names(c)}
    elif not isinstance(node, ast.If | Import):
        yield from remembered(node, changed_names)


def _linked(node: ast.stmt) -> frozenset[str]:
    return frozenset(
        () if isinstance(node, ast.If) else (name for part in statements([node]) for name in _linked_by(part))
    )


def _linked_by(node: ast.stmt) -> Iterator[str]:
    if isinstance(node, ast.Assign | ast.AnnAssign) and node.value and (held := [*_held_by(node.value)]):
        yield from held
        yield from _bound_by(node)


def _held_by(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.Name(name):
            yield name
        case ast.Subscript(inner) | ast.Attribute(inner):
            yield from _held_by(inner)
        case ast.Tuple(parts) | ast.List(parts) | ast.Dict(_, parts) | ast.BoolOp(_, parts):
            yield from (name for part in parts for name in _held_by(part))
        case ast.IfExp(_, one, other):
            yield from (*_held_by(one), *_held_by(other))


def _bound_by(node: ast.stmt) -> Iterator[str]:
    targets: Iterable[ast.expr] = ()
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
        case ast.Import(names) | ast.ImportFrom(names=names):
            yield from (alias.asname or alias.name.partition(".")[0] for alias in names)
        case ast.Assign() | ast.Delete():
            targets = node.targets
        case ast.AnnAssign(target, _, value) if value is not None:
            targets = (target,)
        case ast.AugAssign(target) | ast.For(target):
            targets = (target,)
        case ast.With(items):
            targets = (item.optional_vars for item in items if item.optional_vars)
        case ast.Match(_, cases):
            captures = (getattr(part, "name", None) for case in cases for part in ast.walk(case.pattern))
            yield from filter(None, captures)
    for target in targets:
        yield from target_names(target)
