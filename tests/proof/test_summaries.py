"""Summaries agree with PyTorch on PyTorch's own samples of its modules and operators."""

import json
import subprocess
import sys
from pathlib import Path


def test_members_and_flops_agree_with_torch():
    command = [sys.executable, "-m", "tests.proof.summaries"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True)
    *faults, figures = done.stdout.splitlines()
    tally = json.loads(figures)
    assert faults == []
    assert tally["members right"] > 300
    assert tally["flops right and not zero"] > 300
    assert tally["flops unknown"] < 0.1 * tally["flops right"]
