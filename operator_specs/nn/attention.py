"""Scaled dot-product attention."""

from operator_specs.common.dtypes import BOOL, CPU, FLOAT32, common_device, require_same_dtype
from operator_specs.common.names import functional
from operator_specs.nn.arguments import require_floats
from operator_specs.nn.layers import NN
from shape_engine.rules import Context, Registry, Shape, Tensor, Value, Variadic, divides

specs = Registry()


def _with_heads_of(ctx: Context, queries: Shape, batch: Shape) -> Shape:
    """The leading axes of keys or values, once each of their heads is repeated for a group of query heads."""
    if not queries or not batch:
        ctx.fail("rank-mismatch", "{op} needs an axis of heads for grouped-query attention")
    heads, groups = queries[-1], batch[-1]
    if isinstance(heads, Variadic) or isinstance(groups, Variadic):
        return ()
    message = "{op} cannot share {} key and value heads among {} query heads"
    ctx.require(divides(groups, heads), "size-mismatch", message, groups, heads)
    return (*batch[:-1], heads)


def _require_as_many_heads(ctx: Context, queries: Shape, keys: Shape) -> None:
    if len(queries) >= 2 and len(keys) >= 2:
        heads, groups = queries[-1], keys[-1]
        if isinstance(heads, int) and isinstance(groups, int) and 1 < groups < heads and heads % groups == 0:
            message = "{op} gets {expected} query heads but {actual} key heads. Repeat them, or pass enable_gqa=True"
            ctx.require_equal(groups, heads, "broadcast-mismatch", message)


@specs.rule(*functional("scaled_dot_product_attention"), "torch._C._nn.scaled_dot_product_attention")
def scaled_dot_product_attention(
    ctx: Context,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: Value = 0.0,
    is_causal: Value = False,
    *,
    scale: Value = None,
    enable_gqa: Value = False,
) -> Tensor:
    queries, (targets, depth) = ctx.trailing(query, 2)
    keys, (sources, key_depth) = ctx.trailing(key, 2)
    values, (value_count, width) = ctx.trailing(value, 2)
    ctx.require_equal(
        key_depth, depth, "size-mismatch", "{op} gets queries of {expected} features but keys of {actual}"
    )
    # The fused kernel for the CPU does not count the values.
    is_fused = query.device == CPU and len(queries) == 2 and dropout_p == 0 and ctx.same(width, depth) is not False
    if not is_fused:
        ctx.require_equal(value_count, sources, "size-mismatch", "{op} gets {expected} keys but {actual} values")
    if enable_gqa is True or (enable_gqa is not False and queries and keys and values):
        keys, values = _with_heads_of(ctx, queries, keys), _with_heads_of(ctx, queries, values)
    else:
        _require_as_many_heads(ctx, queries, keys)
    scores = ctx.broadcast(queries, keys)
    require_floats(ctx, query)
    dtype = require_same_dtype(ctx, query, key, value)
    if attn_mask is not None:
        ctx.require_broadcasts_to(attn_mask, (*scores, targets, sources))
        if attn_mask.dtype not in (None, BOOL, FLOAT32, dtype):
            require_floats(ctx, attn_mask)
            require_same_dtype(ctx, query, attn_mask)
    device = common_device(ctx, (query, key, value, attn_mask))
    shape = (*ctx.broadcast(scores, values), targets, width)
    ctx.cost(2, *scores, targets, sources, depth)
    ctx.cost(2, *shape, sources)
    return Tensor(shape, dtype, device)


@specs.rule(f"{NN}.attention.flex_attention.flex_attention")
def flex_attention(
    ctx: Context,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    score_mod: Value = None,
    block_mask: Value = None,
    scale: Value = None,
    enable_gqa: Value = False,
    return_lse: bool = False,
    kernel_options: Value = None,
    *,
    return_aux: Value = None,
) -> Value:
    for tensor in (query, key, value):
        ctx.dims(tensor, 4)
    output = scaled_dot_product_attention(ctx, query, key, value, enable_gqa=enable_gqa)
    if return_aux is not None:
        return output, ctx.unknown("the auxiliary outputs have no rule")
    return (output, Tensor(output.shape[:-1], None, output.device)) if return_lse else output
