"""Recurrent layers and their cells."""

from operator_specs.common.dtypes import common_device, require_same_dtype
from operator_specs.nn.arguments import Sizes, chosen, insist, require_at_least, require_option, require_probability
from operator_specs.nn.layers import NN, layer, method, only_if, parameter, tensor_of
from operator_specs.nn.linear import FEATURES
from operator_specs.nn.packing import PACKED, batch_of, repacked
from operator_specs.nn.scaling import listed
from shape_engine.rules import (
    Choice,
    Context,
    Instance,
    Opaque,
    Registry,
    Size,
    Tensor,
    Value,
    alternatives,
    gt,
    item_of,
    lt,
)

specs = Registry()
_SHOWN = "input_size hidden_size"
_GATES = {"LSTM": 4, "GRU": 3, "RNN_TANH": 1, "RNN_RELU": 1}
_MAX_NAMED_LAYERS = 64


def _gate_weights(
    ctx: Context, rows: Size, inputs: Size, outputs: Size, bias: Value, device: Value, dtype: Value
) -> dict[str, Value]:
    return {
        "weight_ih": parameter(ctx, device, dtype, rows, inputs),
        "weight_hh": parameter(ctx, device, dtype, rows, outputs),
        "bias_ih": only_if(ctx, bias, parameter(ctx, device, dtype, rows)),
        "bias_hh": only_if(ctx, bias, parameter(ctx, device, dtype, rows)),
    }


def _count_directions(ctx: Context, bidirectional: Value) -> Value:
    count = only_if(ctx, bidirectional, 2, 1)
    if isinstance(count, Choice) and isinstance(count.if_true, int) and isinstance(count.if_false, int):
        why = "this is 2 if the layer is bidirectional, and 1 if not"
        return ctx.either(count.test, count.if_true, count.if_false, "directions", why)
    return count


@layer(specs, "RNNBase", shown=_SHOWN)
def recurrent_layer(
    ctx: Context,
    self: Instance,
    mode: str,
    input_size: Size,
    hidden_size: Size,
    num_layers: Size = 1,
    bias: Value = True,
    batch_first: Value = False,
    dropout: Value = 0.0,
    bidirectional: Value = False,
    proj_size: Size = 0,
    device: Value = None,
    dtype: Value = None,
) -> None:
    require_option(ctx, "mode", mode, _GATES)
    require_at_least(ctx, 1, input_size=input_size, hidden_size=hidden_size, num_layers=num_layers)
    require_probability(ctx, "dropout", dropout)
    message = "{op} expects proj_size to be less than hidden_size, {}, but gets {}"
    insist(ctx, lt(proj_size, hidden_size), message, hidden_size, proj_size)
    ctx.set(self, mode=mode, input_size=input_size, hidden_size=hidden_size, num_layers=num_layers, bias=bias)
    ctx.set(self, batch_first=batch_first, dropout=dropout, bidirectional=bidirectional, proj_size=proj_size)
    ctx.set(self, _directions=_count_directions(ctx, bidirectional))
    projects = ctx.choose(gt(proj_size, 0))
    outputs = proj_size if projects else hidden_size
    is_plain = isinstance(num_layers, int) and isinstance(bidirectional, bool)
    for index in range(min(num_layers, _MAX_NAMED_LAYERS) if is_plain and isinstance(num_layers, int) else 1):
        inputs = outputs * (2 if bidirectional else 1) if index else input_size
        for suffix in ("",) if bidirectional is False else ("", "_reverse"):
            weights = _gate_weights(ctx, _GATES[mode] * hidden_size, inputs, outputs, bias, device, dtype)
            if projects:
                weights["weight_hr"] = parameter(ctx, device, dtype, proj_size, hidden_size)
            ctx.set(self, **{f"{name}_l{index}{suffix}": value for name, value in weights.items() if value is not None})
    if not is_plain or (isinstance(num_layers, int) and num_layers > _MAX_NAMED_LAYERS):
        ctx.set(self, _later_weights=ctx.unknown("the number of recurrent layers is not known, or too large"))


def _declare(name: str) -> None:
    @layer(specs, name, "RNNBase", _SHOWN)
    def construct(ctx: Context, self: Instance, *args: Value, **kwargs: Value) -> None:
        if name != "LSTM" and "proj_size" in kwargs:
            ctx.fail("invalid-argument", "{op} takes no proj_size, which is for an LSTM")
        mode = name
        if name == "RNN":
            nonlinearity = args[3] if len(args) > 3 else kwargs.pop("nonlinearity", "tanh")
            require_option(ctx, "nonlinearity", nonlinearity, ("tanh", "relu"))
            ctx.set(self, nonlinearity=nonlinearity)
            mode, args = "RNN_RELU" if nonlinearity == "relu" else "RNN_TANH", args[:3] + args[4:]
        ctx.call(f"{NN}.RNNBase.__init__", self, mode, *args, **kwargs)


for _name in ("RNN", "LSTM", "GRU"):
    _declare(_name)


@method(specs, "RNNBase", "flatten_parameters")
def flatten_parameters(ctx: Context, self: Instance) -> None:
    return None


def _given_states(ctx: Context, hx: Value, count: int) -> list[Tensor]:
    """The tensors of an initial state, where there may be one and it is known which they are."""
    options = [option for option in alternatives(hx) if option is not None]
    if len(options) != 1:
        return []
    (state,) = options
    if count == 1:
        if isinstance(state, tuple) and state and isinstance(state[0], Tensor):
            ctx.fail("invalid-argument", "{op} expects one tensor as its state but gets a tuple")
        return [ctx.convert(state, Tensor)] if isinstance(state, Tensor | Opaque) else []
    if isinstance(state, Tensor):
        return [] if ctx.rank(state) is None else [state.with_shape(*ctx.leading(state, 1)[1])] * count
    if isinstance(state, Opaque) and state.tensor is None:
        state = tuple([item_of(state, index) for index in range(count)])
    items = listed(state) or ()
    return [ctx.convert(item, Tensor) for item in items if isinstance(item, Tensor | Opaque) and len(items) == count]


def _final_states(
    ctx: Context, input: Tensor, weight: Tensor, hx: Value, shapes: list[Sizes], advice: str = ""
) -> list[Tensor]:
    given = _given_states(ctx, hx, len(shapes))
    for state, shape in zip(given, shapes, strict=False) if len(given) == len(shapes) else ():
        ctx.require_same_shape(state, shape, message="{op} expects a state of shape {} but gets {}" + advice)
    dtype, device = require_same_dtype(ctx, weight, input, *given[:1]), common_device(ctx, (input, weight, *given))
    if ctx.setting("autocast") or any(state.dtype not in (None, dtype) for state in given):
        dtype = None
    return [Tensor(shape, dtype, device) for shape in shapes]


@method(specs, "RNN LSTM GRU")
def recurrent_forward(ctx: Context, self: Instance, input: Value, hx: Value = None) -> tuple[Value, Value]:
    input = chosen(ctx, input) if isinstance(input, Choice) else input
    is_packed, advice = ctx.is_instance(input, PACKED), ""
    data = ctx.get(input, "data", Tensor) if is_packed else ctx.convert(input, Tensor)
    if is_packed:
        *steps, features = ctx.dims(data, 2)
        batch = [batch_of(ctx, input)]
    else:
        batch_first = ctx.get(self, "batch_first", bool)
        *steps, features = ctx.dims(data, (2, 3), "B T C" if batch_first or ctx.rank(data) == 2 else "T B C")
        batch = steps[:-1] if batch_first else steps[1:]
        advice = ". The batch is axis 1 of the input unless batch_first=True" if batch and not batch_first else ""
    ctx.require_equal(features, ctx.get(self, "input_size", Size), "size-mismatch", FEATURES)
    hidden, projected = ctx.get(self, "hidden_size", Size), ctx.get(self, "proj_size", Size)
    outputs = projected if ctx.choose(gt(projected, 0)) else hidden
    directions = ctx.get(self, "_directions", Size)
    depth = directions * ctx.get(self, "num_layers", Size)
    shapes = [(depth, *batch, size) for size in ((outputs, hidden) if ctx.get(self, "mode") == "LSTM" else (outputs,))]
    states = _final_states(ctx, data, tensor_of(ctx, self, "weight_ih_l0"), hx, shapes, advice)
    if ctx.counts_costs:
        layers, rows = ctx.get(self, "num_layers", Size), ctx.size(tensor_of(ctx, self, "weight_ih_l0"), 0)
        columns = features + (layers - 1) * directions * outputs + layers * outputs
        ctx.cost(2, *steps, directions, rows * columns + layers * projected * hidden)
    output = states[0].with_shape(*steps, directions * outputs)
    return repacked(ctx, input, output) if is_packed else output, tuple(states) if len(states) > 1 else states[0]


@layer(specs, "RNNCellBase", shown=_SHOWN)
def cell_layer(
    ctx: Context,
    self: Instance,
    input_size: Size,
    hidden_size: Size,
    bias: Value,
    num_chunks: Size,
    device: Value = None,
    dtype: Value = None,
) -> None:
    weights = _gate_weights(ctx, num_chunks * hidden_size, input_size, hidden_size, bias, device, dtype)
    ctx.set(self, input_size=input_size, hidden_size=hidden_size, bias=bias, **weights)


@layer(specs, "RNNCell", "RNNCellBase", _SHOWN)
def rnn_cell_layer(
    ctx: Context,
    self: Instance,
    input_size: Size,
    hidden_size: Size,
    bias: Value = True,
    nonlinearity: Value = "tanh",
    device: Value = None,
    dtype: Value = None,
) -> None:
    cell_layer(ctx, self, input_size, hidden_size, bias, 1, device, dtype)
    ctx.set(self, nonlinearity=nonlinearity)


def _declare_gated_cell(mode: str) -> None:
    @layer(specs, f"{mode}Cell", "RNNCellBase", _SHOWN)
    def construct(
        ctx: Context,
        self: Instance,
        input_size: Size,
        hidden_size: Size,
        bias: Value = True,
        device: Value = None,
        dtype: Value = None,
    ) -> None:
        cell_layer(ctx, self, input_size, hidden_size, bias, _GATES[mode], device, dtype)


_declare_gated_cell("LSTM")
_declare_gated_cell("GRU")


def _step(ctx: Context, input: Tensor, hx: Value, weight_ih: Tensor, weight_hh: Tensor, count: int) -> list[Tensor]:
    *batch, features = ctx.dims(input, (1, 2), "B C")
    ctx.require_equal(features, ctx.dims(weight_ih, 2)[1], "size-mismatch", FEATURES)
    ctx.cost(2, *batch, *weight_ih.shape)
    ctx.cost(2, *batch, *weight_hh.shape)
    return _final_states(ctx, input, weight_ih, hx, [(*batch, ctx.dims(weight_hh, 2)[1])] * count)


@specs.rule("torch.gru_cell", "torch.rnn_tanh_cell", "torch.rnn_relu_cell")
def cell(
    ctx: Context, input: Tensor, hx: Value, w_ih: Tensor, w_hh: Tensor, b_ih: Value = None, b_hh: Value = None
) -> Tensor:
    return _step(ctx, input, hx, w_ih, w_hh, 1)[0]


@specs.rule("torch.lstm_cell")
def lstm_cell(
    ctx: Context, input: Tensor, hx: Value, w_ih: Tensor, w_hh: Tensor, b_ih: Value = None, b_hh: Value = None
) -> tuple[Tensor, ...]:
    return tuple(_step(ctx, input, hx, w_ih, w_hh, 2))


@method(specs, "RNNCell GRUCell")
def cell_forward(ctx: Context, self: Instance, input: Tensor, hx: Value = None) -> Tensor:
    return cell(ctx, input, hx, tensor_of(ctx, self, "weight_ih"), tensor_of(ctx, self, "weight_hh"))


@method(specs, "LSTMCell")
def lstm_cell_forward(ctx: Context, self: Instance, input: Tensor, hx: Value = None) -> tuple[Tensor, ...]:
    return lstm_cell(ctx, input, hx, tensor_of(ctx, self, "weight_ih"), tensor_of(ctx, self, "weight_hh"))
