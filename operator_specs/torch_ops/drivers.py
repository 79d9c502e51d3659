"""What the written parts of libraries that drive a model share. They import it from `torch._drivers`."""

from pathlib import Path

from operator_specs.common.dtypes import is_integral
from operator_specs.nn.module import convert_tensors
from shape_engine.rules import (
    UNKNOWN_KEYWORDS,
    Choice,
    Context,
    DictValue,
    Instance,
    ListValue,
    Many,
    Opaque,
    Record,
    Registry,
    Size,
    Tensor,
    Value,
    alternatives,
)

specs = Registry()
DRIVERS = "torch._drivers"
specs.written_file(Path(__file__).parent / "written" / "drivers.py", DRIVERS)
_AT_RUN_TIME = "this depends on where and how the code is run"


@specs.rule(f"{DRIVERS}.unknown")
def unknown(ctx: Context, why: str = _AT_RUN_TIME) -> Value:
    return ctx.unknown(why)


@specs.rule(f"{DRIVERS}.unknown_number")
def unknown_number(ctx: Context, why: str = _AT_RUN_TIME) -> Value:
    return ctx.number(why)


@specs.rule(f"{DRIVERS}.new_size")
def new_size(ctx: Context, name: str, why: str) -> Value:
    return ctx.fresh(why, name=name)


@specs.rule(f"{DRIVERS}.tokens")
def tokens(ctx: Context, count: Size) -> Value:
    token = ctx.number("this is a token")
    token.type = "int"
    return [Many((token,), count)]


@specs.rule(f"{DRIVERS}.is_known")
def is_known(ctx: Context, value: Value) -> bool:
    return not any(isinstance(option, Opaque) for option in alternatives(value))


@specs.rule(f"{DRIVERS}.constructor_arguments")
def constructor_arguments(ctx: Context, instance: Instance) -> Value:
    """Those that are known by name, and what stands for the others if there may be any."""
    found = ctx.constructor_arguments(instance)
    others = found.pop(UNKNOWN_KEYWORDS, None)
    return found, () if others is None else (others,)


@specs.rule(f"{DRIVERS}.placed")
def placed(ctx: Context, value: Value, keeps_precision: Value = True) -> Value:
    """A model or a batch on a device that is not known."""

    def change(x: Tensor) -> Tensor:
        return x.restated(device=None, dtype=x.dtype if keeps_precision is True or is_integral(x.dtype) else None)

    def moved(item: Value) -> Value:
        if isinstance(item, Choice):
            return Choice(item.test, moved(item.if_true), moved(item.if_false))
        if isinstance(item, Many):
            return Many(tuple(map(moved, item.items)), item.count, item.guard)
        if isinstance(item, Record):
            return item.with_items(tuple(map(moved, item)))
        if type(item) is tuple:
            return tuple(map(moved, item))
        if isinstance(item, ListValue):
            return ListValue(map(moved, item.items), item.kind)
        if isinstance(item, DictValue):
            return item.mapped(moved)
        convert_tensors(ctx, item, change)
        if isinstance(item, Instance):
            convert_tensors(ctx, item.content, change)
        return change(item) if isinstance(item, Tensor) else item

    return moved(value)


@specs.rule(f"{DRIVERS}.some_batches")
def some_batches(ctx: Context, loader: Value) -> Value:
    """Each kind of batch, any number of times: a trainer may stop early, or share the data among processes."""
    runs: list[Value] = []
    for item in ctx.items(loader):
        if isinstance(item, Many) and (item.guard is not None or ctx.same(item.count, 0)):
            runs.append(item)
        else:
            runs.append(Many(item.items if isinstance(item, Many) else (item,), ctx.fresh(_AT_RUN_TIME)))
    return runs
