"""Calls: evaluating one in the source, and sending it to whatever is called."""

from __future__ import annotations

import ast

from shape_engine.evaluate import displays, functions, members
from shape_engine.guesses import Guess
from shape_engine.machine.branches import fork, split
from shape_engine.machine.state import Arguments, Frame, Keywords
from shape_engine.objects import (
    attributes,
    classes,
    construction,
    dicts,
    escapes,
    exceptions,
    iteration,
    kinds,
    natives,
    types,
)
from shape_engine.places import Reason
from shape_engine.rules import application
from shape_engine.symbolic import Role
from shape_engine.syntax.nodes import remembered
from shape_engine.values import (
    ABSENT,
    UNKNOWN_KEYWORDS,
    Bound,
    Choice,
    ClassValue,
    Descriptor,
    DictValue,
    DType,
    External,
    Function,
    Generator,
    Instance,
    ListValue,
    Member,
    Opaque,
    Value,
    alternatives,
    excluding,
    plain,
    present,
    settle,
    unknown,
)

MAX_KEYWORD_FORKS = 2
_READ_WHOLE = frozenset(f"builtins.{name}" for name in ("sum", "tuple", "list", "sorted"))
"""These read a generator expression to its end at once, so it can run as a list's, which is far cheaper."""


def evaluate_call(frame: Frame, node: ast.Call) -> Value:
    frame.callee = node.func
    callee = frame.evaluate(node.func)
    args: list[Value] = []
    kwargs: Keywords = {}
    sources: list[tuple[ast.expr, Value]] = []
    for argument in node.args:
        if isinstance(argument, ast.Starred):
            args += iteration.items_of(frame, frame.evaluate(argument.value))
        elif type(argument) is ast.GeneratorExp and type(callee) is External and callee.name in _READ_WHOLE:
            args.append(displays.evaluate_comprehension(frame, argument))
        else:
            args.append(frame.evaluate(argument))
            sources.append((argument, args[-1]))
    for keyword in node.keywords:
        value = frame.evaluate(keyword.value)
        if keyword.arg is None:
            _spread_keywords(frame, value, kwargs)
        else:
            kwargs[keyword.arg] = value
            sources.append((keyword.value, value))
    frame.node, frame.arguments = node, sources
    frame.run.step()
    if len(sources) < len(node.args) + len(node.keywords) and kwargs:
        return _with_optional_keywords(frame, node, callee, args, kwargs, MAX_KEYWORD_FORKS)
    return frame.run.policy.call(frame, remembered(node, spelling), callee, args, kwargs)


def _with_optional_keywords(
    frame: Frame, node: ast.Call, callee: Value, args: Arguments, kwargs: Keywords, forks: int
) -> Value:
    """Call once for each way in which branches may have filled a `**kwargs`."""
    settled = {name: settle(value, frame.run.facts) for name, value in kwargs.items()}
    if isinstance(callee, External):
        settled = application.with_defaults(frame, callee.name, settled)
    unsure = [value for value in settled.values() if isinstance(value, Choice) and present(value) is not value]
    sources = frame.arguments

    def again() -> Value:
        frame.node, frame.arguments = node, sources
        return _with_optional_keywords(frame, node, callee, args, settled, forks - 1)

    if unsure and forks:
        return fork(frame.run, unsure[0].test, again, again)
    given = {name: present(value) for name, value in settled.items() if value is not ABSENT}
    return frame.run.policy.call(frame, remembered(node, spelling), callee, args, given)


def _spread_keywords(frame: Frame, value: Value, kwargs: Keywords) -> None:
    value = dicts.as_dict(frame, value)
    if isinstance(value, Choice) and all(isinstance(option, DictValue) for option in alternatives(value)):
        either, value = value, DictValue()
        dicts.update(frame, value, either)
    if isinstance(value, DictValue):
        kwargs.update({key: item for key, item in value.cells.items() if isinstance(key, str)})
        if value.others and value.origin is not None:
            kwargs[UNKNOWN_KEYWORDS] = value.origin
        elif value.others and frame.run.constructing:
            kwargs[UNKNOWN_KEYWORDS] = frame.unknown("these keyword arguments are not known")
    else:
        kwargs[UNKNOWN_KEYWORDS] = value if isinstance(value, Opaque) else frame.unknown("these keywords are not known")


def call(frame: Frame, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
    if isinstance(callee, Bound):
        return call(frame, callee.function, (*callee.args, *args), callee.kwargs | kwargs if callee.kwargs else kwargs)
    if isinstance(callee, External):
        return _call_external(frame, callee, args, kwargs)
    if isinstance(callee, Instance):
        if frame.run.observer.follows_data:
            given, method = (*args, *kwargs.values()), _call_of(frame, callee)
            return frame.run.observer.through(frame, callee, given, lambda: call(frame, method, args, kwargs))
        return call(frame, _call_of(frame, callee), args, kwargs)
    if isinstance(callee, Function):
        return functions.call_function(frame, callee, args, kwargs)
    if isinstance(callee, ClassValue):
        return construction.call_class(frame, callee, args, kwargs)
    if isinstance(callee, Descriptor) and callee.kind in ("staticmethod", "method"):
        return call(frame, callee.function, args, kwargs)
    if isinstance(callee, DType):
        return call(frame, External("numpy.dtype.__call__"), (callee, *args), kwargs)
    if isinstance(callee, Choice):
        return _call_either(frame, callee, args, kwargs)
    if isinstance(callee, Opaque) and callee.candidates is not ABSENT and frame.guess(Guess.DEFAULTS):
        return call(frame, callee.candidates, args, kwargs)
    return _unknown_result(frame, callee, args, kwargs)


def _call_of(frame: Frame, instance: Instance) -> Value:
    method = attributes.find(frame, instance, "__call__")
    conventions = frame.run.registry.conventions
    is_plain_module = isinstance(method, Bound) and method.function == External(f"{conventions.module_base}.__call__")
    is_plain_module = is_plain_module and conventions.hooks not in instance.cells
    return (
        attributes.get(frame, instance, conventions.entry_points[0]) if method is ABSENT or is_plain_module else method
    )


def _call_either(frame: Frame, callee: Choice, args: Arguments, kwargs: Keywords) -> Value:
    options = excluding(settle(callee, frame.run.facts), None)
    if not isinstance(options, Choice):
        return call(frame, options, args, kwargs)
    a, b = options.if_true, options.if_false
    for known, other in ((a, b), (b, a)):
        # A class or function that the user may swap is taken to be swapped for one that does the same.
        if (
            isinstance(other, Opaque)
            and other.candidates is ABSENT
            and isinstance(known, (Function, External, Bound, ClassValue))
            and frame.guess(Guess.DEFAULTS)
        ):
            return call(frame, known, args, kwargs)
    place = frame.node, frame.arguments

    def one(option: Value) -> Value:
        frame.node, frame.arguments = place
        return call(frame, option, args, kwargs)

    return split(frame.run, options.test, lambda: one(a), lambda: one(b))


def _call_external(frame: Frame, callee: External, args: Arguments, kwargs: Keywords) -> Value:
    run, name = frame.run, callee.name
    rules = run.registry.rules.get(name)
    if rules is not None:
        if run.catchers:
            exceptions.may_fail(frame)
        if not _LAZY.isdisjoint(map(type, args)):
            args = [_for_rule(frame, argument) for argument in args]
        if run.written:
            args = [_as_list(frame, argument) for argument in args]
            kwargs = {key: _as_list(frame, value) for key, value in kwargs.items()}
        return _of_its_library(frame, name, application.apply_rules(frame, name, rules, args, kwargs), args)
    if name in natives.FUNCTIONS:
        return natives.call(frame, name, args, kwargs)
    if exceptions.builtin_class(name) is not None:
        return exceptions.make(frame, name.removeprefix("builtins."), *args)
    if name in run.registry.classes:
        return construction.construct(frame, callee, args, kwargs)
    if name in run.registry.stubs:
        return application.apply_stub(frame, name, args, kwargs)
    if (source := members.behind_external(frame, name)) is not ABSENT and source != callee:
        return call(frame, source, args, kwargs)
    if name.partition(".")[0] in run.registry.libraries:
        run.observer.missing_rule(frame.place, name)
    return _of_its_library(frame, name, _unknown_result(frame, callee, args, kwargs), args)


def _of_its_library(frame: Frame, name: str, result: Value, args: Arguments) -> Value:
    """If a new result that is not known turns out to be an array, it is one of the library that gave it."""
    if type(result) is Opaque and result.role is Role.UNKNOWN and not any(result is each for each in args):
        result.kind = frame.run.registry.conventions.array_packages.get(name.partition(".")[0]) or result.kind
    return result


_LAZY = frozenset((Generator, Member))


def _for_rule(frame: Frame, value: Value) -> Value:
    """Rules know lists and numbers, but not generators and enums."""
    if isinstance(value, Generator):
        return ListValue(iteration.items_of(frame, value))
    return plain(value) if isinstance(value, Member) else value


def _as_list(frame: Frame, value: Value) -> Value:
    """A library's own kind of list, such as a config's, is a list to rules."""
    is_written = isinstance(value, Instance) and isinstance(value.cls, ClassValue) and value.cls.scope.module.is_written
    if is_written and External("collections.abc.Sequence") in classes.ancestry(frame, types.type_of(frame, value)):
        node, arguments = frame.node, frame.arguments
        value, frame.node, frame.arguments = ListValue(iteration.items_of(frame, value)), node, arguments
    return value


def spelling(node: ast.Call) -> str:
    """The callee's last two names: `self.act`, `cache.update`."""
    callee = node.func.value if isinstance(node.func, ast.Subscript) else node.func
    if not isinstance(callee, ast.Attribute):
        return callee.id if isinstance(callee, ast.Name) else ""
    owner = callee.value
    return f"{owner.id if isinstance(owner, ast.Name) else getattr(owner, 'attr', '')}.{callee.attr}"


def _unknown_result(frame: Frame, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
    if isinstance(callee, External) and kinds.is_library(frame, callee):
        escapes.release(frame, [argument for argument in args if isinstance(argument, Generator)])
        return frame.unknown(f"there is no rule for `{callee.name.removeprefix('builtins.')}`")
    if (usual := frame.run.policy.stand_in(frame, callee, args, kwargs)) is not ABSENT:
        return usual
    escapes.release(frame, (*args, *kwargs.values()))
    if isinstance(callee, External):
        return frame.unknown(f"`{callee.name}` was not found, and there is no rule for it")
    if isinstance(callee, Opaque) and callee.role is not Role.UNKNOWN:
        return unknown(Reason(f"it is not known what `{callee.path}` returns", frame.place))
    if isinstance(callee, Opaque) and callee.reason is not None:
        return unknown(callee.reason)
    return frame.unknown("it is not known what this call returns")
