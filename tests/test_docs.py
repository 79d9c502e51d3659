"""The docs' links, the page that is generated, and the example of the facade."""

import re
from pathlib import Path

import pytest

from docs import write_diagnostics

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_page_of_diagnostics_is_what_the_program_ships():
    written = write_diagnostics.PAGE.read_text(encoding="utf-8")
    assert written == write_diagnostics.page(), "run: python docs/write_diagnostics.py"


def test_the_facade_example_runs():
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/compatibility.md").read_text(), re.DOTALL)
    namespace = {}
    exec(example, namespace)
    assert namespace["workspace"].hover("model.py", 2, 0).label.dtype == "float32"
