"""docs/limits.md states the values that the code has."""

import re
from pathlib import Path

from shape_engine import results
from shape_engine.machine import budgets
from shape_engine.sources import data, files
from shape_engine.symbolic import terms
from shape_engine.syntax import limits

MODULES = {"budgets": budgets, "data": data, "files": files, "results": results, "limits": limits, "terms": terms}
PAGE = Path(__file__).parents[2] / "docs" / "limits.md"


def test_every_value_on_the_page_is_the_one_in_the_code():
    rows = re.findall(r"^\|.*\| ([\d,]+) \|.*\| `(\w+)\.(\w+)` \|$", PAGE.read_text(encoding="utf-8"), re.M)
    assert rows
    assert [value for value, _, _ in rows] == [f"{getattr(MODULES[module], name):,}" for _, module, name in rows]
