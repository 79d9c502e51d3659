"""Every code is explained, and its examples are true: of shapelens, and of PyTorch."""

import json
import re

import pytest

from shape_engine.codes import SEVERITIES
from shapelens.explanations import FENCE, explanations

WITH_EXAMPLES = [code for code in SEVERITIES if code != "internal-error"]
NEED_A_GPU = {"device-mismatch", "exact-device-comparison"}
CANNOT_RUN = {"broken-rule", "limit-reached", "malformed-annotation", *NEED_A_GPU}
ONLY_BREAKS_A_PROMISE = {"annotation-mismatch"}
RAISES_ON_SOME_DATA = {"label-out-of-range"}


def test_every_code_is_explained_in_order():
    assert list(explanations()) == list(SEVERITIES)


@pytest.mark.parametrize("code", WITH_EXAMPLES)
def test_the_first_example_is_reported_and_the_second_is_clean(shapelens, write, code):
    write("stubs/.keep")
    write("pyproject.toml", '[tool.shapelens]\nstub-paths = ["stubs"]\n')
    for example, expected in zip(FENCE.findall(explanations()[code].text), ({code}, set()), strict=True):
        _, *files = re.split(r"^# (\S+\.pyi?)\n", f"# model.py\n{example}", flags=re.MULTILINE)
        for name, text in zip(files[::2], files[1::2], strict=True):
            write(name, text)
        run = shapelens("check", "--format", "sarif", "--report-unused-ignores")
        assert {result["ruleId"] for result in json.loads(run.out)["runs"][0]["results"]} == expected
        assert run.status != 2


@pytest.mark.parametrize("code", [code for code in WITH_EXAMPLES if code not in CANNOT_RUN])
def test_torch_raises_on_errors_and_on_nothing_else(code):
    reported, fixed = FENCE.findall(explanations()[code].text)
    exec(fixed, {})
    if code in RAISES_ON_SOME_DATA or (SEVERITIES[code] == "error" and code not in ONLY_BREAKS_A_PROMISE):
        with pytest.raises((RuntimeError, IndexError, ValueError)):
            exec(reported, {})
    else:
        exec(reported, {})
