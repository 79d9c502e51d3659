"""Operators that join tensors."""

from operator_specs.common import views
from operator_specs.common.joining import Part, common_dtype, concatenated, parts_of, stacked
from operator_specs.common.names import under
from shape_engine.rules import Context, Registry, Tensor, Value

specs = Registry()


def _cat(ctx: Context, parts: list[Part], dim: int) -> Tensor:
    """An empty vector goes with any shape, and only adds its dtype."""
    kept = [part for part in parts if part.tensor.shape != (0,)]
    if len(kept) == len(parts):
        return concatenated(ctx, parts, dim)
    result = concatenated(ctx, kept, dim) if kept else parts[0].tensor
    return result.replace(dtype=common_dtype([part.tensor for part in parts]))


@specs.rule(*under("torch", "cat concat concatenate"))
def cat(
    ctx: Context, tensors: tuple[Value, ...], dim: int = 0, *, axis: int | None = None, out: Value = None
) -> Tensor:
    return _cat(ctx, parts_of(ctx, tensors), dim if axis is None else axis)


@specs.rule("torch.stack")
def stack(
    ctx: Context, tensors: tuple[Value, ...], dim: int = 0, *, axis: int | None = None, out: Value = None
) -> Tensor:
    return stacked(ctx, parts_of(ctx, tensors), dim if axis is None else axis)


@specs.rule(*under("torch", "hstack vstack row_stack dstack column_stack"))
def stack_along(ctx: Context, tensors: tuple[Value, ...], *, out: Value = None) -> Tensor:
    return _cat(ctx, *oriented(ctx, parts_of(ctx, tensors), ctx.name.rpartition(".")[2]))


def oriented(ctx: Context, parts: list[Part], name: str) -> tuple[list[Part], int]:
    """The parts as `hstack` or one of its relatives joins them, and the axis along which it does."""
    if name == "column_stack":
        return [part.changed(lambda x: _as_column(ctx, x)) for part in parts], 1
    rank = {"hstack": 1, "dstack": 3}.get(name, 2)
    parts = [part.changed(lambda x: views.at_least(ctx, x, rank)) for part in parts]
    if name == "hstack":
        return parts, int(len(ctx.dims(parts[0].tensor)) > 1)
    return parts, 2 if name == "dstack" else 0


def _as_column(ctx: Context, x: Tensor) -> Tensor:
    return x if len(ctx.dims(x)) > 1 else x.with_shape(ctx.numel(x), 1)
