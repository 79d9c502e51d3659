"""Functions that take a function: `vmap`, `cond`, and the symbolic forms of Python's arithmetic."""

from operator_specs.common.operands import without_axis
from shape_engine.rules import Choice, Context, Record, Registry, Size, Tensor, Value

specs = Registry()
specs.alias("torch.func.vmap", "torch.vmap")

_MAPPED = "torch._mapped"
_NOT_FOLLOWED = "only tensors and tuples of them are followed through vmap"


@specs.rule("torch.vmap")
def vmap(ctx: Context, func: Value, in_dims: Value = 0, out_dims: Value = 0, *args: Value, **options: Value) -> Value:
    return ctx.partial(_MAPPED, func, in_dims, out_dims)


@specs.rule(_MAPPED)
def mapped(
    ctx: Context, _func: Value, _in_dims: int | tuple[Value, ...], _out_dims: Value, *args: Value, **kwargs: Value
) -> Value:
    dims = (_in_dims,) * len(args) if isinstance(_in_dims, int) else _in_dims
    if len(dims) != len(args):
        ctx.give_up("the arguments do not match in_dims")
    count: Size | None = None
    items = list(args)
    for position, dim in enumerate(dims):
        if dim is not None:
            x, axis = ctx.convert(args[position], Tensor), ctx.convert(dim, int)
            size, text = ctx.size(x, axis), "{op} maps over axes of {expected} and {actual}"
            count = size if count is None else ctx.require_equal(size, count, "size-mismatch", text)
            items[position] = x.with_shape(*without_axis(ctx, x, axis))
    if count is None:
        ctx.give_up("no argument is mapped over")
    with ctx.repeated(count):
        return _stacked(ctx, ctx.call(_func, *items, **kwargs), count, _out_dims)


def _stacked(ctx: Context, result: Value, count: Size, dim: Value) -> Value:
    if isinstance(result, tuple) and not isinstance(dim, tuple):
        items = tuple(_stacked(ctx, item, count, dim) for item in result)
        return result.with_items(items) if isinstance(result, Record) else items
    if not isinstance(result, Tensor) or not isinstance(dim, int):
        ctx.give_up(_NOT_FOLLOWED)
    shape = ctx.shape(result) if dim in (0, -1) else ctx.dims(result)
    index = ctx.axis((1,) * (len(shape) + 1), dim)[1]
    return result.with_shape(*shape[:index], count, *shape[index:])


@specs.rule("torch.cond")
def cond(ctx: Context, pred: Value, true_fn: Value, false_fn: Value, operands: tuple[Value, ...] = ()) -> Value:
    if not isinstance(pred, Tensor):
        return ctx.call(true_fn if ctx.convert(pred, bool) else false_fn, *operands)
    taken = ctx.unknown("the branch depends on data").flag("taken")
    return Choice(taken, ctx.call(true_fn, *operands), ctx.call(false_fn, *operands))


@specs.rule("torch.sym_float", "torch.sym_int", "torch.sym_max", "torch.sym_min", "torch.sym_sum")
def symbolic_builtin(ctx: Context, *args: Value) -> Value:
    return ctx.call(ctx.name.replace("torch.sym_", "builtins."), *args)
