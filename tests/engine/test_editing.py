"""After any series of edits, every answer is the one that a fresh start gives."""

import os
import random
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pytest

from shape_engine.ide.recording import Recorder
from tests.engine.project import FILES, one_file, session, words_of, workspace_of
from tests.support.engine import codes_of

EVERYTHING = """
import sys
from pathlib import Path
from tests.engine.project import session, words_of, workspace_of

for _, texts in list(session(0, 16))[::8]:
    workspace = workspace_of(Path(sys.argv[1]), texts)
    for name, text in texts.items():
        path = str(Path(sys.argv[1], name))
        print(workspace.report(path), [workspace.hover(path, *place) for place in words_of(text)])
"""


def check_session(folder, seed, changes, files=FILES):
    """Which questions are asked matters too, since each leaves something behind for the next."""
    chance, workspace = random.Random(seed), workspace_of(folder, files)
    for name in files:
        workspace.report(str(folder / name))
    for edited, texts in session(seed, changes, files):
        workspace.set_text(str(folder / edited), texts[edited])
        fresh = workspace_of(folder, texts)
        for name in {edited: None, chance.choice([edited, *texts]): None}:
            path, lines = str(folder / name), texts[name].count("\n") + 1
            assert "internal-error" not in codes_of(fresh.report(path)), texts[name]
            first = chance.choice([1, chance.randint(1, lines)])
            questions = [("hints", first, chance.choice([lines, first + 10]))] * (chance.random() < 0.9)
            questions += [("hover", *place) for place in chance.sample(words_of(texts[name]), chance.choice([0, 4]))]
            questions += [("report",)] * (chance.random() < 0.25)
            for method, *arguments in questions:
                workspace.prepare(path)
                answer, expected = (getattr(each, method)(path, *arguments) for each in (workspace, fresh))
                assert answer == expected, f"{method}{arguments} of\n{texts[name]}"


@pytest.mark.parametrize("seed", range(12))
def test_answers_after_random_edits_equal_those_of_a_fresh_start(tmp_path, seed):
    check_session(tmp_path, seed, changes=8)


@pytest.mark.parametrize("seed", range(8))
def test_so_do_those_in_a_file_with_globals_configs_and_subclasses(tmp_path, seed):
    check_session(tmp_path, seed, changes=8, files=one_file(1))


@pytest.mark.parametrize("seed", [0])
def test_so_do_reports_on_thousands_of_lines(tmp_path, seed):
    files, path, chance = one_file(32), str(tmp_path / "layers.py"), random.Random(seed)
    assert files["layers.py"].count("\n") > 2000
    workspace = workspace_of(tmp_path, files)
    workspace.report(path)
    for count, (_, texts) in enumerate(session(seed, 20, files), 1):
        workspace.set_text(path, texts["layers.py"])
        first = chance.randint(1, 2000)
        workspace.hints(path, first, first + 60)
        if count % 10 == 0:
            assert workspace.report(path) == workspace_of(tmp_path, texts).report(path)


NET = {"Net0.__init__", "Net0.encode", "Net0.forward", "Net0.weights", "example0"}


@pytest.mark.parametrize(
    ("old", "new", "reached"),
    [
        ("WIDTH = 32\n", "\nWIDTH = 32\n", set()),
        ("        self.last = None\n", "        self.last = None\n        self.spare = torch.ones(2)\n", set()),
        ("        y = self.mlp(x)", "        z = self.spare = torch.ones(2)\n        y = self.mlp(x)", set()),
        (
            "        self.last = None\n",
            "        self.last = None\n        self.spare = nn.Linear(config.width, 2)\n",
            {"Net0.__init__", "Net0.weights", "example0"},
        ),
        ("logits = self.head(pooled)", "logits = self.head(pooled)[0]", {"Net0.forward", "example0"}),
        ("self.head = nn.Linear(config.width,", "self.head = nn.Linear(1 * config.width,", NET - {"Net0.encode"}),
        ("self.last = None", "self.last = ()\n        assert config.width > 1", NET),
        ("rows = torch.ones(size, WIDTH)", "rows = torch.zeros(size, WIDTH)", {"<module>", "table0", "compare0"}),
        ("TABLE0 = table0(3)", "def new():\n    pass\nTABLE0 = table0(3)", {"<module>", "new"}),
        ("    def weights(self)", "    def new(self):\n        pass\n    def weights(self)", {"<module>", "Net0.new"}),
    ],
)
def test_a_report_runs_only_what_the_edit_reaches(tmp_path, monkeypatch, old, new, reached):
    files, path = one_file(2), str(tmp_path / "layers.py")
    edited = {"layers.py": files["layers.py"].replace(old, new, 1)}
    workspace, expected = workspace_of(tmp_path, files), workspace_of(tmp_path, edited).report(path)
    workspace.report(path)
    ran, record = set(), Recorder.record
    monkeypatch.setattr(Recorder, "record", lambda self, unit, ask: ran.add(unit.key) or record(self, unit, ask))
    workspace.set_text(path, edited["layers.py"])
    assert workspace.report(path) == expected
    assert ran == reached


def test_the_order_of_files_makes_no_difference(tmp_path):
    outcomes = []
    for order in permutations(FILES):
        workspace = workspace_of(tmp_path, {name: FILES[name] for name in order})
        outcomes.append({name: workspace.report(str(tmp_path / name)) for name in order})
    assert all(outcome == outcomes[0] for outcome in outcomes)
    assert all(report.hints and not report.diagnostics for report in outcomes[0].values())


def test_the_hash_seed_makes_no_difference(tmp_path):
    def everything(hash_seed):
        command, environment = [sys.executable, "-c", EVERYTHING, tmp_path], os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output(command, env=environment, cwd=Path(__file__).parents[2])

    first = everything("1")
    assert b"Hover(" in first
    assert everything("2") == first
    assert everything("3") == first


CONFIGURED = f"""\
from dataclasses import dataclass
from torch import nn

@dataclass
class Config:
    width: int = 8

class Net(nn.Module):
    "{"A long class is parsed method by method. " * 30}"

    def __init__(self, config):
        super().__init__()
        self.layer = nn.Linear(4, config.width)

    @classmethod
    def load(cls, **options):
        return Net(Config(**options))

    def forward(self, x):
        pass
        B, T, C = x.shape
        return self.layer(x)
"""


@pytest.mark.parametrize(
    "edit",
    [("pass", "early = unknown * x"), ("return self.layer(x)", "return self.layer(x)[0]")],
    ids=["a rank that is learned later", "a constructor that is called later"],
)
def test_one_edit_gives_the_answers_of_a_fresh_start(tmp_path, edit):
    path, text = str(tmp_path / "model.py"), CONFIGURED.replace(*edit)
    workspace, fresh = (workspace_of(tmp_path, {"model.py": each}) for each in (CONFIGURED, text))
    workspace.report(path)
    workspace.set_text(path, text)
    assert workspace.hints(path, 1, 99) == fresh.hints(path, 1, 99)
    assert workspace.report(path) == fresh.report(path)
