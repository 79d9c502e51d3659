"""The rules against PyTorch's own samples of its operators.

python -m tests.proof.op_db                               the figures of each family
python -m tests.proof.op_db --only gather 'fft.*' -v      the misses of some operators; -vv lists all
python -m tests.proof.op_db --only torch_ops.linalg -v    the same for the rules of one file
"""

import inspect
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice

import torch
from torch.testing._internal.common_methods_invocations import op_db

from tests.proof.calls import Call, resolve
from tests.proof.prover import Prover
from tests.proof.runner import Job, family_of, main
from tests.proof.values import arrays, leaves

DTYPES = (torch.float32, torch.int64, torch.complex64, torch.bool, torch.bfloat16, torch.float64, torch.uint8)
"""An operator gets all its samples in the first of these that it supports, and a few in each of the others."""
SAMPLES_PER_OTHER_DTYPE = 3
SAMPLES_PER_OTHER_FORM = 10
SAMPLES_MUTATED = 20
SAMPLES_BLINDED = 3

IN_PLACE_ONLY = {"cauchy", "exponential", "geometric", "log_normal", "uniform", "normal.in_place"}
FIRST_TWO_SWAPPED = {
    "einsum", "where", "polygamma", "special.polygamma", "normal.number_mean", "nn.functional.embedding",
    "nn.functional.embedding_bag",
}  # fmt: skip
GIVEN_AS_FACTORS = {"svd_lowrank", "pca_lowrank", "linalg.pinv.singular"}
DATA_DEPENDENT = {
    "argwhere", "bincount", "linalg.lstsq", "masked_select", "nonzero", "unique", "unique_consecutive",
}  # fmt: skip


def is_public_and_dense(op) -> bool:
    is_private = any(part.startswith("_") and not part.endswith("__") for part in op.name.split("."))
    return not is_private and "sparse" not in op.name and bool(op.supported_dtypes("cpu")) and bool(forms(op))


def forms(op) -> list[str]:
    """The dotted names by which the operator can be called, the main one first."""
    if {op.name, op.full_name} & IN_PLACE_ONLY:
        return [f"torch.Tensor.{op.name}_"]
    names = [name.removeprefix("torch.") for name in (op.name, *(alias.name for alias in op.aliases))]
    patterns = ("torch.{}", "torch.Tensor.{}", "torch.Tensor.{}_")
    found = [pattern.format(name) for name in names for pattern in patterns]
    for operator in filter(None, (op.operator_variant, op.inplace_operator_variant)):
        found.append(f"torch.Tensor.__{operator.__name__.rstrip('_')}__")
    return [name for name in found if inspect.isroutine(resolve(name)) or inspect.isdatadescriptor(resolve(name))]


def call_of(op, form: str, sample) -> Call:
    """`op_db` passes a few operators their arguments in an order of its own."""
    args, kwargs = (sample.input, *sample.args), dict(sample.kwargs)
    keys = {op.name, op.full_name}
    if keys & FIRST_TWO_SWAPPED and not form.startswith("torch.Tensor."):
        args = (args[1], args[0], *args[2:])
    elif keys & GIVEN_AS_FACTORS:
        args = (args[0] @ args[1].mT, *args[2:])
    return Call(form, args, kwargs, depends_on_data(op.name, args, kwargs))


def depends_on_data(name: str, args: tuple, kwargs: dict) -> bool:
    others = (args[1:], kwargs)
    if name == "__getitem__":
        return any(x.dtype is torch.bool for _, x in arrays(others)) or any(type(x) is bool for _, x in leaves(others))
    if name in ("repeat_interleave", "tensor_split"):
        return bool(arrays(others))
    if name == "nn.functional.one_hot":
        return kwargs.get("num_classes", -1) == -1
    return name in DATA_DEPENDENT


def samples(op, dtype: torch.dtype) -> Iterator:
    given = op.sample_inputs_func(op, "cpu", dtype, False)
    return (sample for sample in given if _is_dense((sample.input, sample.args, sample.kwargs)))


def _is_dense(arguments) -> bool:
    return all(x.layout is torch.strided for _, x in arrays(arguments) if torch.is_tensor(x))


def check(variants: list, prover: Prover) -> None:
    def some(items: list, count: int) -> list:
        return prover.random.sample(items, min(count, len(items)))

    to_mutate = []
    for op in variants:
        main_form, *other_forms = forms(op)
        main_dtype, *other_dtypes = [dtype for dtype in DTYPES if dtype in op.supported_dtypes("cpu")]
        given = list(samples(op, main_dtype))
        valid = [call for sample in given if prover.valid(call := call_of(op, main_form, sample))]
        to_mutate += some(valid, SAMPLES_MUTATED)
        for call in some(valid, SAMPLES_BLINDED):
            prover.blind(call)
        for form in other_forms:
            calls = [call_of(op, form, sample) for sample in some(given, SAMPLES_PER_OTHER_FORM)]
            to_mutate += some(list(filter(prover.valid, calls)), 2)
        for dtype in other_dtypes:
            for sample in some(list(islice(samples(op, dtype), 12)), SAMPLES_PER_OTHER_DTYPE):
                prover.valid(call_of(op, main_form, sample))
    for call in to_mutate:  # Last, because a changed call may corrupt torch's memory.
        prover.mutate(call)


def jobs() -> list[Job]:
    variants = defaultdict(list)
    for op in filter(is_public_and_dense, op_db):
        variants[op.name].append(op)
    return [Job(name, family_of(forms(ops[0])[0]), partial(check, ops)) for name, ops in variants.items()]


if __name__ == "__main__":
    main(jobs(), __doc__)
