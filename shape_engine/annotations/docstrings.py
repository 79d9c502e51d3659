"""Finds what a docstring says of each parameter, in the Google, Hugging Face, NumPy, Sphinx and PyTorch layouts."""

from __future__ import annotations

import inspect
import re
from collections.abc import Collection, Iterator

_SECTION = re.compile(r"\s*(?:[-*] )?(\w+(?: \w+)?)(:|$)")
_ABOUT_RESULTS = frozenset({"return", "returns", "yields", "output", "outputs", "example", "examples", "raises"})
_ABOUT_INPUTS = frozenset({"args", "arguments", "parameters", "params", "keyword args", "inputs", "shape", "shapes"})
_ENTRY = re.compile(
    r"\s*(?:[-*] +|[:@](?:param|type|arg) +(?:[\w.]+ +(?=\w))?|(?:Args|Inputs?): +(?=\w+ ?[:(]))?"
    r"[`*]*(\w+(?:, ?\w+)*)[`*]*(?=\s*[:(\[]| +(?:--? |of shape))"
)

_DEFINES = re.compile(r"\s*(?:[(\[].*[)\]]\s*)?(?::\s|:$|--? )")

_LISTED = re.compile(r"\s*(?:[-*] |[:@])")


def entries(docstring: str, parameters: Collection[str], main: str | None) -> Iterator[tuple[str, str]]:
    """Parameters with the text that follows their names. "Input:" means `main`, the function's only input."""
    lines = inspect.cleandoc(docstring).split("\n")
    results_at, has_begun = None, False
    elsewhere: list[tuple[str, str]] = []
    for index, line in enumerate(lines):
        if not line:
            continue
        indent = len(line) - len(line.lstrip())
        section = _SECTION.match(line)
        title = section[1].lower() if section and section[1] not in parameters else ""
        has_begun |= title in _ABOUT_INPUTS or ":param" in line
        if title in _ABOUT_RESULTS:
            results_at = indent
        elif title in _ABOUT_INPUTS and results_at is not None and indent <= results_at:
            results_at = None
        if (results_at is not None and ":param" not in line) or not (entry := _ENTRY.match(line)):
            continue
        if _continues_prose(lines, index, indent) and not _DEFINES.match(line, entry.end()):
            continue
        names = [name.strip() for name in entry[1].split(",")]
        if names[0] not in parameters:
            names = [main if main and names == ["Input"] else names[0].lower() if len(names[0]) > 1 else ""]
        if all(name in parameters for name in names):
            text = " ".join([line[entry.end() :], *_continuation(lines, index, indent)])
            found = [(name, text) for name in names]
            yield from found if has_begun else ()
            elsewhere += () if has_begun else found
    yield from elsewhere  # What stands before the list of parameters may be a formula, and counts last.


def _continuation(lines: list[str], index: int, indent: int) -> Iterator[str]:
    for line in lines[index + 1 : index + 30]:
        text = line.lstrip()
        if text and len(line) - len(text) <= indent:
            return
        yield text


def _continues_prose(lines: list[str], index: int, indent: int) -> bool:
    """Whether a line is in the middle of a paragraph, where a parameter's name at its start is chance."""
    before = lines[index - 1] if index else ""
    is_level = bool(before.strip()) and len(before) - len(before.lstrip()) == indent
    return is_level and not _ENTRY.match(before) and before.rstrip()[-1] not in ":-" and not _LISTED.match(lines[index])
