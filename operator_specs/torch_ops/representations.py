"""Other ways to store the same numbers: as pairs of reals, sparsely, or quantised."""

from operator_specs.common.dtypes import BFLOAT16, complex_of, is_complex, is_floating, read_device, read_dtype, real_of
from operator_specs.common.names import forms, under
from operator_specs.common.operands import typed
from shape_engine.rules import CONTIGUOUS, Context, Registry, Shape, Tensor, Value

specs = Registry()


def _recast(input: Tensor, result: Tensor) -> Tensor:
    return result.replace(layout=CONTIGUOUS) if input.layout == CONTIGUOUS else result


@specs.rule("torch.view_as_complex", "torch.view_as_complex_copy")
def view_as_complex(ctx: Context, input: Tensor) -> Tensor:
    leading, (pair,) = ctx.trailing(input, 1)
    ctx.require_equal(pair, 2, "size-mismatch", "{op} expects a last axis of 2 but gets {}", ctx.shape(input))
    if input.dtype == BFLOAT16 or (input.dtype and not is_floating(input.dtype)):
        ctx.fail("dtype-mismatch", "{op} expects float16, float32 or float64 but gets {}", input.dtype)
    return _recast(input, typed(input, complex_of(input.dtype), *leading))


@specs.rule("torch.view_as_real", "torch.view_as_real_copy")
def view_as_real(ctx: Context, input: Tensor) -> Tensor:
    if input.dtype and not is_complex(input.dtype):
        ctx.fail("dtype-mismatch", "{op} expects complex numbers but gets {}", input.dtype)
    return _recast(input, typed(input, real_of(input.dtype), *input.shape, 2))


@specs.rule("torch.sparse_coo_tensor")
def sparse_coo_tensor(ctx: Context, indices: Value, values: Value, size: Shape, **options: Value) -> Tensor:
    like = values if isinstance(values, Tensor) else Tensor(())
    return Tensor(size, read_dtype(options.get("dtype"), like.dtype), read_device(options.get("device"), like.device))


@specs.rule(*[f"torch.sparse_{layout}_tensor" for layout in ("bsc", "bsr", "compressed", "csc", "csr")])
def sparse_compressed_tensor(
    ctx: Context, compressed_indices: Value, plain_indices: Value, values: Value, size: Shape, **options: Value
) -> Tensor:
    return sparse_coo_tensor(ctx, plain_indices, values, size, **options)


@specs.rule(*under("torch", "quantize_per_channel quantize_per_tensor quantize_per_tensor_dynamic"), *forms("int_repr"))
def quantize(ctx: Context, input: Tensor, *args: Value, **options: Value) -> Tensor:
    return typed(input, None, *input.shape)
