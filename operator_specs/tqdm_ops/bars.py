"""Progress bars."""

from operator_specs.common.names import under
from shape_engine.rules import Context, Instance, Registry, Value

specs = Registry()

_BAR, _RANGE = "tqdm.tqdm", "tqdm.trange"
_DISPLAY = "update close refresh reset clear set_description set_description_str set_postfix set_postfix_str __exit__"

specs.declare_class(_BAR)
for _module in under("tqdm", "auto autonotebook notebook std rich"):
    specs.alias(f"{_module}.tqdm", _BAR)
    specs.alias(f"{_module}.trange", _RANGE)
specs.alias("tqdm.tqdm_notebook", _BAR)


@specs.rule(f"{_BAR}.__init__")
def bar(ctx: Context, self: Instance, iterable: Value = None, *args: Value, **options: Value) -> None:
    ctx.set(self, iterable=iterable, n=ctx.number("it changes from one iteration to the next"))


@specs.rule(_RANGE)
def trange(ctx: Context, *args: Value, **options: Value) -> Value:
    return ctx.call(_BAR, ctx.call("builtins.range", *args))


@specs.rule(f"{_BAR}.__iter__")
def items(ctx: Context, self: Instance) -> Value:
    return ctx.call("builtins.iter", ctx.get(self, "iterable"))


@specs.rule(f"{_BAR}.__len__")
def length(ctx: Context, self: Instance) -> Value:
    return ctx.call("builtins.len", ctx.get(self, "iterable"))


@specs.rule(f"{_BAR}.__enter__")
def enter(ctx: Context, self: Instance) -> Value:
    return self


@specs.rule(*under(_BAR, _DISPLAY))
def display(ctx: Context, self: Instance, *args: Value, **options: Value) -> None:
    """These only draw."""
