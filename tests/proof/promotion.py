"""Dtypes against torch, with each kind of operand: `op_db` gives nearly every operator operands of one dtype.

python -m tests.proof.promotion -v
"""

from functools import partial
from itertools import product

import torch

from tests.proof.calls import Call
from tests.proof.prover import Prover
from tests.proof.runner import Job, family_of, main

DTYPES = (
    torch.bool, torch.uint8, torch.int32, torch.int64, torch.float16, torch.bfloat16, torch.float32, torch.float64,
    torch.complex64,
)  # fmt: skip
NUMBERS = (True, 2, 0.5, 1j)
UNARY = (
    "abs abs_ angle all amax argmax bitwise_not ceil frac isnan logical_not_ max mean nansum neg norm prod reciprocal "
    "round sigmoid sign sqrt_ square square_ std sum"
)
BINARY = (
    "__add__ __iadd__ __rsub__ __isub__ __mul__ __truediv__ __itruediv__ __rtruediv__ __floordiv__ __mod__ __pow__ "
    "__rpow__ __ipow__ __and__ __ior__ __lshift__ __eq__ atan2 clamp_min clamp_max_ copysign copy_ dist "
    "eq_ fill_ float_power fmax heaviside hypot isclose ldexp logaddexp logical_and_ max minimum new_tensor xlogy"
)
OF_TENSORS = "__matmul__ to type_as"
TERNARY = "addcdiv addcmul addmm clamp lerp masked_fill where"


def tensors(*shapes: tuple[int, ...]) -> list[torch.Tensor]:
    return [torch.ones(shape, dtype=dtype) for shape in shapes for dtype in DTYPES]


def check(name: str, choices: list[list], prover: Prover) -> None:
    calls = [Call(name, args) for args in product(*choices)]
    for call in prover.random.sample(calls, min(len(calls), 250)):
        prover.valid(call)


def jobs() -> list[Job]:
    receivers = tensors((2, 2), ())
    operands = [*receivers, *NUMBERS]
    groups = {
        UNARY: [receivers],
        BINARY: [receivers, operands],
        OF_TENSORS: [receivers, receivers],
        TERNARY: [receivers, operands, operands],
    }
    named = [(f"torch.Tensor.{name}", choices) for names, choices in groups.items() for name in names.split()]
    named += [("torch.tensor", [[[a, b] for a in NUMBERS for b in NUMBERS]]), ("torch.full", [[(2,)], NUMBERS])]
    return [Job(name, family_of(name), partial(check, name, choices)) for name, choices in named]


if __name__ == "__main__":
    main(jobs(), __doc__)
