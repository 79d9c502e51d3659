"""Tables that are looked up by index."""

import math

from operator_specs.common.dtypes import INT32, INT64, common_device, require_same_dtype
from operator_specs.common.labels import warn_labels
from operator_specs.common.names import functional
from operator_specs.common.numerics import positions_of
from operator_specs.nn.arguments import chosen, insist, require_at_least, require_option
from operator_specs.nn.layers import NN, layer, method, only_if, parameter, tensor_of
from shape_engine.rules import CONTIGUOUS, Context, Instance, Leaf, Registry, Size, Tensor, Value, lt

specs = Registry()
_MODES = ("sum", "mean", "max")


def _check_indices(ctx: Context, indices: Tensor) -> None:
    if indices.dtype not in (None, INT32, INT64):
        ctx.fail("dtype-mismatch", "{op} expects indices of int64 or int32 but gets {}", indices.dtype)


def _check_range(ctx: Context, indices: Tensor, count: Size, what: str) -> None:
    """Only evenly spaced indices are certain to reach the upper end of their range."""
    if indices.bounds is not None and isinstance(count, int) and 0 not in indices.shape:
        reached = indices.bounds[positions_of(indices) is not None]
        if count <= reached < math.inf:
            ctx.fail("index-out-of-range", "{op} has {} {} but gets the index {}", count, what, int(reached))
    warn_labels(ctx, indices, count, what=what)


def _check_padding_index(ctx: Context, index: Value, rows: Size) -> None:
    if isinstance(index, int) and index != 0:
        fits = lt(index if index > 0 else -index - 1, rows)
        insist(ctx, fits, "{op} has {} rows, so padding_idx cannot be {}", rows, index, code="index-out-of-range")


@specs.rule(*functional("embedding"))
def embedding(
    ctx: Context,
    input: Tensor,
    weight: Tensor,
    padding_idx: Value = None,
    max_norm: Value = None,
    norm_type: Value = 2.0,
    scale_grad_by_freq: Value = False,
    sparse: Value = False,
) -> Tensor:
    rows, width = ctx.dims(weight, 2)
    _check_indices(ctx, input)
    _check_range(ctx, input, rows, "rows")
    _check_padding_index(ctx, padding_idx, rows)
    return Tensor((*input.shape, width), weight.dtype, common_device(ctx, (input, weight)), CONTIGUOUS)


@specs.rule("torch.embedding")
def embedding_of_weight(ctx: Context, weight: Tensor, indices: Tensor, *options: Value, **named: Value) -> Tensor:
    return embedding(ctx, indices, weight)


def _set_table(
    ctx: Context, self: Instance, rows: Size, width: Size, given: Value, fresh: Tensor, freeze: Value
) -> None:
    require_at_least(ctx, 0, num_embeddings=rows, embedding_dim=width)
    if isinstance(given, Tensor):
        ctx.require_same_shape(given, fresh, message="{op} expects a weight of shape {} but gets {}")
        fresh = given.with_shape(rows, width)
    elif given is not None:
        fresh = Tensor((rows, width))
    _check_padding_index(ctx, ctx.get(self, "padding_idx"), rows)
    weight = fresh.restated(leaf=Leaf(only_if(ctx, freeze, False, True)))
    ctx.set(self, num_embeddings=rows, embedding_dim=width, weight=weight)


@layer(specs, "Embedding", shown="num_embeddings embedding_dim")
def embedding_layer(
    ctx: Context,
    self: Instance,
    num_embeddings: Size,
    embedding_dim: Size,
    padding_idx: Value = None,
    max_norm: Value = None,
    norm_type: Value = 2.0,
    scale_grad_by_freq: Value = False,
    sparse: Value = False,
    _weight: Value = None,
    _freeze: Value = False,
    device: Value = None,
    dtype: Value = None,
) -> None:
    ctx.set(self, padding_idx=padding_idx, max_norm=max_norm, norm_type=norm_type)
    ctx.set(self, scale_grad_by_freq=scale_grad_by_freq, sparse=sparse)
    weight = parameter(ctx, device, dtype, num_embeddings, embedding_dim)
    _set_table(ctx, self, num_embeddings, embedding_dim, _weight, weight, _freeze)
    if isinstance(padding_idx, int) and padding_idx < 0:
        ctx.set(self, padding_idx=num_embeddings + padding_idx)


@method(specs, "Embedding")
def embedding_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    return embedding(ctx, input, tensor_of(ctx, self, "weight"))


@specs.rule(*functional("embedding_bag"))
def embedding_bag(
    ctx: Context,
    input: Tensor,
    weight: Tensor,
    offsets: Value = None,
    max_norm: Value = None,
    norm_type: Value = 2,
    scale_grad_by_freq: Value = False,
    mode: Value = "mean",
    sparse: Value = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: Value = False,
    padding_idx: Value = None,
) -> Tensor:
    rows, width = ctx.dims(weight, 2)
    _check_indices(ctx, input)
    _check_padding_index(ctx, padding_idx, rows)
    require_option(ctx, "mode", mode, _MODES)
    bags = _count_bags(ctx, input, offsets, include_last_offset)
    if per_sample_weights is not None:
        ctx.require_same_shape(per_sample_weights, input, message="{op} expects weights of shape {} but gets {}")
        require_same_dtype(ctx, weight, per_sample_weights)
    return Tensor((bags, width), weight.dtype, common_device(ctx, (input, weight, offsets)), CONTIGUOUS)


def _count_bags(ctx: Context, input: Tensor, offsets: Value, include_last_offset: Value) -> Size:
    rank = ctx.rank(input)
    if rank == 2 and isinstance(offsets, Tensor):
        ctx.fail("rank-mismatch", "{op} takes offsets only with a flat input, but gets {}", input)
    if rank == 2 or (rank is None and chosen(ctx, offsets) is None):
        return ctx.dims(input, 2)[0]
    ctx.dims(input, (2, 1))
    if offsets is None:
        ctx.fail("rank-mismatch", "{op} needs offsets to split the flat input {} into bags", input)
    starts = ctx.convert(offsets, Tensor)
    _check_indices(ctx, starts)
    return ctx.dims(starts, 1)[0] - int(ctx.convert(include_last_offset, bool))


@layer(specs, "EmbeddingBag", shown="num_embeddings embedding_dim")
def embedding_bag_layer(
    ctx: Context,
    self: Instance,
    num_embeddings: Size,
    embedding_dim: Size,
    max_norm: Value = None,
    norm_type: Value = 2.0,
    scale_grad_by_freq: Value = False,
    mode: Value = "mean",
    sparse: Value = False,
    _weight: Value = None,
    include_last_offset: Value = False,
    padding_idx: Value = None,
    device: Value = None,
    dtype: Value = None,
) -> None:
    options = (padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse, _weight, False, device, dtype)
    embedding_layer(ctx, self, num_embeddings, embedding_dim, *options)
    ctx.set(self, mode=mode, include_last_offset=include_last_offset)


@method(specs, "EmbeddingBag")
def embedding_bag_forward(
    ctx: Context, self: Instance, input: Tensor, offsets: Value = None, per_sample_weights: Tensor | None = None
) -> Tensor:
    options = {name: ctx.get(self, name) for name in ("mode", "include_last_offset")}
    weight = tensor_of(ctx, self, "weight")
    return embedding_bag(ctx, input, weight, offsets, per_sample_weights=per_sample_weights, **options)


def _declare_from_pretrained(name: str, options: str) -> None:
    @method(specs, name, "from_pretrained")
    def from_pretrained(ctx: Context, embeddings: Tensor, freeze: Value = True, *args: Value, **kwargs: Value) -> Value:
        named = dict(zip(options.split(), args, strict=False)) | kwargs
        table = ctx.call(f"{NN}.{name}", *ctx.dims(embeddings, 2), _weight=embeddings, **named)
        return ctx.call_method(table, "requires_grad_", only_if(ctx, freeze, False, True))


_declare_from_pretrained("Embedding", "padding_idx max_norm norm_type scale_grad_by_freq sparse")
_declare_from_pretrained(
    "EmbeddingBag", "max_norm norm_type scale_grad_by_freq mode sparse include_last_offset padding_idx"
)


@specs.rule(*functional("one_hot"))
def one_hot(ctx: Context, tensor: Tensor, num_classes: Size = -1) -> Tensor:
    if tensor.dtype not in (None, INT64):
        ctx.fail("dtype-mismatch", "{op} expects indices of int64 but gets {}", tensor.dtype)
    if ctx.choose(lt(num_classes, 0)):
        num_classes = ctx.fresh("the number of classes depends on the data")
    _check_range(ctx, tensor, num_classes, "classes")
    return Tensor((*tensor.shape, num_classes), INT64, tensor.device, CONTIGUOUS, bounds=(0, 1))
