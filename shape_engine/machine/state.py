"""The state of one run of the interpreter."""

from __future__ import annotations

import ast
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

from shape_engine.cancel import CancelToken
from shape_engine.guesses import Guess
from shape_engine.machine import budgets
from shape_engine.machine.catalog import Catalog
from shape_engine.machine.evaluator import Evaluator
from shape_engine.machine.findings import Finding, Message
from shape_engine.machine.observer import Observer
from shape_engine.machine.policy import Policy
from shape_engine.places import Node, Place, Reason
from shape_engine.sources.loader import NEVER_READ, Loader
from shape_engine.sources.module import Module
from shape_engine.sources.static_names import StaticNames
from shape_engine.symbolic import Condition, Facts, Flag, Shape, Size, Source, Symbol, Truth
from shape_engine.values import (
    ClassValue,
    Function,
    Instance,
    Journal,
    Opaque,
    OpaqueType,
    Scope,
    Store,
    Value,
    basis_of,
    unknown,
)

if TYPE_CHECKING:
    from shape_engine.machine.branches import Catcher, Exits

ERROR = "there is an error here"

_HISTORY = 60

Arguments: TypeAlias = Sequence[Value]
Keywords: TypeAlias = dict[str, Value]


class PathEnds(Exception):
    """This path does not go on: it raised, or left by `return`, `break` or `continue`."""


class Left(PathEnds):
    """The path goes on at a collector further out, which this must reach."""


class Run:
    def __init__(
        self,
        evaluator: Evaluator,
        policy: Policy,
        observer: Observer,
        registry: Catalog,
        loader: Loader,
        main: Module,
        cancel: CancelToken,
    ) -> None:
        self.evaluator = evaluator
        self.policy = policy
        self.observer = observer
        self.registry = registry
        self.loader = loader
        self.main = main
        self.cancel = cancel

        self.facts = Facts()
        self.journal = Journal()
        self.settings = Store()
        self.path: list[Condition] = []
        """The undecided tests that lead to the present statement."""
        self.pending_exits = 0
        self.collectors: list[Exits] = []
        """Those that are gathering, outermost first."""
        self.catchers: tuple[Catcher, ...] = ()
        """What an exception would meet, outermost first."""
        self.handling: Value = None
        """The exception whose handler is running."""
        self.looped: tuple[Value, ...] = ()
        """What stands for the present item of each loop of unknown length that is running."""
        self.positions: dict[tuple[Value, object], Value] = {}
        """What the item of a run of unknown length has been at each position that was read."""

        self.steps = self._work = 0
        self.step_limit = budgets.STEPS_PER_FUNCTION
        self.allowance: int | None = None
        """The step at which the imported helper that is running is abandoned."""
        self.fixed_points = 0
        self.generic = False
        """What is built now stands for all instances of its class."""
        self.constructing = 0
        self.muted = 0
        self.previewing = 0
        """The code that is running is not reached, and is run only for its hints."""
        self.splits = 0
        """How many of the tests in `path` only take the alternatives of a value in turn."""
        self.strict = False
        """Let a rule's own exception through."""

        self.scopes: dict[Module, Scope] = {}
        self.globals: dict[tuple[Module, str], Value] = {}
        self.modules: dict[Module | None, Any] = {}
        """How far the evaluator has got with each module's top level, and under None with the program's imports."""
        self.resolving: set[object] = set()
        """The imports and the annotated classes that are being looked into, which a cycle meets again."""
        self.importing = 0
        """Code of a top level or a class body is running out of turn."""
        self.registering = 0
        """A step of a top level is running for its effect."""
        self.natives: dict[str, Value] = {}
        """The objects of the standard library that hold state, such as `sys.modules`."""
        self.classes: dict[ast.ClassDef, ClassValue] = {}
        self.traits: dict[Value, Any] = {}
        """What each class does to the attributes of its instances."""
        self.written: dict[str, Scope] = {}
        """The modules of libraries that are written out in Python, by path."""
        self.option_names: dict[str, list[tuple[Source, str | None]]] = {}
        """The options that would like each name, with their longer names."""
        self.plain_reads: dict[tuple[Value, str], tuple[Value, ...]] = {}
        """The attributes that an object had when its `__getattribute__` gave this one as it is stored."""
        self.flags: dict[object, Flag] = {}
        self.joined: dict[tuple[Condition, Size, Size], Size] = {}
        self.joined_on: dict[Condition, list[Symbol]] = {}
        self.tests: dict[Truth, Place] = {}
        """Where each undecided test was last made."""

        self.history: deque[Shape] = deque(maxlen=_HISTORY)
        """The shapes that operators have lately been given."""
        self.clashes: set[Size] = set()
        """The differences of the sizes that have been reported."""
        self.main_input: str | None = None

    def step(self) -> None:
        self.steps += 1
        if self.steps > self.step_limit:
            self.policy.out_of_steps(self)
        if self.allowance is not None and self.steps > self.allowance:
            raise budgets.Abandoned
        if self.cancel.cancelled:
            self.cancel.check()

    def spend(self, items: int) -> None:
        """Count work that grows with the size of a value."""
        self._work += items
        while self._work >= budgets.ITEMS_PER_STEP:
            self._work -= budgets.ITEMS_PER_STEP
            self.step()

    @contextmanager
    def uncounted(self) -> Iterator[None]:
        """The steps inside do not count against the allowance of the call that is running."""
        outer, start, self.allowance = self.allowance, self.steps, None
        try:
            yield
        finally:
            self.allowance = None if outer is None else outer + self.steps - start

    @contextmanager
    def catching(self, catchers: tuple[Catcher, ...] = ()) -> Iterator[None]:
        """Run code under other handlers. Code that is run out of turn has none."""
        saved, self.catchers = self.catchers, catchers
        try:
            yield
        finally:
            self.catchers = saved

    @contextmanager
    def generically(self) -> Iterator[None]:
        saved, self.generic = self.generic, True
        try:
            yield
        finally:
            self.generic = saved

    def scope_of(self, module: Module) -> Scope:
        if module not in self.scopes:
            self.registry.need(self.loader.name_of(module))
            self.scopes[module] = Scope(module, None)
            self.scopes[module].born = 0
        return self.scopes[module]

    def can_import(self, name: str) -> bool:
        """A library that rules stand for need not be installed."""
        root = name.partition(".")[0]
        if self.registry.stands_for(name) or root in NEVER_READ or root in sys.stdlib_module_names:
            return True
        return self.loader.absolute(name) is not None or self.loader.has_extension(None, 0, name)

    def flag(self, key: object) -> Flag:
        """A test that has one outcome throughout the run."""
        if key not in self.flags:
            flag = self.flags[key] = Flag()
            if not isinstance(key, tuple):
                flag.serial, flag.is_free = -1, True
        return self.flags[key]

    def static_names(self, module: Module, shape_variables: Sequence[str] = ()) -> StaticNames:
        return StaticNames(self.loader, self.registry.libraries, module, shape_variables)


class Frame:
    """One call, or one evaluation of code at the top of a module or a class."""

    __slots__ = (
        "arguments", "breaks", "callee", "caller", "chains", "continues", "depth", "function", "generator",
        "has_raised", "has_wrong_rank", "loop_targets", "module", "node", "path_depth", "resumed", "returns", "run",
        "scope", "sizes", "watched", "yields",
    )  # fmt: skip

    def __init__(self, run: Run, scope: Scope, node: Node, caller: Frame | None = None) -> None:
        self.run = run
        self.scope = scope
        self.module = scope.module
        self.node = node
        """The operation that is being evaluated."""
        self.arguments: list[tuple[ast.expr, Value]] = []
        """The arguments of the latest call, with their source."""
        self.callee: ast.expr | None = None
        """The expression that is about to be called."""
        self.chains = 0
        self.has_wrong_rank = False
        self.has_raised = False
        """It certainly raised, and goes on only for its hints."""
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
        self.yields: Callable[[ast.expr, Value], object] | None = None
        """Hands what a `yield` gives to whoever is reading the generator."""
        self.generator: Store | None = None
        """Keeps the iterators and context managers that a suspended generator is in the middle of."""
        self.resumed: Callable[[], Value] | None = None
        """Gives the value of the `yield` at which the generator was suspended."""
        self.sizes: dict[object, Value] | None = None
        """The values of the names in the function's annotations."""

    @property
    def place(self) -> Place:
        frame = self
        while frame.module.is_written and frame.caller is not None:
            frame = frame.caller
        return Place(frame.module, frame.node)

    @property
    def previews(self) -> bool:
        """Whether code that is not reached from here is run all the same, for its hints."""
        return self.watched and not self.run.policy.knows_history

    def chain(self) -> Iterator[Frame]:
        frame: Frame | None = self
        while frame is not None:
            yield frame
            frame = frame.caller

    def go_on_unchecked(self) -> None:
        """What follows a certain `raise`, here and in the callers, never runs. It still gets hints."""
        for frame in self.chain():
            frame.has_raised = True
            if frame.function is None:
                break

    def unknown(self, why: str, type: OpaqueType | None = None) -> Opaque:
        return unknown(Reason(why, self.place), type)

    def evaluate(self, node: ast.expr) -> Value:
        return self.run.evaluator.evaluate(self, node)

    def execute(self, body: list[ast.stmt]) -> None:
        self.run.evaluator.execute(self, body)

    def assign(self, target: ast.expr, value: Value, is_shown: bool = True) -> None:
        self.run.evaluator.assign(self, target, value, is_shown)

    def call(self, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
        return self.run.evaluator.call(self, callee, args, kwargs)

    def call_method(self, receiver: Value, name: str, *args: Value) -> Value:
        evaluator = self.run.evaluator
        return evaluator.call(self, evaluator.attribute(self, receiver, name), args, {})

    def item(self, owner: Value, index: Value) -> Value:
        return self.run.evaluator.item(self, owner, index)

    def see(self, node: Node, value: Value, kind: str = "expression", before: Value = None) -> None:
        self.run.observer.value(self, node, value, kind, before)

    def guess(self, guess: Guess) -> bool:
        """Whether the guess may be made. If so, it counts as made."""
        return self.run.facts.ledger.guess(guess)

    def report(self, message: Message, operands: Sequence[Value] = (), layer: Instance | None = None) -> None:
        run = self.run
        if any(frame.has_raised for frame in self.chain()):
            return
        # A tensor whose shape could not be unpacked has the wrong rank for the lines after it too.
        if self.has_wrong_rank and message.code == "rank-mismatch":
            return
        self.has_wrong_rank |= message.code == "unpack-mismatch"
        if run.path and run.policy.basis_of_path(self):
            # That this path can be taken was a guess, and an error on it shows that it was wrong.
            if message.is_error:
                raise PathEnds
        elif not run.muted and not message.is_about_lost_sizes and run.policy.concerns(self, operands):
            own = tuple(frame.place for frame in self.chain() if not frame.module.is_written)
            stack, path = own or (self.place,), tuple(run.path)
            basis = run.facts.ledger.current | basis_of(run.facts, operands)
            run.observer.findings.append(
                Finding(message, stack, run.facts.copy(), operands, layer, path, self.chains > 0, self.arguments, basis)
            )

    def fail(self, code: str, template: str, *values: Value) -> Opaque:
        """Report an error here. The result stands for what the operation would have given."""
        self.report(Message(code, template, values))
        return self.unknown(ERROR)
