"""The few questions on which a view and a scenario differ."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from shape_engine.machine import budgets, reachability
from shape_engine.sources.module import Module
from shape_engine.symbolic import Dim, Truth
from shape_engine.values import ABSENT, ClassValue, Function, Instance, Opaque, Tensor, Value

if TYPE_CHECKING:
    from shape_engine.machine.state import Arguments, Frame, Keywords, Run


class Policy:
    """These answers are exact: what is not known stays so, and every call is followed."""

    knows_history = True
    """The run starts where the program does, so it has seen all that changed a global."""
    steps_at_top: int | None = None
    """After this many, a statement of a top level that is run out of turn is abandoned."""

    def out_of_steps(self, run: Run) -> None:
        """The run has passed its `step_limit`. To go on, raise that and return."""
        raise budgets.LimitReached(f"{run.step_limit:,} steps in one function")

    def flag(self, frame: Frame, name: str) -> Truth:
        """A state of a library that the code has not set, such as `training`."""
        state = frame.run.registry.conventions.initial_flags.get(name)
        return frame.run.flag(name) if state is None else state

    def lists_members(self, frame: Frame) -> bool:
        """Whether `modules()`, `apply` and their kin walk through a model."""
        return True

    def longest_range(self, frame: Frame) -> int:
        """A longer `range` is run to a fixed point."""
        return budgets.SEQUENCE_LENGTH

    def longest_loop(self) -> int:
        """The same for any other loop."""
        return budgets.SEQUENCE_LENGTH

    def pace(self, frame: Frame, is_uniform: bool) -> Callable[[], bool] | None:
        """For a loop that starts now: a test, made before each turn, of whether to take the rest together.

        The items of a loop that `is_uniform` differ only in their numbers.
        """
        return None

    def basis_of_path(self, frame: Frame) -> int:
        """The guesses on which it rests that the present path can be taken. Asked only under an undecided test."""
        return reachability.basis(frame)

    def runs_hooks_of(self, frame: Frame, module: Module) -> bool:
        """Whether to run what a module's classes do behind the scenes: `__setattr__`, `__new__` and their kin."""
        return True

    def concerns(self, frame: Frame, operands: Sequence[Value]) -> bool:
        """Whether an operation on these values is among those that the run asks about."""
        return True

    def tracks_containers(self, frame: Frame) -> bool:
        """Whether all that happens to a `defaultdict` or a `deque` that is made now will be seen."""
        return True

    def call(self, frame: Frame, spelling: str, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
        """A call that is written in the source. `spelling` is the callee's last two names, such as `self.act`."""
        return frame.call(callee, args, kwargs)

    def follow(self, frame: Frame, function: Function, values: dict[str, Value], body: Callable[[], Value]) -> Value:
        """The result of a function in source for these values of its parameters. `body` runs it."""
        return body()

    def called(self, frame: Frame, function: Function, values: dict[str, Value]) -> None:
        """A function in source got these values, whether or not it is followed."""

    def stand_in(self, frame: Frame, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
        """The result of a callee that is not known, or ABSENT to leave it unknown."""
        return ABSENT

    def unknown_attribute(self, frame: Frame, owner: Opaque, name: str) -> Value:
        """An attribute of a value that is not known to be a tensor."""
        return self.field(frame, owner, name)

    def is_array(self, frame: Frame, owner: Opaque, index: Value) -> bool:
        """Whether to take a value that is not known for an array, since it is indexed like one."""
        return isinstance(index, Tensor)

    def field(self, frame: Frame, owner: Opaque, name: str, is_key: bool = False, is_optional: bool = False) -> Value:
        """The field of an unknown object, or the entry of an unknown mapping. It is the same one each time."""
        found = owner.cells.get(name, owner.children.get(name, ABSENT))
        if found is ABSENT:
            found = owner.child(name, name, f"{owner.path}.{name}")
            found.key = name if is_key and name.isidentifier() else None
        return found

    def rejected(self, frame: Frame, why: str) -> Value:
        """What a program gets from a command line that it would not accept."""
        return frame.unknown(f"the program would reject these arguments: {why}")

    def unset_attribute(self, frame: Frame, owner: Instance, name: str) -> Value:
        """What stands for an attribute that the run has not seen set."""
        return frame.unknown(f"the attribute `{name}` is not set")

    def assigned(self, frame: Frame, target: ast.Name, value: Opaque | Tensor) -> Value:
        """What a variable gets for a value that is, or may be, a tensor."""
        return value

    def constructed(self, frame: Frame, instance: Instance) -> None:
        """An instance's constructor has returned."""

    def any_instance(self, frame: Frame, cls: ClassValue, sizes: dict[str, Dim]) -> Value:
        """What stands for an instance of which only an annotation is known."""
        return frame.unknown(f"this `{cls.node.name}` is not known")
