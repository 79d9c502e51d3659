"""A class that is put together again after an edit must not remember its old methods."""

from tests.support.engine import PATH, codes_of, opened

PADDING = "".join(f"\n    def unused_{n}(self):\n        return {n}\n" for n in range(60))
MODEL = """\
import torch


class Net:
    def first(self):
        return 0

    def widen(self, x):
        return x.repeat(1, {times})
{padding}

y = Net().widen(torch.zeros(2, 3)) + torch.zeros(6)
"""


def test_a_caller_runs_the_new_method_of_a_large_class():
    workspace = opened(MODEL.format(times=2, padding=PADDING))
    assert codes_of(workspace.report(PATH)) == []
    for times, codes in [(3, ["broadcast-mismatch"]), (2, [])]:
        workspace.set_text(PATH, MODEL.format(times=times, padding=PADDING))
        assert codes_of(workspace.report(PATH)) == codes
