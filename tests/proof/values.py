"""The arguments of real calls, and the engine's values for them."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from shape_engine.symbolic import Symbol, lone_symbol
from shape_engine.values import ARRAY, CONTIGUOUS, Device, DType, External, SizeTuple, Tensor, unknown

Array = torch.Tensor | np.ndarray
Path = tuple[int | str, ...]


def leaves(value, path: Path = ()) -> Iterator[tuple[Path, object]]:
    """Everything in nested lists, tuples and dicts, each with the keys that lead to it."""
    if isinstance(value, list | tuple | dict):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def mapped(value, change: Callable[[Path, object], object], path: Path = ()):
    """The same nesting, with `change(path, leaf)` for each leaf."""
    if isinstance(value, dict):
        return {key: mapped(item, change, (*path, key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [mapped(item, change, (*path, key)) for key, item in enumerate(value)]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
    return change(path, value)


def replaced(value, path: Path, new):
    return mapped(value, lambda at, leaf: new if at == path else leaf)


def arrays(value) -> list[tuple[Path, Array]]:
    return [(path, leaf) for path, leaf in leaves(value) if isinstance(leaf, Array)]


def dtype_name(dtype: torch.dtype | np.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def describe(value) -> str:
    """Short text for real values, with `float32[2, 3]` for a tensor."""
    if isinstance(value, Array):
        return f"{dtype_name(value.dtype)}{list(value.shape)}"
    if isinstance(value, dict):
        return ", ".join(f"{key}={describe(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ("[{}]" if isinstance(value, list) else "({})").format(", ".join(map(describe, value)))
    return repr(value)


class Translator:
    """Turns real values into the engine's, for one sandbox.

    If `symbolic`, each axis gets a symbol of its own, even where two are equally long. Sizes 0 and 1 stay numbers.
    """

    def __init__(self, sandbox, symbolic: bool = False) -> None:
        self.sandbox = sandbox
        self.symbolic = symbolic
        self.numbers: dict[Symbol, int] = {}

    def size(self, number: int):
        if not self.symbolic or number < 2:
            return number
        size = self.sandbox.symbol(f"s{len(self.numbers)}")
        self.numbers[lone_symbol(size)] = number
        return size

    def __call__(self, value):
        match value:
            case torch.Tensor():
                layout = CONTIGUOUS if value.is_contiguous() else None
                return Tensor(tuple(map(self.size, value.shape)), self(value.dtype), self(value.device), layout)
            case np.ndarray():
                return Tensor(tuple(map(self.size, value.shape)), self(value.dtype), kind=ARRAY)
            case np.generic():
                return value.item()
            case torch.dtype() | np.dtype():
                return DType(dtype_name(value))
            case type() if issubclass(value, np.generic):
                return self(np.dtype(value))
            case type() if value.__module__ == "builtins":
                return External(f"builtins.{value.__name__}")
            case torch.device():
                return Device(value.type, value.index)
            case torch.memory_format() | torch.layout():
                return External(str(value))
            case torch.Size():
                return SizeTuple(value)
            case dict():
                return {key: self(item) for key, item in value.items()}
            case list():
                return [self(item) for item in value]
            case tuple() | range():
                return tuple(self(item) for item in value)
            case slice():
                return slice(self(value.start), self(value.stop), self(value.step))
            case bool() | int() | float() | complex() | str() | None:
                return value
        return value if value is Ellipsis else unknown(None)
