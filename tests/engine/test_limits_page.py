"""docs/limits.md states the values that the code has."""

import re
from pathlib import Path

from shape_engine.annotations import sizes
from shape_engine.evaluate import modules, registries
from shape_engine.ide import document, labels
from shape_engine.machine import budgets
from shape_engine.sources import files
from shape_engine.symbolic import learning, rows, terms
from shape_engine.syntax import limits
from shapelens import source

LISTED_IN_FULL = (budgets, limits, terms)
LISTED_IN_PART = (document, learning, files, labels, modules, registries, rows, sizes, source)
PAGE = Path(__file__).parents[2] / "docs" / "limits.md"


def constants(modules):
    return {
        f"{module.__name__.rpartition('.')[2]}.{name}": value
        for module in modules
        for name, value in vars(module).items()
        if name.isupper() and type(value) is int
    }


def documented():
    found = re.findall(r"^\|.*\| ([\d,]+) \|.*\| `([\w.]+)` \|$", PAGE.read_text(encoding="utf-8"), re.M)
    return {name: int(value.replace(",", "")) for value, name in found}


def test_every_limit_is_on_the_page():
    assert constants(LISTED_IN_FULL).keys() - documented().keys() == set()


def test_every_value_on_the_page_is_the_one_in_the_code():
    actual = constants(LISTED_IN_FULL + LISTED_IN_PART)
    assert documented() == {name: actual.get(name) for name in documented()}
