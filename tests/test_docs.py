"""The docs' links, and the example of the facade."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_facade_example_runs():
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/compatibility.md").read_text(), re.DOTALL)
    namespace = {}
    exec(example, namespace)
    assert namespace["workspace"].hover("model.py", 2, 0).label.dtype == "float32"
