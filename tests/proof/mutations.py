"""Calls that differ from a valid one in a single size, rank, `dim` or dtype."""

import math
from collections.abc import Iterator
from random import Random

import numpy as np
import torch

from tests.proof.calls import Call
from tests.proof.values import Array, arrays, leaves, mapped, replaced

AXIS_PARAMETERS = frozenset(
    "dim dims dim0 dim1 dim2 start_dim end_dim dimension axis axes axis0 axis1 axis2 source destination".split()  # noqa: SIM905
)
SIZE_PARAMETERS = frozenset({"size", "sizes", "shape", "normalized_shape", "split_sizes", "k", "length"})
OTHER_DTYPES = (torch.float64, torch.int64, torch.bfloat16, torch.int32)


def changes(call: Call, random: Random) -> Iterator[Call]:
    """One call with a size changed, one with a rank changed and one with a `dim` changed, where it has such things."""
    tensors = arrays(call.arguments)
    with_axes = [(path, x) for path, x in tensors if x.ndim]
    sizes = _integers(call, SIZE_PARAMETERS)
    if with_axes or sizes:
        path, old = random.choice(with_axes + sizes)
        new = _resized(old, _other_size(old.shape, random)) if isinstance(old, Array) else max(old, 1) + 1
        yield call.with_arguments(replaced(call.arguments, path, new))
    if tensors:
        path, old = random.choice(tensors)
        yield call.with_arguments(replaced(call.arguments, path, _resized(old, _other_rank(old.shape, random))))
    if tensors and (dims := _integers(call, AXIS_PARAMETERS)):
        path, old = random.choice(dims)
        rank = tensors[0][1].ndim
        new = random.choice([dim for dim in (rank + 1, rank, -rank - 1, 0, -1, old + 1) if dim != old])
        yield call.with_arguments(replaced(call.arguments, path, new))


def retyped(call: Call, random: Random) -> Iterator[Call]:
    """One call in which one of several float tensors has another dtype."""
    floats = [(path, x) for path, x in arrays(call.arguments) if torch.is_tensor(x) and x.is_floating_point()]
    if len(floats) > 1:
        path, old = random.choice(floats)
        yield call.with_arguments(replaced(call.arguments, path, old.to(random.choice(OTHER_DTYPES))))


def refilled(call: Call, number: int) -> Call:
    """The call with every element of every tensor set to a number."""

    def fill(_, x):
        return (torch if torch.is_tensor(x) else np).full_like(x, number) if isinstance(x, Array) else x

    return call.with_arguments(mapped(call.arguments, fill))


def _integers(call: Call, names: frozenset[str]) -> list:
    return [(at, leaf) for at, leaf in leaves(call.arguments) if type(leaf) is int and call.names_at(at[1]) & names]


def _other_size(shape, random: Random) -> list[int]:
    sizes = list(shape)
    axis = random.randrange(len(sizes))
    sizes[axis] += random.choice((1, -1)) if sizes[axis] > 1 else 1
    return sizes


def _other_rank(shape, random: Random) -> list[int]:
    sizes = list(shape)
    if sizes and random.random() < 0.5:
        del sizes[random.randrange(len(sizes))]
    else:
        sizes.insert(random.randint(0, len(sizes)), random.choice((1, 2, 3)))
    return sizes


def _resized(x: Array, shape: list[int]) -> Array:
    """An array of another shape, filled with the elements of `x` over and over."""
    if isinstance(x, np.ndarray):
        return np.resize(x, shape)
    return x.detach().reshape(-1)[torch.arange(math.prod(shape)) % x.numel()].reshape(shape)
