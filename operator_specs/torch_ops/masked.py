"""`torch.masked`: reductions and normalisations that leave out the elements where a mask is false."""

from operator_specs.common.dtypes import INT64, floating, is_integral, read_dtype, real_of
from operator_specs.common.names import under
from operator_specs.common.operands import check_axis, typed
from operator_specs.common.reduction import Dims, reduce
from shape_engine.rules import Context, DType, Opaque, Registry, Tensor, Value

specs = Registry()


def _masked(names: str) -> list[str]:
    return under("torch.masked", names)


def _checked_dtype(ctx: Context, input: Tensor, options: dict[str, Value]) -> DType | None:
    """Check the mask, and return the dtype of the result."""
    mask, name = options.get("mask"), ctx.name.rpartition(".")[2]
    if isinstance(mask, Tensor):
        ctx.require_broadcasts_to(mask, input)
    dtype = read_dtype(options.get("dtype"), input.dtype)
    if name in ("std", "var"):
        return floating(ctx, dtype)
    if name == "norm":
        return real_of(dtype)
    is_widened = name in ("sum", "prod") and is_integral(dtype) and options.get("dtype") is None
    return INT64 if is_widened else dtype


@specs.rule(*_masked("amax amin argmax argmin logsumexp mean prod std sum var"))
def reduction(
    ctx: Context, input: Tensor, dim: Dims = None, unbiased: Value = None, *, keepdim: bool = False, **options: Value
) -> Tensor:
    return typed(input, _checked_dtype(ctx, input, options), *reduce(ctx, input, dim, keepdim, None).shape)


@specs.rule("torch.masked.median")
def median(ctx: Context, input: Tensor, dim: int = -1, *, keepdim: bool = False, **options: Value) -> Tensor:
    return reduction(ctx, input, dim, keepdim=keepdim, **options)


@specs.rule("torch.masked.norm")
def norm(
    ctx: Context, input: Tensor, ord: Value = 2.0, dim: Dims = None, *, keepdim: bool = False, **options: Value
) -> Tensor:
    return reduction(ctx, input, dim, keepdim=keepdim, **options)


@specs.rule(*_masked("cumprod cumsum log_softmax softmax softmin"))
def along_axis(ctx: Context, input: Tensor, dim: int | Opaque, **options: Value) -> Tensor:
    check_axis(ctx, input, dim)
    return typed(input, _checked_dtype(ctx, input, options), *input.shape)


@specs.rule("torch.masked.normalize")
def normalize(ctx: Context, input: Tensor, ord: Value, dim: int | Opaque, **options: Value) -> Tensor:
    return along_axis(ctx, input, dim, **options)


@specs.rule("torch.masked.logaddexp")
def logaddexp(ctx: Context, input: Tensor, other: Tensor, *, dtype: Value = None, **masks: Value) -> Tensor:
    for x, mask in ((input, masks.get("input_mask")), (other, masks.get("other_mask"))):
        if isinstance(mask, Tensor):
            ctx.require_broadcasts_to(mask, x)
    return typed(input, read_dtype(dtype, input.dtype), *ctx.broadcast(input, other))
