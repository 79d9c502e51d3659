"""What each diagnostic code means, read from `explanations.md`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from importlib import resources

FENCE = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True, slots=True)
class Explanation:
    text: str
    """Markdown: a summary, more prose, then an example that is reported and one that is fixed."""

    @property
    def summary(self) -> str:
        return " ".join(self.text.partition("\n\n")[0].split())


def explanations_markdown() -> str:
    return resources.files("shapelens").joinpath("explanations.md").read_text(encoding="utf-8")


@cache
def explanations() -> dict[str, Explanation]:
    _, *pieces = re.split(r"^## (\S+)\n", explanations_markdown(), flags=re.MULTILINE)
    return {code: Explanation(text.strip()) for code, text in zip(pieces[::2], pieces[1::2], strict=True)}
