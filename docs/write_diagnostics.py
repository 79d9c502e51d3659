"""Writes diagnostics.md from the explanations that the program ships. Run it after a change to those or the codes."""

from pathlib import Path

from shape_engine.codes import SEVERITIES
from shapelens.explanations import explanations, explanations_markdown

PAGE = Path(__file__).with_name("diagnostics.md")
HEAD = """\
<!-- Made from server/shapelens/explanations.md by `python docs/write_diagnostics.py`. Edit that file, not this one. -->

# Diagnostics

Every report has one of the codes below. `shapelens explain CODE` prints the same text in a terminal. To change a code's
severity or to suppress it, see [Configuration](configuration.md).

An error means that the code would raise, or that it breaks an annotation. A warning means that it would raise for its
most likely sizes, or that it runs and is almost surely wrong. What shapelens cannot decide, it does not report.

| Code | Default | Meaning |
|---|---|---|
"""


def page() -> str:
    rows = (f"| [`{code}`](#{code}) | {SEVERITIES[code]} | {each.summary} |\n" for code, each in explanations().items())
    return HEAD + "".join(rows) + "\n" + explanations_markdown()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
