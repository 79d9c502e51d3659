"""What operators do to the values of small tensors and arrays. One with no axis is a number, one with one a list."""

import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

from operator_specs.common.names import under
from shape_engine.rules import Registry

specs = Registry()

_LONGEST = 256
_PLACEMENT = frozenset(("dtype", "device", "requires_grad"))


def _serve(names: str, function: Callable[..., object]) -> None:
    """The dtype and the device come from the operator's rule."""

    def compute(*args: Any, **options: Any) -> object:
        return function(*args, **{key: value for key, value in options.items() if key not in _PLACEMENT})

    for prefix in ("torch", "torch.Tensor", "numpy", "numpy.ndarray"):
        specs.contents.update(dict.fromkeys(under(prefix, names), compute))


def _elementwise(function: Callable[..., float]) -> Callable[..., object]:
    def compute(*operands: Any) -> object:
        length = max((len(operand) for operand in operands if isinstance(operand, list)), default=None)
        if length is None:
            return function(*operands)
        rows = [operand if isinstance(operand, list) else [operand] for operand in operands]
        return [
            function(*column) for column in zip(*(row * length if len(row) == 1 else row for row in rows), strict=True)
        ]

    return compute


def _reflected(function: Callable[[Any, Any], float]) -> Callable[[Any, Any], float]:
    return lambda a, b: function(b, a)


def _count(count: int) -> range:
    if count > _LONGEST:
        raise ValueError("too many elements to follow")
    return range(count)


def _arange(start: float, end: float | None = None, step: float = 1) -> list[float]:
    start, end = (0, start) if end is None else (start, end)
    return [start + index * step for index in _count(math.ceil((end - start) / step))]


def _linspace(start: float, end: float, steps: int) -> list[float]:
    inner = [start + index * (end - start) / (steps - 1) for index in _count(steps - 1)]
    return [*inner, end] if inner else [start][:steps]


def _split(values: list[float], sizes: int | tuple[int, ...]) -> tuple[list[float], ...]:
    ends = [*range(0, len(values), sizes), len(values)] if isinstance(sizes, int) else [0, *itertools.accumulate(sizes)]
    return tuple(values[start:end] for start, end in itertools.pairwise(ends))


def _unique(values: list[float], *, return_counts: bool = False) -> object:
    distinct = sorted(set(values))
    return (distinct, [values.count(value) for value in distinct]) if return_counts else distinct


def _same(values: object, *options: object) -> object:
    return list(values) if isinstance(values, tuple) else values


def _only(values: float | list[float]) -> float:
    (value,) = values if isinstance(values, list) else (values,)
    return value


def _whole(function: Callable[[list[float]], object]) -> Callable[..., object]:
    return lambda values: function(list(values) if isinstance(values, list | tuple) else [values])


_serve("arange", _arange)
_serve("linspace", _linspace)
_serve("tensor as_tensor array asarray from_numpy tolist numpy clone detach contiguous cpu to astype", _same)
_serve("int long float double", _same)
_serve("item", _only)
_serve("atleast_1d flatten ravel", lambda values: list(values) if isinstance(values, list | tuple) else [values])
_serve("__getitem__", operator.getitem)
_serve("cumsum", lambda values, dim=0: list(itertools.accumulate(values)))
_serve("cumprod", lambda values, dim=0: list(itertools.accumulate(values, operator.mul)))
_serve("flip", lambda values, dims=0: values[::-1] if dims != () else values)
_serve("cat concat concatenate", lambda parts, dim=0: [value for part in parts for value in part])
_serve("maximum", _elementwise(max))
_serve("minimum", _elementwise(min))
_serve("diff", lambda values: [b - a for a, b in itertools.pairwise(values)])
_serve("unique", _unique)
specs.contents.update(dict.fromkeys(("torch.split", "torch.Tensor.split"), _split))

for _name, _whole_function in (
    ("sum", sum),
    ("prod", math.prod),
    ("max", max),
    ("min", min),
    ("all", all),
    ("any", any),
):
    _serve(_name, _whole(_whole_function))

_UNARY: dict[str, Callable[[float], float]] = {
    "round": lambda value: round(value),
    "floor": math.floor,
    "ceil": math.ceil,
    "log": lambda value: math.log(value),
    "log2": math.log2,
    "exp": math.exp,
    "sqrt": math.sqrt,
    "abs __abs__": abs,
    "neg __neg__": operator.neg,
}
for _name, _unary in _UNARY.items():
    _serve(_name, _elementwise(_unary))

_BINARY = {"add": "add", "sub": "sub subtract", "mul": "mul multiply", "truediv": "div divide", "pow": "pow power"}
_BINARY |= {"floordiv": "floor_divide", "mod": "remainder"} | {
    name: name for name in ("eq", "ne", "lt", "le", "gt", "ge")
}
for _name, _spellings in _BINARY.items():
    _binary = math.pow if _name == "pow" else getattr(operator, _name)
    _serve(f"__{_name}__ {_spellings}", _elementwise(_binary))
    _serve(f"__r{_name}__", _elementwise(_reflected(_binary)))
