"""The view's answers: follow what is worth it, and guess where that shows more."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from shape_engine.guesses import Guess
from shape_engine.infer import callees, configs, inputs, relevance, seeding, unknowns, upkeep
from shape_engine.infer.log import MEMBERS, Log
from shape_engine.infer.seeds import Seeds
from shape_engine.infer.summaries import Summaries
from shape_engine.machine import budgets
from shape_engine.machine.policy import Policy
from shape_engine.machine.state import Arguments, Frame, Keywords
from shape_engine.objects import kinds
from shape_engine.sources.module import Module
from shape_engine.symbolic import Dim, Truth
from shape_engine.values import ABSENT, ClassValue, External, Function, Instance, Opaque, Tensor, Value


class ViewPolicy(Policy):
    """One for each view."""

    knows_history = False
    steps_at_top = budgets.STEPS_AT_TOP

    def __init__(self, log: Log, seeds: Seeds, summaries: Summaries | None = None) -> None:
        self.log = log
        self.seeds = seeds
        self.summaries = summaries or Summaries()
        self.layer_steps = budgets.STEPS_FOR_LAYERS
        """The step from which the layers inside layers, and those from other files, are no longer followed."""
        self.is_rationed = False
        """Another function of this file has run out of steps, so this one keeps half of its own for its own lines."""
        self.follows_builders = True
        """Whether to follow a call that gets no tensor."""
        self._built_by: set[ast.AST] = set()
        self._blind_calls: dict[ast.AST, int] = {}

    def flag(self, frame: Frame, name: str) -> Truth:
        is_mode = name in frame.run.registry.conventions.compiling_flags
        return False if is_mode and frame.guess(Guess.EAGER) else frame.run.flag(name)

    def lists_members(self, frame: Frame) -> bool:
        if frame.run.generic or frame.run.constructing:
            return False
        self.log.names.add(MEMBERS)
        return True

    def longest_range(self, frame: Frame) -> int:
        return budgets.UNROLLED_RANGE // (2 if frame.run.generic else 1)

    def longest_loop(self) -> int:
        return budgets.UNROLLED_RANGE**2

    def runs_hooks_of(self, frame: Frame, module: Module) -> bool:
        return module is frame.run.main

    def concerns(self, frame: Frame, operands: Sequence[Value]) -> bool:
        """A function's empty tensor is a placeholder, or comes of a loop that did not run. Its callers have data."""
        shapes = (frame.run.facts.shape(x.shape) for x in operands if isinstance(x, Tensor))
        return frame.function is None or not any(0 in shape for shape in shapes)

    def tracks_containers(self, frame: Frame) -> bool:
        return not frame.run.generic

    def call(self, frame: Frame, spelling: str, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
        if type(callee) is External and kinds.is_library(frame, callee):
            return frame.call(callee, args, kwargs)
        return callees.call(frame, self.seeds, spelling, callee, args, kwargs)

    def called(self, frame: Frame, function: Function, values: dict[str, Value]) -> None:
        run = frame.run
        self.log.calls += not run.importing
        if run.constructing:
            self._built_by.add(function.node)
        if function.scope.module is run.main and not run.muted:
            seeding.observe_call(frame, self.seeds, function, values)

    def follow(self, frame: Frame, function: Function, values: dict[str, Value], body: Callable[[], Value]) -> Value:
        return self.summaries.through(
            frame, self.log, function, values, lambda: self._within_budget(frame, function, values, body)
        )

    def _within_budget(
        self, frame: Frame, function: Function, values: dict[str, Value], body: Callable[[], Value]
    ) -> Value:
        run, node = frame.run, function.node
        is_home, receiver = function.scope.module is run.main, next(iter(values.values()), None)
        if not self.follows_builders and not relevance.has_tensor(values):
            return frame.unknown(f"`{function.name}` is followed from the first functions of this file that call it")
        is_inner = isinstance(receiver, Instance) and (not is_home or (receiver.generic and frame.depth > 0))
        if is_inner and run.steps > self.layer_steps:
            return frame.unknown(f"the model is too large to follow `{function.name}` here")
        if run.step_limit // 2 < run.steps and self.is_rationed:
            return frame.unknown(f"no steps are left to follow `{function.name}` here")
        if not run.constructing and relevance.is_blind(values):
            self._blind_calls[node] = self._blind_calls.get(node, 0) + 1
            if self._blind_calls[node] > budgets.REPEATS:
                return frame.unknown(f"nothing is known about the arguments of `{function.name}`")
        if is_home or relevance.is_layer(frame, function, values):
            if run.allowance is None:
                return body()
            with run.uncounted():
                return body()
        is_worth_more = run.steps < 2 * self.layer_steps and relevance.has_ranked_data(run.facts, values)
        steps = budgets.STEPS_PER_HELPER * (10 if is_worth_more else 1)
        result = ABSENT if (node, steps) in self.seeds.too_long else relevance.within(run, steps, body)
        if result is ABSENT:
            self.seeds.too_long.add((node, steps))
            return frame.unknown(f"`{function.name}` is too long to follow")
        return result

    def stand_in(self, frame: Frame, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
        return callees.built_by_convention(frame, callee)

    def unknown_attribute(self, frame: Frame, owner: Opaque, name: str) -> Value:
        return unknowns.attribute(frame, owner, name)

    def is_array(self, frame: Frame, owner: Opaque, index: Value) -> bool:
        return unknowns.take_for_array(frame, owner, index)

    def field(self, frame: Frame, owner: Opaque, name: str, is_key: bool = False, is_optional: bool = False) -> Value:
        return (configs.optional_field if is_optional else configs.field)(frame, owner, name, is_key)

    def unset_attribute(self, frame: Frame, owner: Instance, name: str) -> Value:
        return unknowns.unset_attribute(frame, name)

    def constructed(self, frame: Frame, instance: Instance) -> None:
        if frame.run.generic and isinstance(instance.cls, ClassValue):
            upkeep.allow_for_later_changes(frame, instance, instance.cls, self._built_by)

    def any_instance(self, frame: Frame, cls: ClassValue, sizes: dict[str, Dim]) -> Value:
        return inputs.generic_instance(frame, self.seeds, cls, sizes)
