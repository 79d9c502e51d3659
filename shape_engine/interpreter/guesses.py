"""Calls of things that are not known: what convention or the function's callers say that they return."""

from __future__ import annotations

import ast
import re

from shape_engine.interpreter import calls, seeding
from shape_engine.interpreter.state import ERROR, Arguments, Frame, Keywords
from shape_engine.interpreter.stdlib import lists
from shape_engine.places import Reason
from shape_engine.rules.doubts import is_parametric
from shape_engine.symbolic import Role, Variadic
from shape_engine.syntax.nodes import remembered
from shape_engine.values import (
    ABSENT,
    Bound,
    Choice,
    External,
    Function,
    Instance,
    ListValue,
    Opaque,
    Tensor,
    Value,
    alternatives,
    unknown,
)


def _spelling(node: ast.Call) -> str:
    """The callee's last two names: `self.act`, `cache.update`."""
    callee = node.func.value if isinstance(node.func, ast.Subscript) else node.func
    if not isinstance(callee, ast.Attribute):
        return callee.id if isinstance(callee, ast.Name) else ""
    owner = callee.value
    return f"{owner.id if isinstance(owner, ast.Name) else getattr(owner, 'attr', '')}.{callee.attr}"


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


def _by_convention(frame: Frame, node: ast.Call, args: Arguments, kwargs: Keywords) -> Value | None:
    spelling = remembered(node, _spelling)
    for pattern, rule in frame.run.registry.conventions.calls:
        if pattern.search(spelling) and not isinstance(
            result := calls.call(frame, External(rule), args, kwargs), Opaque
        ):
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


def call_in_source(frame: Frame, node: ast.Call, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
    if isinstance(callee, External):
        return calls.call(frame, callee, args, kwargs)
    is_unknown = isinstance(callee, (Opaque, Choice)) and _is_unknown(callee)
    if args and (is_unknown or (isinstance(callee, (Bound, Choice)) and _is_imported_method(frame, callee))):
        usual = _by_convention(frame, node, args, kwargs)
        if usual is not None:
            return usual
    is_layer_call = frame.module is frame.run.main and frame.function is not None and not frame.run.constructing
    if is_unknown and is_layer_call and frame.watched:
        seen = seeding.result_seen_by_callers(frame, remembered(node, _spelling), args)
        if seen is not None:
            return seen
    result = calls.call(frame, callee, args, kwargs)
    if args and isinstance(callee, (Instance, Choice)) and _is_lost(frame, result):
        frame.node = node
        usual = _by_convention(frame, node, args, kwargs)
        if usual and not _ends_otherwise(frame, result, usual):
            result = usual
    if is_layer_call and not frame.watched and not is_unknown and _was_passed_in(frame, callee):
        seeding.observe_result(frame, remembered(node, _spelling), args, result)
    return result


def unknown_result(frame: Frame, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
    if isinstance(callee, External):
        root = callee.name.partition(".")[0]
        if root in frame.run.registry.libraries or root == "builtins":
            return frame.unknown(f"there is no rule for `{callee.name.removeprefix('builtins.')}`")
        if isinstance(frame.node, ast.Call) and args and (usual := _by_convention(frame, frame.node, args, kwargs)):
            return usual
        return frame.unknown(f"`{callee.name}` was not found, and there is no rule for it")
    if isinstance(callee, Opaque) and callee.name and frame.run.constructing:
        built = re.sub(r"_(layer|cls|class)$", "", callee.name)
        for pattern, rule in frame.run.registry.conventions.calls if built != callee.name else ():
            if pattern.search(built):
                return External(rule)
    for argument in (*args, *kwargs.values()):
        if isinstance(argument, ListValue) and not argument.items:
            lists.forget(frame, argument)
    if isinstance(callee, Opaque) and callee.role is not Role.UNKNOWN:
        return unknown(Reason(f"it is not known what `{callee.path}` returns", frame.place))
    if isinstance(callee, Opaque) and callee.reason is not None:
        return unknown(callee.reason)
    return frame.unknown("it is not known what this call returns")
