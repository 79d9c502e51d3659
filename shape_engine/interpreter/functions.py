"""Following a call into a function's body."""

from __future__ import annotations

import ast

from shape_engine.interpreter import (
    budgets,
    calls,
    checkpoints,
    contracts,
    declarations,
    definitions,
    expressions,
    recall,
    relevance,
    seeding,
    statements,
    transfers,
)
from shape_engine.interpreter.branches import Exits
from shape_engine.interpreter.state import Arguments, Frame, Keywords, PathEnds
from shape_engine.interpreter.stdlib import dicts
from shape_engine.rules.signature import UNKNOWN_KEYWORDS
from shape_engine.sources.module import statements as statements_in
from shape_engine.symbolic import Variadic
from shape_engine.syntax.nodes import remembered
from shape_engine.values import (
    ABSENT,
    DictValue,
    Function,
    FunctionNode,
    ListValue,
    Many,
    Opaque,
    Scope,
    Value,
    settle_items,
)


def call_function(frame: Frame, function: Function, args: Arguments, kwargs: Keywords) -> Value:
    run, node = frame.run, function.node
    if function.kind == "contextmanager":
        return frame.unknown("this context manager is not followed")
    run.log.calls += 1
    values = bind(frame, function, args, kwargs)
    if values is None:
        return frame.unknown(f"the arguments do not fit `{function.name}`")
    if function.scope.module is run.main and not run.muted:
        seeding.observe_call(frame, function, values)
    sizes = None
    if contracts.has_shapes(frame, function):
        sizes, declared = contracts.apply(frame, function, values)
        if declared is not ABSENT:
            return declared
    if function.scope.module.is_stub:
        return frame.unknown(f"the stub of `{function.name}` declares no shape")
    if frame.depth >= run.call_depth:
        if run.call_depth == budgets.CALL_DEPTH:
            run.log.limits.add(f"a call depth of {budgets.CALL_DEPTH}")
        return frame.unknown("the calls nest too deeply to follow")
    if _recursion(frame, node):
        return frame.unknown(f"the recursion of `{function.name}` is not followed to its end")

    def follow() -> Value:
        return recall.remembering(frame, function, values, lambda: _enter_and_follow(frame, function, values, sizes))

    return transfers.through(frame, function, values, follow)


def _enter_and_follow(
    frame: Frame, function: Function, values: dict[str, Value], sizes: dict[object, Value] | None
) -> Value:
    run, node = frame.run, function.node
    if relevance.is_too_late(frame, values):
        return frame.unknown(f"the model is too large to follow `{function.name}` here")
    if relevance.is_fruitless(frame, function, values):
        return frame.unknown(f"nothing is known about the arguments of `{function.name}`")
    inner = enter(frame, function, values)
    inner.sizes = sizes
    if node in run.log.closures or (isinstance(node, ast.Lambda) and _is_watched(frame, function.scope)):
        inner.watched = True
        run.log.closures[node] = None
        show_parameters(inner, node, values)
    steps = None if function.scope.module is run.main else relevance.allowance(frame, function, values)
    if steps is not None:
        return relevance.within(frame, function, steps, lambda: _follow(frame, inner, function))
    if run.allowance is not None:
        return relevance.uncounted(frame, lambda: _follow(frame, inner, function))
    return _follow(frame, inner, function)


def _is_watched(frame: Frame, scope: Scope) -> bool:
    return any(other.watched and other.scope in (scope, scope.parent) for other in frame.chain())


def _recursion(frame: Frame, node: FunctionNode) -> bool:
    """Recursion is followed while it is certain. Under an undecided test it would double the work at each level."""
    active = [other for other in frame.chain() if other.function is not None and other.function.node is node]
    if len(active) < 2:
        return False
    is_undecided = len(frame.run.path) > active[0].path_depth and active[0].path_depth > active[1].path_depth
    receivers = {id(next(iter(other.scope.cells.values()), None)) for other in active}
    is_nested_layers = active[0].function is not None and active[0].function.owner and len(receivers) == len(active)
    is_nested_layers = is_nested_layers and not frame.run.constructing
    return len(active) >= budgets.RECURSION_DEPTH or (is_undecided and not is_nested_layers)


def _follow(frame: Frame, inner: Frame, function: Function) -> Value:
    run = frame.run
    facts, depth = run.facts.copy() if _may_only_raise(function.node) else None, len(run.path)
    try:
        return run_body(inner, function)
    except PathEnds:
        if depth and facts is None:
            raise
        run.facts = facts or run.facts
        return frame.unknown(f"`{function.name}` does not return")


def _may_only_raise(node: FunctionNode) -> bool:
    """An abstract method: the subclass that is really there does return."""
    return not isinstance(node, ast.Lambda) and len(node.body) <= 2 and isinstance(node.body[-1], ast.Raise)


def enter(frame: Frame, function: Function, values: dict[str, Value]) -> Frame:
    scope = Scope(function.scope.module, function.scope)
    scope.cells.update(values.items())
    inner = Frame(frame.run, scope, function.node, frame)
    inner.function = function
    contracts.remember_parameters(function, values)
    return inner


def show_parameters(frame: Frame, node: FunctionNode, values: dict[str, Value]) -> None:
    for parameter in declarations.parameters(node):
        frame.see(parameter, values[parameter.arg], "parameter")


def run_body(frame: Frame, function: Function) -> Value:
    node, run = function.node, frame.run
    if isinstance(node, ast.Lambda):
        return expressions.evaluate(frame, node.body)
    run.log.reached.add(node)
    if run.constructing:
        run.executed.add(node)
    if remembered(node, _is_empty):
        return None if function.name == "__init__" else frame.unknown(f"`{function.name}` has no body")
    if remembered(node, _is_generator):
        frame.yields = ListValue()
    frame.returns = Exits(run)
    managers = definitions.managers_around(frame, function) if node.decorator_list else ()
    for manager in managers:
        calls.call_method(frame, manager, "__enter__")
    is_outermost = frame.caller is None and not run.log.checkpoints and not managers
    execute = checkpoints.execute_body if is_outermost else statements.execute_block
    result = frame.returns.gather(lambda: execute(frame, node.body), frame.scope)
    statements.exit_all(frame, managers)
    return frame.yields or result


def _is_empty(node: ast.FunctionDef) -> bool:
    return all(
        isinstance(s, ast.Pass) or (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant)) for s in node.body
    )


def _is_generator(node: ast.FunctionDef) -> bool:
    values = (getattr(statement, "value", None) for statement in statements_in(node.body))
    return any(isinstance(value, (ast.Yield, ast.YieldFrom)) for value in values)


def bind(frame: Frame, function: Function, args: Arguments, kwargs: Keywords) -> dict[str, Value] | None:
    """The value of each parameter, or None if Python would refuse the call."""
    signature = function.node.args
    positional = signature.posonlyargs + signature.args
    items = settle_items(tuple(args), frame.run.facts)
    hidden = kwargs.get(UNKNOWN_KEYWORDS)
    exact = next((i for i, item in enumerate(items) if isinstance(item, (Many, Variadic))), len(items))
    count = min(exact, len(positional))
    values: dict[str, Value] = {parameter.arg: item for parameter, item in zip(positional[:count], items, strict=False)}
    spilled = items[exact] if exact < min(len(items), len(positional)) else None
    if exact > len(positional) and signature.vararg is None:
        return None
    extra = DictValue()
    named = [parameter.arg for parameter in declarations.parameters(function.node)]
    for name, value in kwargs.items():
        if name in named and name not in values:
            values[name] = value
        elif name != UNKNOWN_KEYWORDS:
            if signature.kwarg is None or name in named:
                return None
            extra.cells[name] = value
    if len(values) < len(named):
        missing = [name for name in named if name not in values]
        defaults = declarations.defaults(frame, function, missing)
        for name in missing:
            default = defaults.get(name, ABSENT)
            if spilled is not None:
                values[name] = _from_spilled(frame, spilled, name, default)
            elif isinstance(hidden, Opaque):
                values[name] = declarations.from_unknown_keywords(hidden, name, default)
            elif default is ABSENT:
                return None
            else:
                values[name] = default
    if signature.vararg is not None:
        values[signature.vararg.arg] = items[count:]
    if signature.kwarg is not None:
        values[signature.kwarg.arg] = dicts.opened(extra, hidden) if isinstance(hidden, Opaque) else extra
    return values


def _from_spilled(frame: Frame, spilled: Value, name: str, default: Value) -> Value:
    """A parameter that a `*args` of unknown length may fill."""
    item = spilled.items[0] if isinstance(spilled, Many) else None
    if isinstance(item, Opaque) and frame.run.constructing:
        return declarations.from_unknown_keywords(item, name, default)
    return frame.unknown("the number of arguments is not known")
