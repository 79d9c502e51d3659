"""Summaries against PyTorch's own samples: the members of each module, and the FLOPs of each module and operator.

python -m tests.proof.summaries [PATTERN]    prints each disagreement, and the figures as JSON
"""

import fnmatch
import json
import sys
import warnings
from collections import Counter
from itertools import islice

import torch
from torch import nn
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.common_modules import module_db
from torch.utils.flop_counter import FlopCounterMode

from tests.proof import op_db as operators
from tests.support.real_models import built, members_shown, real_members, summary_of

SAMPLES = 40
SAMPLES_WITHOUT_FLOPS = 3


class NoSource(Exception):
    pass


def source_of(value) -> str:
    match value:
        case torch.Tensor():
            dtype = torch.float32 if value.is_floating_point() else value.dtype
            return f"torch.zeros({tuple(value.shape)}, dtype={dtype})"
        case nn.TransformerEncoderLayer():
            attention = value.self_attn
            sizes = attention.embed_dim, attention.num_heads, value.linear1.out_features
            return f"nn.TransformerEncoderLayer(*{sizes}, batch_first={attention.batch_first})"
        case list():
            return f"[{', '.join(map(source_of, value))}]"
        case tuple() if not hasattr(value, "_fields"):
            return f"({''.join(source_of(item) + ', ' for item in value)})"
        case float():
            return f"float('{value}')"
        case bool() | int() | str() | torch.dtype() | None:
            return repr(value)
    raise NoSource


def arguments_of(args, kwargs) -> str:
    return ", ".join([*map(source_of, args), *(f"{name}={source_of(value)}" for name, value in kwargs.items())])


def module_programs(info):
    options = {"device": "cpu", "dtype": torch.float32, "requires_grad": False, "training": True}
    for sample in info.module_inputs_func(info, **options):
        made, given = sample.constructor_input, sample.forward_input
        try:
            setup = f"model = torch.{info.name}({arguments_of(made.args, made.kwargs)})\n"
            yield setup, given and f"model({arguments_of(given.args, given.kwargs)})"
        except NoSource:
            continue


def operator_programs(op):
    for sample in islice(operators.samples(op, torch.float32), SAMPLES):
        call = operators.call_of(op, operators.forms(op)[0], sample)
        try:
            body = f"{call.name}({arguments_of(call.args, call.kwargs)})"
        except NoSource:
            continue
        yield f"class Net(nn.Module):\n    def forward(self):\n        return {body}\nmodel = Net()\nmodel()"


def real_flops(source) -> int | None:
    try:
        _, call = built(source)
        with FlopCounterMode(display=False) as counter:
            call()
    except Exception:
        return None
    return counter.get_total_flops()


def check_flops(name, sources, tally) -> None:
    """All the samples on which torch counts something, and a few of the others."""
    others = 0
    for source in sources:
        real = real_flops(source)
        if real is None or (others := others + (real == 0)) > SAMPLES_WITHOUT_FLOPS * (1 + 9 * (real > 0)):
            continue
        calls = summary_of(source).calls
        count = calls[-1].model.flops if calls else None
        verdict = "unknown" if count is None or count.lost else "right" if count.known == real else "wrong"
        tally[f"flops {verdict}" + " and not zero" * (verdict == "right" and real > 0)] += 1
        if verdict == "wrong":
            print(f"{name}: {count.known} FLOPs, really {real}: {source.splitlines()[-3:]}")


def check_members(name, setups, tally) -> None:
    for setup in setups:
        if "Lazy" not in name:
            shown, real = members_shown(setup), real_members(setup)
            tally["members right" if shown == real else "members wrong"] += 1
            if shown != real:
                print(f"{name}: {[pair for pair in shown if pair not in real]}, really {real}: {setup}")


def main(pattern: str = "*") -> None:
    warnings.simplefilter("ignore")
    tally = Counter()
    for info in module_db:
        if fnmatch.fnmatch(info.name, pattern):
            programs = list(module_programs(info))
            programs = programs[:: 1 + len(programs) // SAMPLES]
            check_members(info.name, dict.fromkeys(setup for setup, _ in programs), tally)
            check_flops(info.name, [setup + call for setup, call in programs if call], tally)
    for op in filter(operators.is_public_and_dense, op_db):
        if fnmatch.fnmatch(op.name, pattern) and torch.float32 in op.supported_dtypes("cpu"):
            check_flops(op.name, operator_programs(op), tally)
    print(json.dumps(tally))


if __name__ == "__main__":
    main(*sys.argv[1:])
