"""Indexing against torch and NumPy, on generated indices.

python -m tests.proof.subscripts -v
"""

from collections.abc import Iterator
from functools import partial
from itertools import product
from random import Random

import numpy as np
import torch

from tests.proof.calls import Call
from tests.proof.prover import Prover
from tests.proof.runner import Job, main
from tests.proof.values import mapped

SAMPLES = 300
ENTRIES = {
    "basic": "position slice slice whole none",
    "advanced": "position slice whole none array array list scalar",
    "boolean": "position whole none mask mask array flag",
}


def index_for(shape: list[int], kinds: list[str], random: Random) -> tuple:
    """An index whose slices start within their axes, as the rules take symbolic ones to."""
    entries, axis = [], 0
    skip = random.randrange(2 * len(shape) + 1)
    while axis < len(shape) and random.random() < 0.9:
        if len(entries) == skip:
            entries.append(...)
            axis += random.randrange(len(shape) - axis)
        kind, size = random.choice(kinds), shape[axis]
        rank = random.randint(1, len(shape) - axis) if kind == "mask" else int(kind not in ("none", "flag"))
        entries.append(_entry(kind, size, shape[axis : axis + rank], random))
        axis += rank
    return tuple(entries) + (slice(None),) * (len(shape) - axis) * any(entry is ... for entry in entries)


def _entry(kind: str, size: int, axes: list[int], random: Random):
    start, stop = sorted(random.sample(range(size + 1), 2))
    match kind:
        case "position":
            return random.randrange(-size, size)
        case "slice":
            stops = [None, stop, size + 3, stop - size or None]
            return slice(
                random.choice([None, start, start - size]), random.choice(stops), random.choice([None, 1, 2, 3])
            )
        case "array":
            return torch.zeros(random.choice([(3,), (1,), (2, 3), (2, 1)]), dtype=torch.int64)
        case "list":
            return [start, 0, -1]
        case "scalar":
            return torch.tensor(start)
        case "mask":
            return torch.rand(axes) < 0.6
    return {"whole": slice(None), "none": None, "flag": True}[kind]


def calls(owner: str, method: str, family: str, random: Random) -> Iterator[Call]:
    for _ in range(SAMPLES):
        shape = [random.randint(1, 6) for _ in range(random.randint(1, 4))]
        x, index = torch.zeros(shape), index_for(shape, ENTRIES[family].split(), random)
        args = (x, index[0] if len(index) == 1 else index)
        if method == "__setitem__":
            try:
                target = x[index].shape
            except IndexError:
                continue
            sizes = [1 if family == "boolean" else random.choice([1, size]) for size in target[random.randint(0, 2) :]]
            args += (torch.ones(sizes),)
        if owner == "numpy.ndarray":
            args = mapped(args, lambda _, leaf: leaf.numpy() if torch.is_tensor(leaf) else leaf)
        yield Call(f"{owner}.{method}", args, data_dependent=family == "boolean")


def check(owner: str, method: str, family: str, prover: Prover) -> None:
    for number, call in enumerate(calls(owner, method, family, prover.random)):
        if prover.valid(call):
            prover.mutate(call)
            if number < 20:
                prover.blind(call)


def check_every_slice(prover: Prover) -> None:
    """With numbers for sizes, a slice is exact wherever its bounds lie."""
    bounds = [None, *range(-5, 6, 2), 0, 4, -4]
    for start, stop, step in product(bounds, bounds, (None, 2, 0, -1, -2)):
        prover.changed(Call("torch.Tensor.__getitem__", (torch.zeros(2, 4), (..., slice(start, stop, step)))))
        prover.changed(Call("numpy.ndarray.__getitem__", (np.zeros((2, 4)), (..., slice(start, stop, step)))))
    prover.valid(Call("numpy.ndarray.__getitem__", (np.zeros((2, 4)), (..., slice(None, None, -1)))))


def jobs() -> list[Job]:
    cases = product(("torch.Tensor", "numpy.ndarray"), ("__getitem__", "__setitem__"), ENTRIES)
    found = [Job(".".join(case), f"{case[2]} indexing", partial(check, *case)) for case in cases]
    return [*found, Job("slices", "basic indexing", check_every_slice)]


if __name__ == "__main__":
    main(jobs(), __doc__)
