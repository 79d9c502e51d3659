"""What a run has seen in the function that it is about."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import NamedTuple

from shape_engine.machine.observer import Observer
from shape_engine.machine.state import Frame
from shape_engine.places import Node, Place
from shape_engine.rules.listing import is_inside
from shape_engine.sources.module import Definition, Module
from shape_engine.symbolic import Condition, Facts, Truth
from shape_engine.values import Function, Value

MEMBERS = "_modules"
"""Among the names that were read: the list of some module's layers and parameters."""


@dataclass(slots=True, eq=False)
class Sighting:
    """A value that an expression or a target had."""

    node: Node
    value: Value
    facts: Facts
    kind: str = "expression"
    """`expression`, `binding`, `parameter`, `return` or `layer`."""
    before: Value = None
    path: tuple[Condition, ...] = ()
    is_reached: bool = True


class Checkpoint(NamedTuple):
    """What stood before a statement."""

    variables: dict[object, Value]
    facts: Facts
    site_facts: Facts
    """The facts that went on to learn from the statements after it."""
    is_pristine: bool
    """No object has been changed since the function was entered."""


class Log(Observer):
    def __init__(self) -> None:
        super().__init__()
        self.sightings: list[Sighting] = []
        self.requirements: list[Truth] = []
        self.notes: dict[Node, list[str]] = {}
        self.layers: dict[Node, dict[int, tuple[Value, Value, Facts]]] = {}
        self.outputs: list[tuple[Value, Sighting]] = []
        """Each layer that is written in a container by this function or its constructor, with what it gave."""
        self.reached: dict[Node, Module] = {}
        """The operations that were run, and the functions that were called."""
        self.lasting: set[Node] = set()
        """Those of the main module that ran for a global or a class's member, whose value outlasts this view."""
        self.missing: dict[Place, str] = {}
        self.malformed: dict[Place, str] = {}
        self.declared: set[ast.expr] = set()
        """The annotations that give shapes."""
        self.blurred: set[Place | None] = set()
        """The parameters about which too little was known at some point, so that a second pass may do better."""
        self.calls = 0
        """How many calls into source were made."""
        self.checkpoints: list[Checkpoint] = []
        self.contained: set[ast.stmt] = set()
        """The statements that only bound their own targets, to things that lend no size a name."""
        self.inert: set[ast.stmt] = set()
        """Those that only bound tensors to variables, and taught nothing about what they read."""
        self.completed = 0
        """How many of the function's first statements ran to their end, under the usual settings."""
        self.variables: set[object] = set()
        self.closures: dict[ast.AST, Function | None] = {}
        """The functions defined inside this one. None once one has been called."""

    def value(self, frame: Frame, node: Node, value: Value, kind: str, before: Value) -> None:
        run = frame.run
        path = tuple(run.path) if kind == "binding" else ()
        self.sightings.append(Sighting(node, value, run.facts, kind, before, path, not run.previewing))

    def mark(self) -> int:
        return len(self.sightings)

    def retract(self, mark: int) -> None:
        del self.sightings[mark:]

    def defined(self, frame: Frame, function: Function) -> None:
        if frame.watched and frame.function is not None:
            self.closures.setdefault(function.node, function)

    def watches(self, frame: Frame, function: Function) -> bool:
        node, scope = function.node, function.scope
        is_inner = node in self.closures or (
            isinstance(node, ast.Lambda) and any(f.watched and f.scope in (scope, scope.parent) for f in frame.chain())
        )
        if is_inner:
            self.closures[node] = None
        return is_inner

    def reach(self, frame: Frame, module: Module, node: Node) -> None:
        self.reached[node] = module
        if frame.run.importing and module is frame.run.main:
            self.lasting.add(node)

    def chained(self, frame: Frame, layer: Value, result: Value) -> None:
        if frame.watched and frame.chains == 1:
            self.layers.setdefault(frame.node, {})[id(layer)] = (layer, result, frame.run.facts)

    def listed(self, frame: Frame, place: Place, layer: Value, before: Value, result: Value) -> None:
        if frame.watched and place.module is frame.module and (home := _home(frame, place.node)):
            self.reached[home] = frame.module
            run = frame.run
            self.outputs.append(
                (layer, Sighting(place.node, result, run.facts, "layer", before, (), not run.previewing))
            )

    def requirement(self, test: Truth) -> None:
        self.requirements.append(test)

    def note(self, frame: Frame, text: str) -> None:
        if frame.watched:
            self.notes.setdefault(frame.node, []).append(text)

    def missing_rule(self, place: Place, name: str) -> None:
        self.missing.setdefault(place, name)

    def annotation(self, place: Place, problem: str | None) -> None:
        if problem is not None:
            self.malformed[place] = problem
        elif isinstance(place.node, ast.expr):
            self.declared.add(place.node)

    def blur(self, place: Place | None) -> None:
        self.blurred.add(place)


def _home(frame: Frame, node: Node) -> Node | None:
    """The code around a node, if it is the frame's own or its constructor. A helper has other callers too."""
    function = frame.function
    homes: list[Node]
    if function is None:
        homes = [each for each in frame.module.source.tree.body if not isinstance(each, Definition)]
    else:
        members = function.owner.node.body if function.owner else []
        homes = [function.node, *(each for each in members if getattr(each, "name", "") == "__init__")]
    return next((home for home in homes if is_inside(node, home)), None)
