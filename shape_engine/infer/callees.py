"""Calls of things that are not known: what convention or the function's callers say that they return."""

from __future__ import annotations

import re

from shape_engine.infer import seeding
from shape_engine.infer.seeds import Seeds
from shape_engine.machine.state import ERROR, Arguments, Frame, Keywords
from shape_engine.objects import natives
from shape_engine.symbolic import Variadic
from shape_engine.values import (
    ABSENT,
    Bound,
    Choice,
    External,
    Function,
    Instance,
    Opaque,
    Tensor,
    Value,
    alternatives,
    is_parametric,
)


def _is_unknown(callee: Value) -> bool:
    return any(isinstance(option, Opaque) and option.candidates is ABSENT for option in alternatives(callee))


def _is_imported_method(frame: Frame, callee: Value) -> bool:
    """A method from another file of an object that is no module: state that is easier to describe than to follow."""
    for option in alternatives(callee):
        if isinstance(option, Bound) and isinstance(option.function, Function):
            return option.function.scope.module is not frame.module
        if isinstance(option, Bound) and isinstance(option.function, External):
            return option.function.name.startswith("shapelens.opaque")
    return False


def _by_convention(frame: Frame, spelling: str, args: Arguments, kwargs: Keywords) -> Value | None:
    for pattern, rule in frame.run.registry.conventions.calls:
        if pattern.search(spelling) and not isinstance(result := frame.call(External(rule), args, kwargs), Opaque):
            return result
    return None


def _is_lost(frame: Frame, result: Value) -> bool:
    """Whether a layer's result was lost for any other reason than an error."""
    lost = frame.run.facts.shape(result.shape) if isinstance(result, Tensor) else (result,)
    reasons = [p.reason for p in lost if isinstance(p, Opaque) or (isinstance(p, Variadic) and p.loose and not p.input)]
    return any(reason is None or reason.text != ERROR for reason in reasons)


def _ends_otherwise(frame: Frame, followed: Value, usual: Value) -> bool:
    """Whether following a layer gave another last axis than its name suggests, as with a gated `act_fn`."""
    if not isinstance(followed, Tensor) or not isinstance(usual, Tensor):
        return False
    facts = frame.run.facts
    ends = [shape[-1] for x in (followed, usual) if (shape := facts.shape(x.shape))]
    sizes = [end for end in ends if not isinstance(end, Variadic)]
    return len(sizes) == 2 and is_parametric(sizes[0]) and not facts.equal(*sizes)


def _was_passed_in(frame: Frame, callee: Value) -> bool:
    """Whether the callee is one of the arguments that the present method's object was built with."""
    receiver = next(iter(frame.scope.cells.values()), None)
    given = receiver.sizes.values() if isinstance(receiver, Instance) else ()
    return isinstance(callee, (Instance, Choice, Function)) and any(callee is value for value in given)


def call(frame: Frame, seeds: Seeds, spelling: str, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
    node = frame.node
    is_unknown = isinstance(callee, (Opaque, Choice)) and _is_unknown(callee)
    if args and (is_unknown or (isinstance(callee, (Bound, Choice)) and _is_imported_method(frame, callee))):
        usual = _by_convention(frame, spelling, args, kwargs)
        if usual is not None:
            return usual
    is_layer_call = frame.module is frame.run.main and frame.function is not None and not frame.run.constructing
    if is_unknown and is_layer_call and frame.watched:
        seen = seeding.result_seen_by_callers(frame, seeds, spelling, args)
        if seen is not None:
            return seen
    result = frame.call(callee, args, kwargs)
    is_missing = isinstance(callee, External) and callee.name not in natives.FUNCTIONS
    if args and (is_missing or isinstance(callee, (Instance, Choice))) and _is_lost(frame, result):
        frame.node = node
        usual = _by_convention(frame, spelling, args, kwargs)
        if usual and not _ends_otherwise(frame, result, usual):
            result = usual
    if is_layer_call and not frame.watched and not is_unknown and _was_passed_in(frame, callee):
        seeding.observe_result(frame, seeds, spelling, args, result)
    return result


def built_by_convention(frame: Frame, callee: Value) -> Value:
    """What a constructor gets from calling a parameter such as `norm_layer`."""
    if isinstance(callee, Opaque) and callee.name and frame.run.constructing:
        built = re.sub(r"_(layer|cls|class)$", "", callee.name)
        for pattern, rule in frame.run.registry.conventions.calls if built != callee.name else ():
            if pattern.search(built):
                return External(rule)
    return ABSENT
