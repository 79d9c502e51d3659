"""Calling a module, with the hooks that may change its input and its output."""

from operator_specs.common.names import under
from operator_specs.nn.members import MODULE
from shape_engine.rules import Choice, Context, DictValue, Instance, ListValue, Many, Registry, Value, alternatives

specs = Registry()
HOOKS = "forward hooks"
"""The attribute that lists a module's hooks. Each is its own handle."""
_HOOK = "torch.utils.hooks.RemovableHandle"
specs.declare_class(_HOOK)


def add_hook(
    ctx: Context, module: Instance, hook: Value, is_before: bool, prepend: bool = False, with_kwargs: bool = False
) -> Instance:
    handle = ctx.new(_HOOK, function=hook, is_before=is_before, with_kwargs=with_kwargs, is_on=True)
    others = ctx.items(ctx.get(module, HOOKS)) if HOOKS in module.cells else ()
    ctx.set(module, **{HOOKS: ListValue((handle, *others) if prepend else (*others, handle))})
    return handle


@specs.rule(*under(MODULE, "register_forward_hook register_forward_pre_hook"))
def register(
    ctx: Context,
    self: Instance,
    hook: Value,
    *,
    prepend: bool = False,
    with_kwargs: bool = False,
    always_call: Value = False,
) -> Value:
    return add_hook(ctx, self, hook, "pre" in ctx.name, prepend, with_kwargs)


@specs.rule(f"{_HOOK}.remove", f"{_HOOK}.__exit__")
def remove(ctx: Context, self: Instance, *exception: Value) -> None:
    ctx.set(self, is_on=False)


@specs.rule(f"{_HOOK}.__enter__")
def enter(ctx: Context, self: Instance) -> Value:
    return self


def _hooks(ctx: Context, items: tuple[Value, ...]) -> list[Instance]:
    found: list[Instance] = []
    for item in items:
        if not isinstance(item, Many):
            found += [hook] if ctx.get(hook := ctx.convert(item, Instance), "is_on", bool) else []
        elif item.guard is None or ctx.choose(item.guard):
            found += _hooks(ctx, item.items)
    return found


def _replacement(ctx: Context, result: Value) -> Value:
    while isinstance(result, Choice) and None in alternatives(result):
        result = result.if_true if ctx.choose(result.test) else result.if_false
    return result


def _listed(ctx: Context, module: Value) -> list[Instance]:
    held = module.cells.get(HOOKS) if isinstance(module, Instance) else None
    while isinstance(held, Choice):
        held = held.if_true if ctx.choose(held.test) else held.if_false
    return _hooks(ctx, held.items) if isinstance(held, ListValue) else []


@specs.rule(*under(MODULE, "__call__ _call_impl _wrapped_call_impl"))
def call(ctx: Context, self: Value, /, *args: Value, **kwargs: Value) -> Value:
    hooks = [(ctx.get(h, "function"), ctx.get(h, "is_before"), ctx.get(h, "with_kwargs")) for h in _listed(ctx, self)]
    for function, _, with_kwargs in (hook for hook in hooks if hook[1]):
        changed = _replacement(ctx, ctx.call(function, self, args, *([kwargs] if with_kwargs else [])))
        if changed is not None and with_kwargs:
            given, named = ctx.convert(changed, tuple[Value, ...])
            args, kwargs = ctx.items(given), {str(key): value for key, value in ctx.convert(named, DictValue).entries()}
        elif changed is not None:
            args = changed if isinstance(changed, tuple) else (changed,)
    output = ctx.call_method(self, "forward", *args, **kwargs)
    for function, _, with_kwargs in (hook for hook in hooks if not hook[1]):
        changed = _replacement(ctx, ctx.call(function, self, args, *([kwargs] if with_kwargs else []), output))
        output = output if changed is None else changed
    return output
