"""The rules for NumPy against NumPy.

python -m tests.proof.numpy_calls -v
"""

import inspect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import torch

from operator_specs import load_registry
from tests.proof.calls import Call, resolve
from tests.proof.prover import Prover
from tests.proof.runner import Job, family_of, main

DATA_DEPENDENT = {"unique", "bincount", "nonzero", "argwhere", "flatnonzero", "where", "setdiff1d"}
DTYPES = ("bool", "int8", "uint8", "int16", "uint32", "int64", "uint64", "float16", "float32", "float64", "complex64")
SAMPLES_MUTATED = 8


def a(*shape: int, dtype: str = "float32") -> np.ndarray:
    return np.ones(shape, dtype)


def call(*args, **kwargs) -> tuple[tuple, dict]:
    return args, kwargs


X, M, V, COUNTS = a(2, 3, 4), a(3, 4, dtype="float64"), a(4), a(3, 4, dtype="int32")
REDUCTIONS = [
    call(X), call(X, 1), call(X, axis=-1, keepdims=True), call(X, axis=(0, 2)), call(X, keepdims=True), call(V, axis=0),
    call(COUNTS, axis=0), call(a(3, 4, dtype="uint8"), axis=1), call(a(3, 4, dtype="bool"), axis=1),
]  # fmt: skip
SAMPLES = {
    "array asarray asanyarray ascontiguousarray asfortranarray copy": [
        call([[1, 2, 3], [4, 5, 6]]), call([1, 2.5]), call([M, M]), call(X, np.float64), call([True]), call(3), call(X),
        call([V, [1, 2, 3, 4]]), call(torch.ones(2, 3)), call([1, 2], dtype="float32"), call(V, ndmin=3), call([]),
    ],
    "zeros ones empty": [call(3), call((2, 3), int), call(shape=[2, 3], dtype=np.float32), call(())],
    "full": [call((2, 3), 1), call(shape=4, fill_value=0.5), call(3, True, np.uint8)],
    "zeros_like ones_like empty_like": [call(X), call(X, bool), call(M, shape=(2, 5))],
    "full_like": [call(X, 2), call(COUNTS, 2.5, float)],
    "arange": [call(5), call(2, 9, 3), call(0, 1, 0.3), call(9, 2, -2), call(4.0), call(3, dtype=float), call(5, 2)],
    "linspace logspace geomspace": [call(1, 2), call(1, 2, 7), call(1, 2, num=4, endpoint=False, dtype=np.float32)],
    "eye tri identity hanning hamming blackman bartlett": [call(3), call(3, 5), call(4, dtype=int)],
    "astype": [call(X, np.int64), call(X, "uint8"), call(X, float), call(COUNTS, np.dtype("float16"))],
    "shape ndim size T mT real imag __len__ matrix_transpose": [call(X), call(M), call(a(3, 2, dtype="complex64"))],
    "item fill": [call(a(1, 1)), call(X, 0)],
    "reshape": [call(X, (6, 4)), call(X, -1), call(X, 2, -1), call(X, shape=(4, -1, 2)), call(M, (2, 6), order="F")],
    "ravel flatten": [call(X), call(a())],
    "transpose permute_dims": [call(X), call(X, (2, 0, 1)), call(X, 1, 0, 2), call(X, axes=(0, -1, 1))],
    "swapaxes moveaxis": [call(X, 0, 2), call(X, -1, 1), call(X, (0, 1), (2, 0))],
    "expand_dims": [call(X, 0), call(X, axis=-1), call(X, axis=2), call(V, axis=(0, -1))],
    "squeeze": [call(a(1, 3, 1)), call(a(1, 3, 1), axis=0), call(a(1, 3, 1), (0, 2))],
    "atleast_1d atleast_2d atleast_3d": [call(a()), call(V), call(M), call(X, V)],
    "broadcast_to": [call(V, (3, 4)), call(a(3, 1), shape=(2, 3, 5))],
    "tile": [call(M, 2), call(M, (2, 1, 3)), call(X, (2, 2))],
    "repeat": [call(M, 2), call(M, 3, axis=1), call(M, [1, 2, 3], axis=0), call(M, [2], axis=0)],
    "meshgrid": [call(V, a(3)), call(V, a(3), a(2), indexing="ij")],
    "flip fliplr flipud tril triu rot90": [call(X), call(M, 1), call(X, axis=-1), call(V), call(X, 2, (1, 2))],
    "roll": [call(X, 1), call(X, 2, axis=1), call(X, (1, 1), axis=(0, 2))],
    "pad": [call(M, 1), call(M, (1, 2)), call(M, ((1, 2), (0, 3)), mode="edge"), call(V, [(0, 2)])],
    "take": [call(X, [0, 1], axis=1), call(X, 1, axis=0), call(X, a(2, 5, dtype="int64"))],
    "concatenate concat stack": [call([M, M]), call((X, X), axis=-1), call([M, M], 1), call(X), call([X, V], None)],
    "append": [call(M, M, axis=0), call(V, 1.0), call(V, [1, 2])],
    "hstack vstack dstack column_stack": [call([V, V]), call([M, COUNTS]), call((X, X)), call([M, a(3)])],
    "split array_split": [call(X, 2), call(X, 3, axis=-1), call(X, [1, 2], axis=1), call(X, 2, 2)],
    "hsplit vsplit dsplit": [call(a(4, 4, 6), 2), call(X, [1])],
    "unstack": [call(X), call(X, axis=-1)],
    "clip": [call(X, 0, 1), call(COUNTS, 0.5, None), call(X, V, M), call(X, max=2)],
    "where": [call(M > 0, M, V), call(M > 0, 1, 0.5), call(V > 0, X, 0), call(M)],
    "nonzero argwhere flatnonzero unique": [call(X), call(V), call(V, return_counts=True)],
    "bincount": [call(a(5, dtype="int64")), call(a(4, dtype="int64"), V)],
    "matmul dot inner outer __matmul__ __rmatmul__": [
        call(M, a(4, 5)), call(X, V), call(V, V), call(a(3), X), call(X, a(2, 4, 5)), call(M, M), call(a(4, 5), M),
        call(M, 2),
    ],
    "einsum": [call("ij,jk->ik", M, a(4, 5)), call("...i,i", X, V), call(M, [0, 1], V, [1], [0])],
    "sum prod nansum nanprod mean nanmean std var nanstd nanvar median nanmedian average max min amax amin nanmax "
    "nanmin argmax argmin nanargmax nanargmin ptp any all count_nonzero linalg.norm": REDUCTIONS,
    "percentile quantile nanpercentile nanquantile": [call(M, 0.5), call(M, 0.5, axis=0), call(M, [0.1, 0.9], axis=1)],
    "cumsum cumprod sort argsort diff": [call(X), call(X, axis=1), call(COUNTS, axis=-1)],
    "delete": [call(M, 1, axis=1), call(M, [0, 2], 0), call(M, -1), call(X, 0, axis=-1)],
    "insert": [call(M, 0, 1, axis=1), call(V, 2, 0.5), call(M, 1, 0)],
    "resize": [call(M, (5, 5)), call(V, 2)],
    "rollaxis": [call(X, 2), call(X, 0, 3), call(X, -1, 1), call(X, 0, -1)],
    "isin digitize searchsorted": [call(V, a(3)), call(M, V), call(V, M), call(V, 1)],
    "setdiff1d": [call(V, a(3)), call(COUNTS, [2])],
    "take_along_axis": [call(M, a(3, 2, dtype="int64"), 1), call(X, a(1, 5, 4, dtype="int64"), axis=1)],
    "diag": [call(V), call(M), call(M, 2), call(V, k=-1)],
    "linalg.inv linalg.pinv linalg.cholesky": [call(np.eye(3)), call(np.eye(2, dtype=int)), call(M)],
    "lib.stride_tricks.sliding_window_view": [call(V, 2), call(M, 2, axis=0), call(X, 3, -1)],
    "random.rand random.randn": [call(), call(3), call(2, 3)],
    "random.permutation": [call(5), call(M)],
    "random.choice": [call(5), call(5, 3), call(V, size=(2, 3)), call([1, 2, 3], 2, replace=False)],
    "random.randint random.integers": [call(5), call(0, 5, (2, 3)), call(9, size=4, dtype=np.uint8)],
    "random.random random.random_sample random.standard_normal random.standard_exponential random.standard_cauchy": [
        call(), call(3), call(size=(2, 3)), call((2, 3), dtype=np.float32),
    ],
    "random.normal random.laplace random.logistic random.gumbel random.uniform random.lognormal random.gamma "
    "random.beta random.binomial": [call(1, 1), call(1, 1, (2, 3)), call(COUNTS, V), call(1, V, size=(3, 4))],
    "random.exponential random.rayleigh random.chisquare random.standard_t random.poisson random.geometric": [
        call(1), call(1, 3), call(M), call(V, size=(3, 4)),
    ],
}  # fmt: skip
ONE_OPERAND = [call(a(2, 3, dtype=dtype)) for dtype in DTYPES]
TWO_OPERANDS = [call(X, V), call(a(2, 1, 4), M), call(M, [1, 2, 3, 4]), call(2, COUNTS), call(V, 2), call(COUNTS, 0.5)]
TWO_OPERANDS += [call(COUNTS, a(4, dtype="int32")), call(COUNTS, 2)]
PROMOTIONS = [
    call(a(2, dtype=p), q) for p in DTYPES for q in [*(a(2, dtype=dtype) for dtype in DTYPES), True, 2, 0.5, 1j]
]


@dataclass(frozen=True)
class GeneratorCall(Call):
    """A method of a random generator."""

    def real(self):
        owner, method = self.name.split(".")[-2:]
        generator = np.random.default_rng(0) if owner == "Generator" else np.random.RandomState(0)
        return getattr(generator, method)(*self.args, **self.kwargs)

    def model(self, sandbox, translate):
        owner, method = self.name.split(".")[-2:]
        generator = sandbox.call(f"numpy.random.{'default_rng' if owner == 'Generator' else owner}", 0).value
        args, kwargs = translate(self.arguments)
        return sandbox.call(sandbox.attribute(generator, method), *args, **kwargs)


def forms(name: str) -> list[str]:
    owners = (
        ("numpy.random.Generator", "numpy.random.RandomState") if name.startswith("random.") else ("numpy.ndarray",)
    )
    names = [f"numpy.{name}", *[f"{owner}.{name.removeprefix('random.')}" for owner in owners]]
    return [name for name in names if resolve(name) is not None]


def calls() -> Iterator[Call]:
    listed = {form: samples for names, samples in SAMPLES.items() for name in names.split() for form in forms(name)}
    for name, rules in load_registry().rules.items():
        kind = rules[0].function.__name__ if name.startswith("numpy.") else None
        if kind in ("unary", "binary", "in_place", "equality"):
            promotions = PROMOTIONS if name in ("numpy.add", "numpy.divide", "numpy.hypot", "numpy.power") else []
            listed[name] = ONE_OPERAND if kind == "unary" else TWO_OPERANDS + promotions
    listed["torch.from_numpy"], listed["torch.Tensor.numpy"] = [call(M), call(COUNTS)], [call(torch.ones(2, 3))]
    for name, samples in listed.items():
        cls = GeneratorCall if name.count(".") == 3 else Call
        for args, kwargs in samples:
            if not inspect.isdatadescriptor(resolve(name)) or len(args) == 1:
                yield cls(name, args, kwargs, name.rpartition(".")[2] in DATA_DEPENDENT)


def check(given: list[Call], prover: Prover) -> None:
    with np.errstate(all="ignore"):
        valid = list(filter(prover.valid, given))
        for sample, _ in product(valid[:SAMPLES_MUTATED], range(2)):
            prover.mutate(sample)
        for sample in valid[:3]:
            prover.blind(sample)


def jobs() -> list[Job]:
    by_name = defaultdict(list)
    for sample in calls():
        by_name[sample.name].append(sample)
    return [Job(name, family_of(name), partial(check, given)) for name, given in by_name.items()]


if __name__ == "__main__":
    main(jobs(), __doc__)
