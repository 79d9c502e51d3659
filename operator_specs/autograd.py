"""What autograd keeps of each operation for the backward pass, and which results share their operand's memory.

An operation is looked up by its last name, or a layer by its class's, in lower case and without underscores or `2d`.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache

from operator_specs.common.dtypes import BOOL, CPU, FLOAT32, INT64, is_integral
from operator_specs.common.names import words
from shape_engine.rules import CONTIGUOUS, Instance, ListValue, Retention, Tensor, Value

NeedsGrad = Callable[[Tensor], bool]

_VIEWS = words(
    "view viewas permute transpose t mt h mh squeeze unsqueeze expand expandas broadcastto narrow select split chunk "
    "splitwithsizes tensorsplit unbind movedim moveaxis swapaxes swapdims unflatten identity asstrided diagonal real "
    "imag viewasreal viewascomplex requiresgrad"
)
_VIEWS_IF_DENSE = words("reshape reshapeas flatten ravel contiguous")
_CASTS = words("to type typeas float half bfloat16 double cpu cuda")
_NO_GRADIENT = re.compile(r"detach|data|new\w+|\w+like")
_KEEP_RESULT = words("relu sigmoid tanh softmax logsoftmax softmin exp expm1 sqrt rsqrt reciprocal tan")
_KEEP_OPERANDS = words(
    "gelu silu mish hardswish hardsigmoid hardtanh relu6 leakyrelu elu selu celu prelu rrelu threshold softplus glu "
    "logsigmoid log log1p log2 abs sin cos erf pow square clamp clampmin clampmax clip maximum minimum var std norm "
    "vectornorm normalize amax amin logsumexp batchnorm syncbatchnorm layernorm groupnorm instancenorm rmsnorm avgpool "
    "gridsample mseloss l1loss smoothl1loss huberloss binarycrossentropy binarycrossentropywithlogits kldiv conv "
    "convtranspose convolution gather"
)
_PRODUCTS = words("linear matmul rmatmul mm bmm addmm baddbmm einsum tensordot outer mul imul rmul multiply bilinear")
_KEEP_INDICES = words("embedding embeddingbag where maskedfill indexselect scatter scatteradd indexadd nllloss")
_DROPOUTS = words("dropout alphadropout")
_GATES = {"rnn": 2, "gru": 7, "lstm": 8, "rnncell": 2, "grucell": 7, "lstmcell": 8}
"""About how many tensors as large as its output each layer keeps."""


@cache
def _key(name: str) -> str:
    last = name.removesuffix(".forward").rpartition(".")[2]
    return re.sub(r"_|[123]d$", "", last).lower()


def _tensors(operands: Sequence[Value]) -> list[Tensor]:
    """A layer stands for its weight."""
    found: list[Tensor] = []
    for value in operands:
        if isinstance(value, tuple | ListValue):
            found += _tensors(value if isinstance(value, tuple) else value.items)
        elif isinstance(value := value.cells.get("weight") if isinstance(value, Instance) else value, Tensor):
            found.append(value)
    return found


def retention(name: str, operands: Sequence[Value], result: Tensor, needs_grad: NeedsGrad) -> Retention:
    key, tensors = _key(name), _tensors(operands)
    if not tensors:
        return Retention()
    first, indices = tensors[0], [tensor for tensor in tensors if is_integral(tensor.dtype)]
    if is_integral(result.dtype) or _NO_GRADIENT.fullmatch(key):
        return Retention(is_view=key in (*_VIEWS, "getitem", "detach", "data"), stops_gradient=True)
    if _is_view(key, first, result, len(tensors)):
        return Retention(is_view=True)
    if key in _DROPOUTS:
        return _dropout(name, operands, result)
    if key in _PRODUCTS:
        return Retention([x for i, x in enumerate(tensors) if any(map(needs_grad, tensors[:i] + tensors[i + 1 :]))])
    if key in ("div", "truediv", "itruediv", "divide"):
        return Retention(tensors if needs_grad(tensors[-1]) and len(tensors) > 1 else tensors[1:])
    if key in ("scaleddotproductattention", "multiheadattention"):
        attend = _attention if key.startswith("scaled") else _multihead
        return Retention(attend(operands, tensors, result))
    if key in ("maxpool", "adaptivemaxpool"):
        return Retention([first, Tensor(result.shape, INT64)])
    if key in _GATES:
        depth = operands[0].cells.get("num_layers", 1) if isinstance(operands[0], Instance) else 1
        return Retention([first, result.with_shape(_GATES[key], depth, *result.shape)])  # type: ignore[arg-type]
    if key == "crossentropy":
        return Retention([first.replace(), *indices])
    if key in _KEEP_OPERANDS or (key == "adaptiveavgpool" and result.shape[-1] != 1):
        return Retention(tensors)
    return Retention([result] if key in _KEEP_RESULT else indices if key in (*_KEEP_INDICES, "getitem") else ())


def _is_view(key: str, first: Tensor, result: Tensor, operands: int) -> bool:
    if key in _VIEWS_IF_DENSE:
        return first.layout == CONTIGUOUS or (first.layout is not None and result.layout not in (None, CONTIGUOUS))
    if key in _CASTS:
        return result.dtype == first.dtype
    return key in _VIEWS or (key == "getitem" and operands == 1)


def _rate(operands: Sequence[Value], name: str) -> Value:
    """A layer's probability of dropping."""
    cells = operands[0].cells if isinstance(operands[0], Instance) else {}
    return cells.get(name) if cells.get("training", True) else 0


def _dropout(name: str, operands: Sequence[Value], result: Tensor) -> Retention:
    rate = _rate(operands, "p") if isinstance(operands[0], Instance) else operands[2] and operands[1]
    if rate == 0:
        return Retention(is_view=True)
    is_by_channel = re.search(r"[123]d", name) is not None
    return Retention([] if is_by_channel else [_mask(result)])


def _mask(x: Tensor) -> Tensor:
    return Tensor(x.shape, x.dtype if x.device == CPU else BOOL)


def _attention(operands: Sequence[Value], tensors: list[Tensor], result: Tensor) -> list[Tensor]:
    """A fused kernel keeps no scores. The CPU has none for dropout."""
    query, key = tensors[:2]
    if len(query.shape) == 4 and (operands[4] == 0 or query.device != CPU):
        return [*tensors, result, Tensor(result.shape[:-1], FLOAT32)]
    scores = result.with_shape(*result.shape[:-1], *key.shape[-2:-1])
    return [*(x.replace() for x in tensors[:3]), *_scores(scores, operands[4])]


def _scores(scores: Tensor, rate: Value) -> list[Tensor]:
    return [scores] if rate == 0 else [scores, _mask(scores), scores.replace()]


def _multihead(operands: Sequence[Value], tensors: list[Tensor], result: Tensor) -> list[Tensor]:
    layer, (query, key, value) = operands[0], tensors[:3]
    assert isinstance(layer, Instance)
    rate, need_weights = _rate(operands, "dropout"), operands[5]
    kept = [query, key, value, *(x.with_shape(*x.shape[:-1], result.shape[-1]) for x in (query, key, value, query))]
    if need_weights is False and (rate == 0 or query.device != CPU):
        return kept
    sources = key.shape[-2 if layer.cells.get("batch_first") else 0]
    return kept + _scores(query.with_shape(layer.cells.get("num_heads", 1), *query.shape[:-1], sources), rate)  # type: ignore[arg-type]
