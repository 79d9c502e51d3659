"""Generated functions that learn a fact, or take a branch, on nearly every line."""

from __future__ import annotations

from collections.abc import Callable

_HEADER = "import torch\nfrom torch import nn\n\n\n"


def _chained(count: int, claim: Callable[[int], str]) -> str:
    names = ", ".join(f"a{n}" for n in range(count))
    unpacking = "".join(f"    p{n}, q{n} = a{n}.shape\n" for n in range(count))
    claims = "".join(f"    assert {claim(n)}\n" for n in range(1, count))
    return f"{_HEADER}def chain({names}):\n{unpacking}{claims}    return torch.zeros(p0, q{count - 1}) @ a0.T\n"


def chained_forwards(count: int) -> str:
    return _chained(count, lambda n: f"q{n} == q{n - 1}")


def chained_backwards(count: int) -> str:
    """Each assert replaces the size that all the earlier ones were reduced to."""
    return _chained(count, lambda n: f"q{count - n} == q{count - n - 1}")


def early_returns(count: int) -> str:
    branches = "".join(f'    if name == "layer{n}":\n        return nn.Linear(width, {n + 1})\n' for n in range(count))
    return f"{_HEADER}def layer(name, width):\n{branches}    raise ValueError(name)\n"


LONG_FUNCTIONS = {
    "asserts in order": chained_forwards,
    "asserts in reverse": chained_backwards,
    "early returns": early_returns,
}
