"""The script of a language model: windows of a text, and sizes that come from a checkpoint."""

import pytest
import torch

from shape_engine.results import Scenario
from tests.support.engine import opened
from tests.support.real_scripts import assert_followed

WINDOWS = """
import tiktoken
import torch

encoding = tiktoken.Encoding("bytes", pat_str=".", mergeable_ranks={{b"a": 0}}, special_tokens={{}})
data = torch.tensor(encoding.encode("a" * 9))
starts = torch.randint(len(data) - {}, (64,))
x = torch.stack([data[i : i + 7] for i in starts])
y = [data[i + 1 : i + 7 + 1] for i in starts][0]
other = [data[i : j + 2] for i, j in zip(starts, starts.flip(0))][0]
"""


@pytest.mark.parametrize(("margin", "shapes"), [(7, {"x": "[64, 7]", "y": "[7]"}), (6, {"x": "[64, 7]"})])
def test_a_window_has_its_width_only_if_it_always_fits(tmp_path, margin, shapes):
    report = assert_followed(tmp_path, WINDOWS.format(margin), data="[T]", **shapes)
    assert {hint.name for hint in report.hints if "7" in hint.label.axes} == set(shapes)


def test_a_size_from_a_pickle_is_named_after_its_key(tmp_path):
    torch.save({"arguments": {"width": 3, "vocab_size": 5}, "classes": 4}, tmp_path / "saved.pt")
    source = """
        import os
        import torch
        from torch import nn

        def build(vocab_size=9, width=2):
            return nn.Linear(width, vocab_size)

        saved = torch.load("saved.pt")
        weight = build(**saved["arguments"]).weight
        logits = nn.Linear(2, saved["classes"] if os.path.getsize("saved.pt") else 8)(torch.zeros(2))
    """
    assert_followed(tmp_path, source, weight="[vocab_size, width]", logits="[classes]")


SETTINGS = """
import sys
from ast import literal_eval

for word in sys.argv[1:]:
    name, is_option, text = word.removeprefix("--").partition("=")
    if not is_option:
        exec(open(name).read())
    elif name in globals():
        globals()[name] = literal_eval(text)
"""
CONFIGURED = """
import torch

rows, width = 2, 3
exec(open("settings.py").read())

def run():
    return torch.nn.Linear(width, 4)(torch.zeros(rows, width))

out = run()
"""


@pytest.mark.parametrize("argv", [(), ("--rows=5",), ("small.py", "--width=7"), ("settings.py",)])
def test_settings_that_exec_reads_take_effect(tmp_path, monkeypatch, argv):
    (tmp_path / "settings.py").write_text(SETTINGS)
    (tmp_path / "small.py").write_text("rows = 1\nwidth = 2 * rows\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["train.py", *argv])
    path = str(tmp_path / "train.py")
    summary = opened(CONFIGURED, path).summary(path, Scenario(argv=argv))
    if "settings.py" in argv:
        assert "`exec`" in summary.gaps[0].message
    else:
        exec(CONFIGURED, real := {})
        assert (summary.calls[0].model.inputs, summary.gaps) == (((real["rows"], real["width"]),), ())


def test_a_size_that_depends_on_data_is_named_after_the_variable_that_holds_it(tmp_path):
    (tmp_path / "words.txt").write_text("a b c\n")
    source = """
        import torch

        words = ["<eos>", *open("words.txt").read().split()]
        ntokens = len(words)
        model = torch.nn.Linear(2, ntokens)

        def run(ntokens=1):
            hidden = model(torch.zeros(ntokens, 2))

        for _ in range(2):
            logits = model(torch.zeros(5, 2))
        run()
    """
    report = assert_followed(tmp_path, source, logits="[5, ntokens]")
    assert [hint.label.axes[1] for hint in report.hints if hint.name == "hidden"] != ["ntokens"]
