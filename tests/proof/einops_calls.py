"""The rules for einops and `einsum` against the libraries, on generated patterns.

python -m tests.proof.einops_calls -v
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

import einops
import einops.layers.torch
import torch

from tests.proof.calls import Call
from tests.proof.prover import Prover
from tests.proof.runner import Job, main

SAMPLES = 120


@dataclass(frozen=True)
class LayerCall(Call):
    """A layer that is built from all arguments but the first, and called on that."""

    def real(self):
        return getattr(einops.layers.torch, self.name.rpartition(".")[2])(*self.args[1:], **self.kwargs)(self.args[0])

    def model(self, sandbox, translate):
        (x, *args), kwargs = translate(self.arguments)
        built = sandbox.call(self.name, *args, **kwargs)
        return built if built.errors else sandbox.call(built.value, x)


def _grouped(names: list[str], random: Random, keep_apart: str = "") -> list[list[str]]:
    groups = []
    for name in random.sample(names, len(names)):
        if groups and random.random() < 0.35 and keep_apart not in (name, *groups[-1]):
            groups[-1].append(name)
        else:
            groups.append([name])
    if random.random() < 0.2:
        groups.insert(random.randint(0, len(groups)), random.choice([[], ["1"]]))
    return groups


def _spelled(groups: list[list[str]]) -> str:
    return " ".join(group[0] if len(group) == 1 else f"({' '.join(group)})" for group in groups)


def _shape(groups: list[list[str]], sizes: dict[str, int], batch: list[int]) -> list[int]:
    return [n for group in groups for n in (batch if group == ["..."] else [math.prod(sizes[name] for name in group)])]


def _sizes(random: Random) -> dict[str, int]:
    return {name: random.randint(1, 4) for name in ("b", "c", "h", "w", "p1", "heads", "new")} | {"1": 1, "2": 2}


def transform(operation: str, random: Random, as_layer: bool = False) -> Call:
    sizes = _sizes(random)
    names = random.sample(["b", "c", "h", "w", "p1", "heads"], random.randint(1, 5)) + ["..."] * (random.random() < 0.3)
    others = random.sample(["new", "2"], random.randint(1, 2))
    left = _grouped(names + others * (operation == "reduce"), random, "...")
    right = _grouped(names + others * (operation == "repeat"), random)
    given = [name for group in left for name in group[random.random() < 0.9 :]] + others * (operation == "repeat")
    lengths = {name: sizes[name] for name in given if name.isidentifier()}
    x = torch.zeros(
        _shape(left, sizes, [2, 3][: random.randint(0, 2)]), dtype=random.choice([torch.float32, torch.int32])
    )
    args = (list(x) if x.ndim and random.random() < 0.1 else x, f"{_spelled(left)} -> {_spelled(right)}")
    if operation == "reduce":
        args += (random.choice(["min", "max", "sum", "mean", "prod", "any", "all"]),)
    if as_layer:
        return LayerCall(f"einops.layers.torch.{operation.title()}", (x, *args[1:]), lengths)
    return Call(f"einops.{operation}", (x.numpy(), *args[1:]) if random.random() < 0.1 else args, lengths)


def mix(random: Random) -> Call:
    sizes = _sizes(random)
    kept = random.sample(["b", "h", "w"], random.randint(1, 3))
    left, right = _grouped([*kept, "c"], random), _grouped([*kept, "new"], random)
    lengths = {name: sizes[name] for name in ["c", "new", *[name for group in left for name in group[1:]]]}
    args = (torch.zeros(_shape(left, sizes, [])), f"{_spelled(left)} -> {_spelled(right)}", "c new")
    return LayerCall("einops.layers.torch.EinMix", (*args, random.choice(["new", None])), lengths)


def contraction(name: str, random: Random) -> Call:
    sizes = _sizes(random)
    terms = [random.choices("bchw", k=random.randint(0, 3)) for _ in range(random.randint(1, 3))]
    labels = sorted({label for term in terms for label in term})
    output = random.sample(labels, random.randint(0, len(labels)))
    if random.random() < 0.3:
        for term in [*terms, output]:
            term.insert(random.randint(0, len(term)), "...")
    operands = [
        torch.zeros(_shape([[label] for label in term], sizes, [2, 3][random.randint(0, 2) :])) for term in terms
    ]
    inputs = ", ".join(map(" ".join, terms))
    if name == "einops.einsum":
        return Call(name, (*operands, f"{inputs} -> {' '.join(output)}"))
    equation = f"{inputs} -> {' '.join(output)}" if random.random() < 0.8 else inputs
    return Call(name, (equation, *([x.numpy() for x in operands] if name == "numpy.einsum" else operands)))


def packing(name: str, random: Random) -> Call:
    before, after = ([random.randint(1, 4) for _ in range(random.randint(0, 2))] for _ in range(2))
    pattern = " ".join([*"ab"[: len(before)], "*", *"cd"[: len(after)]])
    middles = [[random.randint(1, 3) for _ in range(random.randint(0, 2))] for _ in range(random.randint(1, 3))]
    tensors = [torch.zeros(*before, *middle, *after, 1)[..., 0] for middle in middles]
    if name == "einops.pack":
        return Call(name, (tensors, pattern))
    if middles[0] and random.random() < 0.4:
        middles[0][0] = -1
    return Call(name, (einops.pack(tensors, pattern)[0], middles, pattern))


def check(sample: Callable[[Random], Call], prover: Prover) -> None:
    for number in range(SAMPLES):
        call = sample(prover.random)
        if not prover.valid(call):
            prover.changed(call)
            continue
        prover.mutate(call)
        if number < 10:
            prover.blind(call)


def jobs() -> list[Job]:
    layer = partial(transform, as_layer=True)
    families = {
        "einops functions": {
            **{f"einops.{name}": partial(transform, name) for name in ("rearrange", "repeat", "reduce")},
            **{name: partial(packing, name) for name in ("einops.pack", "einops.unpack")},
        },
        "einops layers": {"Rearrange": partial(layer, "rearrange"), "Reduce": partial(layer, "reduce"), "EinMix": mix},
        "einsum": {name: partial(contraction, name) for name in ("einops.einsum", "torch.einsum", "numpy.einsum")},
    }
    return [Job(name, family, partial(check, make)) for family, ops in families.items() for name, make in ops.items()]


if __name__ == "__main__":
    main(jobs(), __doc__)
