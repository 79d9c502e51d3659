"""Times `shapelens summary` against running the same program on torch's meta device, each in a new process:

    .venv/bin/python -m benchmarks.summaries [--runs 10] [PROGRAM.py ...]

With no file it takes programs that build a model of timm, torchvision, transformers and diffusers, which must be
importable. It then times programs that never end. Times are CPU time. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

MOST_UNCACHED, MOST_AFTER_EDIT, MOST_MEGABYTES, MOST_SECONDS = 0.8, 0.4, 500, 20
_IMAGES, _TOKENS = "torch.randn(2, 3, 224, 224)", "input_ids=torch.randint(100, (2, 24))"
PROGRAMS = {
    "torchvision": ("import torchvision", "torchvision.models.resnet50()", _IMAGES),
    "timm": ("import timm", "timm.create_model('convnext_tiny', num_classes=10)", _IMAGES),
    "transformers": (
        "from transformers import LlamaConfig, LlamaForCausalLM",
        "LlamaForCausalLM(LlamaConfig())",
        _TOKENS,
    ),
    "diffusers": ("from diffusers import AutoencoderKL", "AutoencoderKL()", _IMAGES),
}
_NET = """\
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(8, 8)

    def forward(self, x):
        {}

Net()(torch.ones(1, 8))
"""
ENDLESS = {
    "an endless loop": _NET.format("while True: x = self.fc(x)"),
    "a recursion": _NET.format("return self(self.fc(x)) + self(x)"),
    "a million layers": "nn.Sequential(*[nn.Linear(8, 8) for _ in range(10**6)])(torch.ones(1, 8))",
    "a million calls": "f = nn.Linear(8, 8)\nfor _ in range(20): f = nn.Sequential(f, f)\nf(torch.ones(1, 8))",
}
# Libraries are imported first, since some need real tensors for that. torchvision's compiled operators are only
# declared, since no model here calls them and they may be for another build of torch.
_ON_META = """\
import ast, sys, torch
def refuse(path): raise OSError(path)
library, torch.ops.load_library = torch.library.Library("torchvision", "FRAGMENT"), refuse
for name in ("nms", "qnms"):
    library.define(f"{name}(Tensor boxes, Tensor scores, float threshold) -> Tensor")
statements, names = ast.parse(open(sys.argv[1]).read()).body, {"__name__": "__main__"}
for statement in statements:
    with torch.device("cpu" if isinstance(statement, ast.Import | ast.ImportFrom) else "meta"):
        exec(compile(ast.Module([statement], []), sys.argv[1], "exec"), names)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def cost(folder: Path, *arguments: object) -> Cost:
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache"), "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"this failed on {arguments[-1]}: {' '.join(command[1:-1])[:40]}")
    return Cost(
        usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10), output
    )


def summarise(program: Path, *options: str) -> Cost:
    found = cost(program.parent, "-m", "shapelens", "summary", "--format", "json", *options, program)
    if not json.loads(found.output)["calls"]:
        raise SystemExit(f"the summary of {program.name} has no call")
    return found


def compare(program: Path, name: str, text: str, runs: int) -> bool:
    program.write_text(text)
    summarise(program)
    real, uncached, edited = [], [], []
    for run in range(runs):
        real.append(cost(program.parent, "-c", _ON_META, program))
        uncached.append(summarise(program, "--no-cache"))
        program.write_text(f"{text}\nedits = {run}\n")
        edited.append(summarise(program))
    base, *own = (statistics.median(each.seconds for each in costs) for costs in (real, uncached, edited))
    ratios, peak = [seconds / base for seconds in own], max(each.megabytes for each in (*uncached, *edited))
    print(f"  {name:16} {base:6.2f} s {ratios[0]:12.2f} {ratios[1]:14.2f} {peak:6.0f} MB", flush=True)
    return ratios[0] <= MOST_UNCACHED and ratios[1] <= MOST_AFTER_EDIT and peak <= MOST_MEGABYTES


def stops(program: Path, name: str, text: str) -> bool:
    program.write_text(f"import torch\nfrom torch import nn\n\n{text}")
    found = summarise(program, "--no-cache")
    print(f"  {name:16} {found.seconds:6.2f} s {found.megabytes:6.0f} MB", flush=True)
    return found.seconds <= MOST_SECONDS and found.megabytes <= MOST_MEGABYTES and "limit" in found.output


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", nargs="*", type=Path, metavar="PROGRAM.py", help="these are run, as copies")
    parser.add_argument("--runs", type=int, default=10)
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be 1 or more")
    texts = {path.stem: path.read_text() for path in arguments.programs} or {
        name: f"import torch\n{imports}\n\nmodel = {model}\nmodel.eval()\nout = model({inputs})\n"
        for name, (imports, model, inputs) in PROGRAMS.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program.py"
        print(f"  {'':16} {'On meta':>8} {'--no-cache':>12} {'After an edit':>14} {'Peak':>9}")
        verdicts = [compare(program, name, text, arguments.runs) for name, text in texts.items()]
        print("A partial summary of")
        verdicts += [stops(program, name, text) for name, text in ENDLESS.items()]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
