"""Runs each Python block of `tests/manual/*.md`.

A comment asserts on its line: `# shape: [B, T]` (or a whole label, or `unknown`), `# dtype: float32`, and
`# error: [code]`, `# warning: [code]` or `# information: [code]`. Any other diagnostic fails the test.

Real torch then runs the block. It must agree with every hint, and raise exactly where an error is claimed. A block
is not run if it needs a GPU or is fenced as `python norun`. One that is fenced as `python names` keeps the names
in its functions, in place of the numbers that its calls give them.
"""

import re
from pathlib import Path

import pytest

from tests.support.engine import PATH, opened
from tests.support.real_run import RealRun

BLOCK = re.compile(r"^```python( norun)?( names)?\n(.*?)^```", re.MULTILINE | re.DOTALL)
CLAIM = re.compile(r"\s*# (shape|dtype|error|warning|information): ((?:(?!\s+# ).)*)")


def blocks():
    for path in sorted(Path(__file__).with_name("manual").glob("*.md")):
        text = path.read_text()
        for found in BLOCK.finditer(text):
            yield pytest.param(
                found[3], not found[1], found[2], id=f"{path.stem}:{text.count(chr(10), 0, found.start(3)) + 1}"
            )


@pytest.mark.parametrize(("block", "is_runnable", "keeps_names"), list(blocks()))
def test_block(block, is_runnable, keeps_names):
    claims = [(n, *claim) for n, line in enumerate(block.splitlines(), 1) for claim in CLAIM.findall(line)]
    source = "\n".join(CLAIM.sub("", line) for line in block.splitlines())
    workspace = opened(source)
    workspace.show_sizes("names" if keeps_names else "auto")
    report = workspace.report(PATH)

    expected = {(line, kind, text.strip("[]")) for line, kind, text in claims if kind not in ("shape", "dtype")}
    assert {(d.span.line, d.severity, d.code) for d in report.diagnostics} == expected, report.diagnostics
    for line, kind, text in claims:
        label = next((hint.label for hint in report.hints if hint.span.line == line), None)
        if kind == "dtype":
            assert (line, label and label.dtype) == (line, text)
        elif kind == "shape":
            shown = "unknown" if label is None or label.axes == ("...",) else label.text
            if text.startswith("[") and label is not None and label.axes is not None:
                shown = f"[{', '.join(label.axes)}]"
            assert (line, shown) == (line, text.replace("[()]", "[]") if text.startswith("[") else text)

    if is_runnable and "cuda" not in source:
        check_with_torch(source, report, expected)


def check_with_torch(source, report, expected):
    run = RealRun(source)
    assert run.compare(report)[0] == []
    claimed = {line for line, _, _ in expected}
    assert [error for lines, error in run.failures if not lines & claimed] == []
    raised = {line for lines, _ in run.failures for line in lines}
    errors = {line for line, kind, code in expected if kind == "error" and code != "annotation-mismatch"}
    assert errors <= raised
