"""Transformer layers, their stacks, and the whole model. They are built from the layers that torch builds them from."""

from operator_specs.nn.arguments import chosen, require_option
from operator_specs.nn.layers import NN, F, blank, layer, method
from shape_engine.rules import Context, External, Instance, Many, Registry, Size, Tensor, Value, alternatives, flattened

specs = Registry()
_MAX_COPIES = 1024
_RELU = External(f"{F}.relu")


def _declare_layer(name: str, attentions: tuple[str, ...]) -> None:
    @layer(specs, name)
    def construct(
        ctx: Context,
        self: Instance,
        d_model: Size,
        nhead: Size,
        dim_feedforward: Size = 2048,
        dropout: Value = 0.1,
        activation: Value = _RELU,
        layer_norm_eps: Value = 1e-5,
        batch_first: Value = False,
        norm_first: Value = False,
        bias: Value = True,
        device: Value = None,
        dtype: Value = None,
    ) -> None:
        def build(cls: str, *args: Value, **kwargs: Value) -> Value:
            return ctx.call(f"{NN}.{cls}", *args, bias=bias, device=device, dtype=dtype, **kwargs)

        require_option(ctx, "activation", activation, ("relu", "gelu"))
        parts = {
            name: build("MultiheadAttention", d_model, nhead, dropout, batch_first=batch_first) for name in attentions
        }
        parts["linear1"] = build("Linear", d_model, dim_feedforward)
        parts["dropout"] = ctx.call(f"{NN}.Dropout", dropout)
        parts["linear2"] = build("Linear", dim_feedforward, d_model)
        blocks = range(1, len(attentions) + 2)
        parts |= {f"norm{index}": build("LayerNorm", d_model, layer_norm_eps) for index in blocks}
        parts |= {f"dropout{index}": ctx.call(f"{NN}.Dropout", dropout) for index in blocks}
        activation = External(f"{F}.{activation}") if isinstance(activation, str) else activation
        ctx.set(self, **parts, activation=activation, norm_first=norm_first)


_declare_layer("TransformerEncoderLayer", ("self_attn",))
_declare_layer("TransformerDecoderLayer", ("self_attn", "multihead_attn"))
_LAYERS = "TransformerEncoderLayer TransformerDecoderLayer"


def _attend(
    ctx: Context, attention: Value, x: Value, memory: Value, mask: Value, padding: Value, causal: Value
) -> Value:
    options = {"attn_mask": mask, "key_padding_mask": padding, "is_causal": causal}
    result = ctx.call(attention, x, memory, memory, need_weights=False, **options)
    return result[0] if isinstance(result, tuple) else ctx.unknown("the attention layer is not known")


def _dropped(ctx: Context, self: Instance, name: str, x: Value) -> Value:
    return ctx.call(ctx.get(self, name), x) if ctx.counts_costs else x


@method(specs, _LAYERS, "_sa_block")
def self_attention_block(
    ctx: Context, self: Instance, x: Tensor, attn_mask: Value, key_padding_mask: Value, is_causal: Value = False
) -> Value:
    update = _attend(ctx, ctx.get(self, "self_attn"), x, x, attn_mask, key_padding_mask, is_causal)
    return _dropped(ctx, self, "dropout1", update)


@method(specs, "TransformerDecoderLayer", "_mha_block")
def cross_attention_block(
    ctx: Context,
    self: Instance,
    x: Tensor,
    mem: Tensor,
    attn_mask: Value,
    key_padding_mask: Value,
    is_causal: Value = False,
) -> Value:
    update = _attend(ctx, ctx.get(self, "multihead_attn"), x, mem, attn_mask, key_padding_mask, is_causal)
    return _dropped(ctx, self, "dropout2", update)


@method(specs, _LAYERS, "_ff_block")
def feed_forward_block(ctx: Context, self: Instance, x: Tensor) -> Value:
    update = ctx.chain(tuple([ctx.get(self, name) for name in ("linear1", "activation", "dropout", "linear2")]), x)
    return _dropped(ctx, self, "dropout3" if "dropout3" in self.cells else "dropout2", update)


def _every_step(ctx: Context, self: Instance, x: Value, *blocks: tuple[str, tuple[Value, ...]]) -> Value:
    """A layer's whole work, of which shapes need only the attention. A block is a method with its other arguments."""
    norm_first = ctx.get(self, "norm_first", bool)
    for index, (name, args) in enumerate((*blocks, ("_ff_block", ())), 1):
        norm = ctx.get(self, f"norm{index}")
        x = ctx.call("torch.add", x, ctx.call_method(self, name, ctx.call(norm, x) if norm_first else x, *args))
        x = x if norm_first else ctx.call(norm, x)
    return x


def _residual(ctx: Context, x: Tensor, update: Value) -> Tensor:
    known = update if isinstance(update, Tensor) else x
    dtype = None if ctx.setting("autocast") else x.dtype or known.dtype
    return Tensor(ctx.shape(x), dtype, x.device or known.device)


@method(specs, "TransformerEncoderLayer")
def encoder_layer_forward(
    ctx: Context,
    self: Instance,
    src: Tensor,
    src_mask: Value = None,
    src_key_padding_mask: Value = None,
    is_causal: Value = False,
) -> Value:
    if ctx.counts_costs:
        return _every_step(ctx, self, src, ("_sa_block", (src_mask, src_key_padding_mask, is_causal)))
    update = ctx.call_method(self, "_sa_block", src, src_mask, src_key_padding_mask, is_causal=is_causal)
    return _residual(ctx, src, update)


@method(specs, "TransformerDecoderLayer")
def decoder_layer_forward(
    ctx: Context,
    self: Instance,
    tgt: Tensor,
    memory: Tensor,
    tgt_mask: Value = None,
    memory_mask: Value = None,
    tgt_key_padding_mask: Value = None,
    memory_key_padding_mask: Value = None,
    tgt_is_causal: Value = False,
    memory_is_causal: Value = False,
) -> Value:
    own = (tgt_mask, tgt_key_padding_mask, tgt_is_causal)
    crossed = (memory, memory_mask, memory_key_padding_mask, memory_is_causal)
    if ctx.counts_costs:
        return _every_step(ctx, self, tgt, ("_sa_block", own), ("_mha_block", crossed))
    ctx.call_method(self, "_sa_block", tgt, *own)
    return _residual(ctx, tgt, ctx.call_method(self, "_mha_block", tgt, *crossed))


def _set_stack(ctx: Context, self: Instance, block: Value, count: Size, norm: Value) -> None:
    blocks: list[Value] = [Many((block,), count)]
    if ctx.lists_members and isinstance(count, int) and count <= _MAX_COPIES:
        blocks = [ctx.call("copy.deepcopy", block) for _ in range(count)]
    ctx.set(self, layers=ctx.call(f"{NN}.ModuleList", blocks), num_layers=count, norm=norm)


def _run_stack(ctx: Context, self: Instance, x: Value, *args: Value, **kwargs: Value) -> Value:
    """In a run of copies each can take what the one before gives, so that one call shows the shapes of all."""
    blocks = ctx.items(ctx.get(self, "layers"))
    if ctx.counts_costs and any(isinstance(block, Many) for block in blocks):
        ctx.cost(ctx.fresh("the number of layers is not known"))
    for block in flattened(blocks):
        x = ctx.call(block, x, *args, **kwargs)
    for norm in alternatives(ctx.get(self, "norm")):
        if isinstance(norm, Instance):
            x = ctx.call(norm, x)
    return x


@layer(specs, "TransformerEncoder", shown="num_layers")
def encoder(
    ctx: Context,
    self: Instance,
    encoder_layer: Value,
    num_layers: Size,
    norm: Value = None,
    enable_nested_tensor: Value = True,
    mask_check: Value = True,
) -> None:
    _set_stack(ctx, self, encoder_layer, num_layers, norm)
    ctx.set(self, enable_nested_tensor=enable_nested_tensor, mask_check=mask_check)


@method(specs, "TransformerEncoder")
def encoder_forward(
    ctx: Context,
    self: Instance,
    src: Tensor,
    mask: Value = None,
    src_key_padding_mask: Value = None,
    is_causal: Value = None,
) -> Value:
    causal = False if is_causal is None else is_causal
    return _run_stack(ctx, self, src, src_mask=mask, src_key_padding_mask=src_key_padding_mask, is_causal=causal)


@layer(specs, "TransformerDecoder", shown="num_layers")
def decoder(ctx: Context, self: Instance, decoder_layer: Value, num_layers: Size, norm: Value = None) -> None:
    _set_stack(ctx, self, decoder_layer, num_layers, norm)


@method(specs, "TransformerDecoder")
def decoder_forward(
    ctx: Context,
    self: Instance,
    tgt: Tensor,
    memory: Tensor,
    tgt_mask: Value = None,
    memory_mask: Value = None,
    tgt_key_padding_mask: Value = None,
    memory_key_padding_mask: Value = None,
    tgt_is_causal: Value = None,
    memory_is_causal: Value = False,
) -> Value:
    return _run_stack(
        ctx,
        self,
        tgt,
        memory,
        tgt_mask=tgt_mask,
        memory_mask=memory_mask,
        tgt_key_padding_mask=tgt_key_padding_mask,
        memory_key_padding_mask=memory_key_padding_mask,
        tgt_is_causal=False if tgt_is_causal is None else tgt_is_causal,
        memory_is_causal=memory_is_causal,
    )


@layer(specs, "Transformer", shown="d_model nhead")
def transformer(
    ctx: Context,
    self: Instance,
    d_model: Size = 512,
    nhead: Size = 8,
    num_encoder_layers: Size = 6,
    num_decoder_layers: Size = 6,
    dim_feedforward: Size = 2048,
    dropout: Value = 0.1,
    activation: Value = _RELU,
    custom_encoder: Value = None,
    custom_decoder: Value = None,
    layer_norm_eps: Value = 1e-5,
    batch_first: Value = False,
    norm_first: Value = False,
    bias: Value = True,
    device: Value = None,
    dtype: Value = None,
) -> None:
    def stack(kind: str, count: Size, custom: Value) -> Value:
        if chosen(ctx, custom) is not None:
            return custom
        options = (dim_feedforward, dropout, activation, layer_norm_eps, batch_first, norm_first, bias, device, dtype)
        block = ctx.call(f"{NN}.Transformer{kind}Layer", d_model, nhead, *options)
        norm = ctx.call(f"{NN}.LayerNorm", d_model, layer_norm_eps, True, bias, device, dtype)
        return ctx.call(f"{NN}.Transformer{kind}", block, count, norm)

    ctx.set(self, encoder=stack("Encoder", num_encoder_layers, custom_encoder), d_model=d_model, nhead=nhead)
    ctx.set(self, decoder=stack("Decoder", num_decoder_layers, custom_decoder), batch_first=batch_first)


@method(specs, "Transformer")
def transformer_forward(
    ctx: Context,
    self: Instance,
    src: Tensor,
    tgt: Tensor,
    src_mask: Value = None,
    tgt_mask: Value = None,
    memory_mask: Value = None,
    src_key_padding_mask: Value = None,
    tgt_key_padding_mask: Value = None,
    memory_key_padding_mask: Value = None,
    src_is_causal: Value = None,
    tgt_is_causal: Value = None,
    memory_is_causal: Value = False,
) -> Value:
    memory = ctx.call(
        ctx.get(self, "encoder"), src, mask=src_mask, src_key_padding_mask=src_key_padding_mask, is_causal=src_is_causal
    )
    return ctx.call(
        ctx.get(self, "decoder"),
        tgt,
        memory,
        tgt_mask=tgt_mask,
        memory_mask=memory_mask,
        tgt_key_padding_mask=tgt_key_padding_mask,
        memory_key_padding_mask=memory_key_padding_mask,
        tgt_is_causal=tgt_is_causal,
        memory_is_causal=memory_is_causal,
    )


@method(specs, "Transformer", "generate_square_subsequent_mask")
def subsequent_mask(ctx: Context, sz: Size, device: Value = None, dtype: Value = None) -> Tensor:
    return blank(ctx, device, dtype, sz, sz)


@method(specs, "Transformer", "generate_square_subsequent_mask")
def subsequent_mask_of_model(
    ctx: Context, self: Instance, sz: Size, device: Value = None, dtype: Value = None
) -> Tensor:
    return subsequent_mask(ctx, sz, device, dtype)
