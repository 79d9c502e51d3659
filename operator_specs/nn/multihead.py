"""Multi-head attention."""

from typing import NamedTuple

from operator_specs.common.dtypes import BOOL, common_device, require_same_dtype
from operator_specs.common.names import functional
from operator_specs.nn.arguments import Sizes, chosen, require_at_least, require_floats, unless_autocast
from operator_specs.nn.layers import NN, layer, method, only_if, parameter
from shape_engine.rules import Context, Instance, Registry, Size, Tensor, Value, all_of, divides, eq, negate, product

specs = Registry()


class Attention(NamedTuple):
    """What attention needs to know of a layer's weights."""

    widths: Sizes
    """The features of the queries, the keys and the values."""
    heads: Size
    projection: Tensor
    """The weight of the output projection."""
    extra_keys: int
    batch_first: bool = False


def _require_heads(ctx: Context, width: Size, heads: Size) -> None:
    require_at_least(ctx, 1, embed_dim=width, num_heads=heads)
    ctx.require(divides(heads, width), "size-mismatch", "{op} cannot split {} features among {} heads", width, heads)


def _sequence(ctx: Context, x: Tensor, ranks: tuple[int, ...], batch_first: bool) -> tuple[Sizes, Size, Size]:
    """The batch axis if there is one, the length and the features."""
    *axes, width = ctx.dims(x, ranks)
    length = axes.pop(-1 if batch_first else 0)
    return tuple(axes), length, width


def _check_masks(ctx: Context, padding: Tensor | None, mask: Tensor | None, scores: Sizes) -> None:
    *batch, heads, targets, sources = scores
    require_floats(ctx, *[x for x in (padding, mask) if x is not None and x.dtype != BOOL])
    if padding is not None:
        ctx.require_same_shape(padding, (*batch, sources), message="{op} expects a padding mask of {} but gets {}")
    if mask is not None and ctx.rank(mask) is not None:
        stacked = (product(batch) * heads,) if len(ctx.dims(mask, (2, 3))) == 3 else ()
        tail = ". A mask of rank 3 holds one matrix for each head of each sequence" if stacked else ""
        message = "{op} expects an attention mask of {} but gets {}" + tail
        ctx.require_same_shape(mask, (*stacked, targets, sources), message=message)


def attend(
    ctx: Context,
    attention: Attention,
    inputs: tuple[Tensor, Tensor, Tensor],
    key_padding_mask: Tensor | None,
    need_weights: Value,
    attn_mask: Tensor | None,
    average_attn_weights: bool,
    is_causal: Value,
    static_length: Size | None = None,
) -> tuple[Tensor, Value]:
    rank = next((rank for rank in map(ctx.rank, inputs) if rank in (2, 3)), 3)
    ctx.dims(inputs[0], (2, 3) if rank == 3 else (3, 2), "B T C" if attention.batch_first or rank == 2 else "T B C")
    query, key, value = sequences = [_sequence(ctx, x, (rank,), attention.batch_first) for x in inputs]
    for name, (batch, _, width), expected in zip(("query", "key", "value"), sequences, attention.widths, strict=True):
        message = "{op} expects {expected} features in its {} but gets {actual}"
        ctx.require_equal(width, expected, "size-mismatch", message, name)
        if batch and static_length is None:
            message = "{op} gets a batch of {expected} in its query but of {actual} in its {}"
            tail = "" if attention.batch_first else ". The batch is axis 1 unless batch_first=True"
            ctx.require_equal(batch[0], query[0][0], "size-mismatch", message + tail, name)
    sources = ctx.require_equal(value[1], key[1], "size-mismatch", "{op} gets {expected} keys but {actual} values")
    if is_causal is True and attn_mask is None:
        ctx.fail("invalid-argument", "{op} takes is_causal only as a hint about attn_mask, which is missing")
    ignores_mask = is_causal is not False and key_padding_mask is None and need_weights is not True
    batch, targets = query[0], query[1]
    sources = sources if static_length is None else static_length
    _check_masks(
        ctx, key_padding_mask, None if ignores_mask else attn_mask, (*batch, attention.heads, targets, sources)
    )
    dtype = require_same_dtype(ctx, attention.projection, *inputs)
    device = common_device(ctx, (*inputs, attention.projection, key_padding_mask, attn_mask))
    output = Tensor((*ctx.shape(inputs[0])[:-1], ctx.size(attention.projection, 0)), dtype, device)
    heads = () if average_attn_weights else (attention.heads,)
    keys = sources + attention.extra_keys if attention.extra_keys else sources
    width = attention.widths[0]
    for tensor in inputs if ctx.counts_costs else ():
        ctx.cost(2, *ctx.shape(tensor), width)
    ctx.cost(4, *batch, targets, keys, width)
    ctx.cost(2, *output.shape, width)
    weights = Tensor((*batch, *heads, targets, keys), unless_autocast(ctx, dtype), device)
    return output, only_if(ctx, need_weights, weights)


@specs.rule(*functional("multi_head_attention_forward"))
def multi_head_attention_forward(
    ctx: Context,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim_to_check: Size,
    num_heads: Size,
    in_proj_weight: Tensor | None,
    in_proj_bias: Tensor | None,
    bias_k: Value,
    bias_v: Value,
    add_zero_attn: bool,
    dropout_p: Value,
    out_proj_weight: Tensor,
    out_proj_bias: Tensor | None,
    training: Value = True,
    key_padding_mask: Tensor | None = None,
    need_weights: Value = True,
    attn_mask: Tensor | None = None,
    use_separate_proj_weight: bool = False,
    q_proj_weight: Tensor | None = None,
    k_proj_weight: Tensor | None = None,
    v_proj_weight: Tensor | None = None,
    static_k: Value = None,
    static_v: Value = None,
    average_attn_weights: bool = True,
    is_causal: Value = False,
) -> tuple[Tensor, Value]:
    width = embed_dim_to_check
    _require_heads(ctx, width, num_heads)
    message = "{op} expects a projection weight of {} but gets {}"
    if use_separate_proj_weight:
        separate = (q_proj_weight, k_proj_weight, v_proj_weight)
        widths = [width, *[width if weight is None else ctx.dims(weight, 2)[1] for weight in separate[1:]]]
        projections = [(weight, (width, size)) for weight, size in zip(separate, widths, strict=True)]
    else:
        widths, projections = [width] * 3, [(in_proj_weight, (3 * width, width))]
    for weight, shape in (*projections, (out_proj_weight, (ctx.dims(out_proj_weight, 2)[0], width))):
        if weight is not None:
            ctx.require_same_shape(weight, shape, message=message)
    if out_proj_bias is not None:
        ctx.require_broadcasts_to(out_proj_bias.shape[-1:], (ctx.size(out_proj_weight, 0),))
    for bias in (bias_k, bias_v):
        if isinstance(bias, Tensor):
            message = "{op} expects bias_k and bias_v to have {expected} features but gets {actual}"
            ctx.require_equal(ctx.size(bias, -1) if bias.shape else 1, width, "size-mismatch", message)
    static_k = chosen(ctx, static_k)
    static_length = None if static_k is None else ctx.dims(ctx.convert(static_k, Tensor), 3)[1]
    extra_keys = (chosen(ctx, bias_k) is not None) + add_zero_attn
    attention = Attention(tuple(widths), num_heads, out_proj_weight, extra_keys)
    options = (key_padding_mask, need_weights, attn_mask, average_attn_weights, is_causal, static_length)
    return attend(ctx, attention, (query, key, value), *options)


@layer(specs, "MultiheadAttention", shown="embed_dim num_heads")
def multihead_layer(
    ctx: Context,
    self: Instance,
    embed_dim: Size,
    num_heads: Size,
    dropout: Value = 0.0,
    bias: Value = True,
    add_bias_kv: Value = False,
    add_zero_attn: Value = False,
    kdim: Size | None = None,
    vdim: Size | None = None,
    batch_first: Value = False,
    device: Value = None,
    dtype: Value = None,
) -> None:
    _require_heads(ctx, embed_dim, num_heads)
    kdim, vdim = (embed_dim if size is None else size for size in (kdim, vdim))
    is_packed = all_of((eq(kdim, embed_dim), eq(vdim, embed_dim)))

    def weight(condition: Value, *shape: Size) -> Value:
        return only_if(ctx, condition, parameter(ctx, device, dtype, *shape))

    ctx.set(
        self,
        embed_dim=embed_dim,
        kdim=kdim,
        vdim=vdim,
        num_heads=num_heads,
        head_dim=embed_dim // num_heads,
        dropout=dropout,
        batch_first=batch_first,
        add_zero_attn=add_zero_attn,
        _qkv_same_embed_dim=is_packed,
        in_proj_weight=weight(is_packed, 3 * embed_dim, embed_dim),
        q_proj_weight=weight(negate(is_packed), embed_dim, embed_dim),
        k_proj_weight=weight(negate(is_packed), embed_dim, kdim),
        v_proj_weight=weight(negate(is_packed), embed_dim, vdim),
        in_proj_bias=weight(bias, 3 * embed_dim),
        bias_k=weight(add_bias_kv, 1, 1, embed_dim),
        bias_v=weight(add_bias_kv, 1, 1, embed_dim),
        out_proj=ctx.call(f"{NN}.NonDynamicallyQuantizableLinear", embed_dim, embed_dim, bias, device, dtype),
    )


@method(specs, "MultiheadAttention")
def multihead_forward(
    ctx: Context,
    self: Instance,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    key_padding_mask: Tensor | None = None,
    need_weights: Value = True,
    attn_mask: Tensor | None = None,
    average_attn_weights: bool = True,
    is_causal: Value = False,
) -> tuple[Tensor, Value]:
    attention = Attention(
        tuple([ctx.get(self, name, Size) for name in ("embed_dim", "kdim", "vdim")]),
        ctx.get(self, "num_heads", Size),
        ctx.get(ctx.get(self, "out_proj"), "weight", Tensor),
        (chosen(ctx, ctx.get(self, "bias_k")) is not None) + ctx.get(self, "add_zero_attn", bool),
        ctx.get(self, "batch_first", bool),
    )
    options = (key_padding_mask, need_weights, attn_mask, average_attn_weights, is_causal)
    return attend(ctx, attention, (query, key, value), *options)
