"""The state of one run of the interpreter."""

from __future__ import annotations

import ast
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING, TypeAlias

from shape_engine.cancel import CancelToken
from shape_engine.interpreter import budgets
from shape_engine.places import Place, Reason
from shape_engine.rules.registry import Registry
from shape_engine.rules.signals import Message
from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module
from shape_engine.sources.static_names import StaticNames
from shape_engine.symbolic import Condition, Facts, Flag, Shape, Size, Symbol, Truth
from shape_engine.values import (
    ClassValue,
    Function,
    Instance,
    Journal,
    ListValue,
    Opaque,
    OpaqueType,
    Scope,
    Store,
    Value,
    unknown,
)

if TYPE_CHECKING:
    from shape_engine.interpreter.branches import Exits
    from shape_engine.interpreter.checkpoints import Checkpoint
    from shape_engine.interpreter.recall import Recollection
    from shape_engine.interpreter.seeds import Seeds
    from shape_engine.interpreter.transfers import Transfer

ERROR = "there is an error here"

Node: TypeAlias = ast.expr | ast.stmt | ast.arg
Arguments: TypeAlias = Sequence[Value]
Keywords: TypeAlias = dict[str, Value]


class PathEnds(Exception):
    """This path does not go on: it raised, or left by `return`, `break` or `continue`."""


@dataclass(frozen=True, slots=True, eq=False)
class Finding:
    """A message, with all that is needed to word it."""

    message: Message
    stack: tuple[Place, ...]
    """The operation first, then the calls that led to it."""
    facts: Facts
    operands: Sequence[Value] = ()
    layer: Instance | None = None
    path: tuple[Condition, ...] = ()
    is_in_chain: bool = False
    """The layer is one of several that the call runs."""
    arguments: Sequence[tuple[ast.expr, Value]] = ()
    """Those of the latest call, with their source."""


@dataclass(slots=True, eq=False)
class Sighting:
    """A value that an expression or a target had."""

    node: Node
    value: Value
    facts: Facts
    kind: str = "expression"
    """`expression`, `binding`, `parameter` or `return`."""
    before: Value = None
    path: tuple[Condition, ...] = ()
    is_reached: bool = True


class Log:
    """What a run has seen in the function that it is about."""

    def __init__(self) -> None:
        self.sightings: list[Sighting] = []
        self.findings: list[Finding] = []
        self.requirements: list[Truth] = []
        self.notes: dict[Node, list[str]] = {}
        self.layers: dict[Node, dict[int, tuple[Value, Value, Facts]]] = {}
        self.reached: set[Node] = set()
        """The operations that were run, and the functions that were entered."""
        self.missing: dict[Place, str] = {}
        self.malformed: dict[Place, str] = {}
        self.declared: set[ast.expr] = set()
        """The annotations that give shapes."""
        self.calls = 0
        """How many calls into source were made."""
        self.checkpoints: list[Checkpoint] = []
        self.inert: set[ast.stmt] = set()
        self.limits: set[str] = set()
        self.closures: dict[ast.AST, Function | None] = {}
        """The functions defined inside this one. None once one has been called."""


class Run:
    def __init__(self, registry: Registry, loader: Loader, main: Module, seeds: Seeds, cancel: CancelToken) -> None:
        self.registry = registry
        self.loader = loader
        self.main = main
        self.seeds = seeds
        self.cancel = cancel
        self.log = Log()
        self.facts = Facts()
        self.journal = Journal()
        self.settings = Store()
        self.path: list[Condition] = []
        """The undecided tests that lead to the present statement."""
        self.pending_exits = 0
        self.steps = 0
        self.step_limit = budgets.STEPS_PER_FUNCTION
        self.allowance: int | None = None
        """The step at which the imported helper that is running is abandoned."""
        self.call_depth = budgets.CALL_DEPTH
        self.fixed_points = 0
        self.generic = False
        self.constructing = 0
        self.muted = 0
        self.doubted = 0
        """Like `muted`, for a path that may be impossible but whose calls still count."""
        self.doubts: set[Size] = set()
        self.blurred: set[Place | None] = set()
        """The parameters about which too little was known at some point, so that a second pass may do better."""
        self.trusts_callers = True
        self.used_callers = False
        self.used_documentation = False
        self.strict = False
        """Let a rule's own exception through."""
        self.scopes: dict[Module, Scope] = {}
        self.globals: dict[tuple[Module, str], Value] = {}
        self.classes: dict[ast.ClassDef, ClassValue] = {}
        self.joined: dict[tuple[Condition, Size, Size], Size] = {}
        self.joined_on: dict[Condition, list[Symbol]] = {}
        self.fruitless: dict[ast.AST, int] = {}
        self.recalled: dict[object, list[Recollection]] = {}
        self.history: deque[Shape] = deque(maxlen=budgets.HISTORY)
        self.main_input: str | None = None
        self.transfers: dict[object, list[Transfer]] = {}
        self.tests: dict[Truth, Place] = {}
        """Where each undecided test was last made."""
        self.inner_steps = budgets.STEPS_FOR_INNER_LAYERS
        self.flags: dict[object, Flag] = {}
        self.executed: set[ast.AST] = set()

    def step(self) -> None:
        self.steps += 1
        if self.steps > self.step_limit:
            raise budgets.LimitReached(f"{self.step_limit:,} steps in one function")
        if self.allowance is not None and self.steps > self.allowance:
            raise budgets.Abandoned
        if self.cancel.cancelled:
            self.cancel.check()

    def scope_of(self, module: Module) -> Scope:
        if module not in self.scopes:
            self.scopes[module] = Scope(module, None)
        return self.scopes[module]

    def flag(self, key: object) -> Flag:
        """A test that has one outcome throughout the run."""
        if key not in self.flags:
            flag = self.flags[key] = Flag()
            flag.serial = flag.serial if isinstance(key, tuple) else -1
        return self.flags[key]

    def static_names(self, module: Module, shape_variables: Sequence[str] = ()) -> StaticNames:
        return StaticNames(self.loader, self.registry.libraries, module, shape_variables)


class Frame:
    """One call, or one evaluation of code at the top of a module or a class."""

    __slots__ = (
        "breaks", "call", "callee", "caller", "chains", "choices", "continues", "depth", "function", "has_wrong_rank",
        "is_discarded", "loop_targets", "module", "node", "path_depth", "returns", "run", "scope", "sizes", "watched",
        "yields",
    )  # fmt: skip

    def __init__(self, run: Run, scope: Scope, node: Node, caller: Frame | None = None) -> None:
        self.run = run
        self.scope = scope
        self.module = scope.module
        self.node = node
        """The operation that is being evaluated."""
        self.call: list[tuple[ast.expr, Value]] = []
        """The arguments of the latest call, with their source."""
        self.callee: ast.expr | None = None
        """The expression that is about to be called."""
        self.chains = self.choices = 0
        self.has_wrong_rank = False
        self.is_discarded: ast.expr | None = None
        """The expression whose value the present statement throws away."""
        self.caller = caller
        self.depth: int = caller.depth + 1 if caller else 0
        self.path_depth = len(run.path)
        self.function: Function | None = None
        self.watched = False
        """Its values are logged, to be shown."""
        self.returns: Exits | None = None
        self.breaks: Exits | None = None
        self.continues: Exits | None = None
        self.loop_targets: tuple[str, ...] = ()
        self.yields: ListValue | None = None
        self.sizes: dict[object, Value] | None = None
        """The values of the names in the function's annotations."""

    @property
    def place(self) -> Place:
        return Place(self.module, self.node)

    def chain(self) -> Iterator[Frame]:
        frame: Frame | None = self
        while frame is not None:
            yield frame
            frame = frame.caller

    def unknown(self, why: str, type: OpaqueType | None = None) -> Opaque:
        return unknown(Reason(why, self.place), type)

    def see(self, node: Node, value: Value, kind: str = "expression", before: Value = None) -> None:
        run = self.run
        path = tuple(run.path) if kind == "binding" else ()
        run.log.sightings.append(Sighting(node, value, run.facts, kind, before, path))

    def report(self, message: Message, operands: Sequence[Value] = (), layer: Instance | None = None) -> None:
        run = self.run
        # A tensor whose shape could not be unpacked has the wrong rank for the lines after it too.
        if self.has_wrong_rank and message.code == "rank-mismatch":
            return
        self.has_wrong_rank |= message.code == "unpack-mismatch"
        # Another file's code is taken to be right, so a branch in it that fails is one that this call does not take.
        abroad = takewhile(lambda frame: frame.module is not run.main, self.chain())
        is_arbitrary = any(getattr(getattr(test, "inner", test), "is_arbitrary", False) for test in run.path)
        if not (run.muted or run.doubted or is_arbitrary) and all(
            frame.path_depth == len(run.path) for frame in abroad
        ):
            stack = tuple(frame.place for frame in self.chain())
            finding = Finding(
                message, stack, run.facts.copy(), operands, layer, tuple(run.path), self.chains > 0, self.call
            )
            run.log.findings.append(finding)

    def fail(self, code: str, template: str, *values: Value) -> Opaque:
        """Report an error here. The result stands for what the operation would have given."""
        self.report(Message(code, template, values))
        return self.unknown(ERROR)
