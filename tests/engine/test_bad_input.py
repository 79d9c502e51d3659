"""Half-typed, damaged and pathological programs end, say which limit they reached, and keep the rest of the file."""

import ast
import json
import random

import pytest

from shape_engine.machine import budgets
from shape_engine.syntax import limits
from shapelens.cli import main
from tests.engine.pathological import BEFORE, PROGRAMS, surrounded
from tests.engine.project import FILES
from tests.support.engine import PATH, codes_of, opened, report_of, shapes_of

MODEL = FILES["helpers.py"] + FILES["layers.py"].replace("from helpers import causal, split_heads", "")
FUNCTIONS = [node for node in ast.walk(ast.parse(MODEL)) if isinstance(node, ast.FunctionDef)]


def labels(report, function, moved_by=0):
    lines = range(function.lineno + moved_by, function.end_lineno + moved_by + 1)
    return {(h.span.line - moved_by, h.name): h.label.text for h in report.hints if h.span.line in lines}


def test_typing_a_model_character_by_character_keeps_the_hints_of_finished_functions():
    workspace, hinted = opened(""), {}
    for end in range(len(MODEL) + 1):
        workspace.set_text(PATH, MODEL[:end])
        report = workspace.report(PATH)
        assert "internal-error" not in codes_of(report), MODEL[:end]
        for function in FUNCTIONS:
            if function.end_lineno <= MODEL.count("\n", 0, end):
                found = labels(report, function).keys()
                assert found >= hinted.setdefault(function, found), MODEL[:end]
    assert sum(map(len, hinted.values())) > 20


def test_a_deletion_in_one_function_leaves_those_that_do_not_use_it_their_hints():
    chance, workspace = random.Random(0), opened(MODEL)
    helpers = {function: labels(workspace.report(PATH), function) for function in FUNCTIONS[:2]}
    assert all(helpers.values())
    for _ in range(80):
        start = chance.randrange(MODEL.index("def pool"), len(MODEL))
        text = MODEL[:start] + MODEL[start + chance.choice([1, 1, 3, 10, 80]) :]
        workspace.set_text(PATH, text + "\n\n" + BEFORE)
        report = workspace.report(PATH)
        assert "internal-error" not in codes_of(report), text
        assert shapes_of(report)["first"] == "Tensor[2, 3]", text
        assert all(labels(report, function).keys() >= before.keys() for function, before in helpers.items()), text


@pytest.fixture
def small_budgets(monkeypatch):
    """Running out is the same at any size, and sooner reached."""
    monkeypatch.setattr(budgets, "STEPS_PER_FUNCTION", 2_000)
    monkeypatch.setattr(budgets, "STEPS_PER_LINE", 5)


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_pathological_program_costs_only_itself(request, name):
    program, limit = PROGRAMS[name]
    if limit == "steps":
        request.getfixturevalue("small_budgets")
    report = report_of(surrounded(program))
    assert "internal-error" not in codes_of(report)
    assert shapes_of(report).items() >= {"first": "Tensor[2, 3]", "last": "Tensor[4, 5]"}.items()
    if limit:
        assert any(limit in found.message for found in report.diagnostics if found.code == "limit-reached")


@pytest.mark.parametrize("damage", ["prefix", "deletion"])
def test_the_command_line_gets_through_damaged_files(tmp_path, capsys, damage):
    for end in random.Random(0).sample(range(len(MODEL)), 6):
        (tmp_path / f"at_{end}.py").write_text(MODEL[:end] + (MODEL[end + 5 :] if damage == "deletion" else ""))
    status = main(["check", str(tmp_path)])
    out, err = capsys.readouterr()
    assert (status, "syntax error" in err) == (2, True)
    assert "internal" not in out + err and "Traceback" not in err


def test_a_million_lines_are_read_up_to_the_limit():
    report = report_of(BEFORE + "pass\n" * 1_000_000)
    assert shapes_of(report) == {"first": "Tensor[2, 3]"}
    assert [found.message for found in report.diagnostics] == [limits.FILE_LINES]


@pytest.mark.parametrize("start", ["def f():", "x = [", "@decorator", "try:\n    pass"])
def test_a_statement_that_the_limit_cuts_short_is_no_syntax_error(start):
    report = report_of(BEFORE + start + "\n" * limits.MAX_FILE_LINES + "the rest")
    assert (codes_of(report), report.syntax_errors) == (["limit-reached"], ())


@pytest.mark.parametrize("name", ["tower of powers", "nested short loops", "chained sums", "20,000 brackets"])
@pytest.mark.usefixtures("small_budgets")
def test_the_command_line_names_the_limit_and_still_finds_a_bug_after_it(tmp_path, capsys, name):
    program, limit = PROGRAMS[name]
    (tmp_path / "model.py").write_text(surrounded(program) + "    last @ last\n")
    status = main(["check", "--format", "json", str(tmp_path / "model.py")])
    out, err = capsys.readouterr()
    assert (status, [problem["code"] for problem in json.loads(out)["diagnostics"]]) == (1, ["matmul-mismatch"])
    assert all(line.endswith("[limit-reached]") for line in err.splitlines())
    assert limit in err.replace("[limit-reached]", "")


def test_a_test_on_sizes_that_are_too_complex_is_undecided():
    left, right = ([f"{letter}{number}" for number in range(40)] for letter in "ab")
    header = f"import torch\ndef f({', '.join(f'{name}: int' for name in left + right)}):\n"
    report = report_of(f"{header}    if {' + '.join(left)} == {' + '.join(right)}:\n        x = torch.ones(2)\n")
    assert [hint.label.text for hint in report.hints] == ["Tensor[2]"]
    assert not report.diagnostics
