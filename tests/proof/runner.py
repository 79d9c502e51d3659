"""The command line that all proofs share, and the way that tests run one in a process of its own."""

import argparse
import fnmatch
import gc
import json
import random
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch

from operator_specs import load_registry
from tests.proof.isolation import Guard, isolated
from tests.proof.prover import Prover
from tests.proof.tally import CONCRETE, SYMBOLIC, Tally, figures, table
from tests.proof.verdicts import Verdict

MISSES_SHOWN = 4


@dataclass(frozen=True)
class Job:
    name: str
    family: str
    check: Callable[[Prover], None]


def family_of(name: str) -> str:
    """The file that holds a name's rule, such as `torch_ops.linalg`."""
    registry = load_registry()
    name = registry.aliases.get(name, name)
    rules = registry.rules.get(name) or registry.rules.get(f"{name}.forward")
    if rules:
        return rules[0].function.__module__.removeprefix("operator_specs.")
    return "stubs" if name in registry.stubs else "no rule"


def main(jobs: Iterable[Job], description: str | None = None) -> None:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="operators or families, with * as a wildcard")
    parser.add_argument("-v", action="count", default=0, help="list some misses of each operator; -vv lists all")
    parser.add_argument("--json", action="store_true", help="print the figures and the faults as JSON")
    options = parser.parse_args()
    chosen = [job for job in jobs if not options.only or _matches(job, options.only)]
    if not chosen:
        parser.error("no operator or family has such a name")
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    gc.freeze()
    tallies = []
    for job in chosen:
        tallies.append(isolated(partial(_prove, job)))
        if options.v:
            _print_misses(tallies[-1], None if options.v > 1 else MISSES_SHOWN)
    print(json.dumps(_report(tallies)) if options.json else table(tallies))


def run_proof(module: str) -> dict:
    """The `figures` of a whole proof, with the lists `faults`, `inexact` and `inexact_symbolic`."""
    command = [sys.executable, "-m", module, "--json"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _matches(job: Job, patterns: list[str]) -> bool:
    names = (job.name, job.family, job.name.rpartition(".")[2], job.family.rpartition(".")[2])
    return any(fnmatch.filter(names, pattern) for pattern in patterns)


def _prove(job: Job, guard: Guard) -> Tally:
    for seed in (random.seed, np.random.seed, torch.default_generator.manual_seed):
        seed(0)
    prover = Prover(Tally(job.name, job.family), guard)
    job.check(prover)
    return prover.tally


def _print_misses(tally: Tally, limit: int | None) -> None:
    if tally.misses:
        print(f"{tally.name} ({tally.family}): {len(tally.misses)} misses")
    for verdict in reversed(Verdict):
        for text in [text for kind, text in tally.misses if kind is verdict][:limit]:
            print(f"    {text}", flush=True)


def _report(tallies: list[Tally]) -> dict:
    return figures(tallies) | {
        "faults": [text for tally in tallies for verdict, text in tally.misses if verdict >= Verdict.WRONG],
        "inexact": [tally.name for tally in tallies if not tally.is_exact(CONCRETE)],
        "inexact_symbolic": [tally.name for tally in tallies if not tally.is_exact(SYMBOLIC)],
    }
