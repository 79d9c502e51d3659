"""Turns a notebook cell into plain Python, keeping every line and column of the Python in it.

What IPython cuts from the start of a line becomes blanks that end with a form feed, after which Python counts the
indentation from zero again.
"""

from __future__ import annotations

import re
from contextlib import suppress

from shape_engine.syntax.host import parse_host
from shape_engine.syntax.limits import LimitExceeded
from shapelens.scan import skip_blank, statement_at
from shapelens.text import NEWLINE

_CELL_MAGIC = re.compile(r"(?:\s*#[^\n]*\n)*\s*%%(\w*)[^\n]*")
_RUNS_IN_THE_NOTEBOOK = {"time", "capture", "prun", "debug"}
_PROMPTS = (
    (re.compile(r">>>(?: |$)"), re.compile(r"(?:>>>|\.\.\.)(?: |$)")),
    (re.compile(r"In \[\d+\]:(?: |$)"), re.compile(r"(?:In \[\d+\]| *\.{3,}):(?: |$)")),
)
"""The prompt that shows a pasted session, and those of all its lines."""
_REST = r"(?:[^\n\\]|\\\n?)*+"
_COMMAND = re.compile(rf"[%!?/,;]{_REST}|[\w.*\[\]-]+\?\??[ \t]*$", re.MULTILINE)
_AUTOMAGIC = re.compile(
    r"(?:aimport|alias|autocall|automagic|autoreload|bookmark|cat|cd|clear|colors|conda|config|copy|cp|debug|dirs|echo"
    r"|edit|env|gui|hist|history|less|ll|load|load_ext|lprun|ls|lsmagic|mamba|man|matplotlib|memit|micromamba|mkdir|more"
    r"|mv|pdb|pdoc|pinfo|pip|popd|precision|prun|psearch|psource|pushd|pwd|pycat|pylab|reload_ext|reset|rm|rmdir|run|save"
    r"|sc|set_env|store|sx|system|tensorboard|time|timeit|unload_ext|uv|who|whos|xdel|xmode)"
    rf"[ \t]++(?![=,]){_REST}"
)
"""The magics and aliases that work without their `%`."""
_CAPTURE = re.compile(rf"([\w.,*()\[\]'\" ]++=[ \t]*)[%!]{_REST}")
_TIMED = re.compile(r"([\w., ]++=[ \t]*)?%time[ \t]++(?:--[\w-]+[ \t]++)*+(?=[^\n%!#])")


def to_python(cell: str) -> str:
    lines = [("", line) for line in NEWLINE.split(cell)]
    text = _joined(lines := _without_prompts(_dedented(lines)))
    if magic := _CELL_MAGIC.match(text):
        if magic[1] not in _RUNS_IN_THE_NOTEBOOK:
            return "\n" * text.count("\n")
        body = magic[0].count("\n") + 1
        text = _joined([*lines[:body], *_without_prompts(_dedented(lines[body:]))])
    pieces, offset = [], 0
    while (start := skip_blank(text, offset)) < len(text):
        gap = text[offset:start]
        if timed := _TIMED.match(text, start):
            offset = statement_at(text, timed.end()).end
            indent = re.split("[\n\f]", gap)[-1]
            if timed[1]:
                pieces.append(gap + timed[1].ljust(len(timed[0])))
            else:
                pieces.append(gap.removesuffix(indent) + _blanked(timed[0]) + indent)
            pieces.append(text[timed.end() : offset])
        elif command := _COMMAND.match(text, start) or _CAPTURE.match(text, start) or _automagic(text, start):
            offset = command.end()
            stand_in = f"{command[1]}get_ipython()" if command.lastindex else "pass"
            pieces.append(gap + stand_in + "\n" * command[0].count("\n"))
        else:
            offset = statement_at(text, start).end
            pieces.append(gap + text[start:offset])
    return "".join(pieces) + text[offset:]


def _blanked(cut: str) -> str:
    return " " * (len(cut) - 1) + "\f" if cut else ""


def _joined(lines: list[tuple[str, str]]) -> str:
    """Each line is what was cut from its start, and the rest."""
    return "\n".join(_blanked(cut) + rest for cut, rest in lines)


def _dedented(lines: list[tuple[str, str]]) -> list[tuple[str, str]]:
    first = next((rest for _, rest in lines if rest.strip() and not rest.lstrip().startswith("#")), "")
    indent = first[: len(first) - len(first.lstrip(" \t"))]
    return [(cut + indent, rest[len(indent) :]) if rest.startswith(indent) else (cut, rest) for cut, rest in lines]


def _without_prompts(lines: list[tuple[str, str]]) -> list[tuple[str, str]]:
    start = [rest for _, rest in lines if rest.strip()][:2]
    for first, any_prompt in _PROMPTS:
        if any(map(first.match, start)):
            prompts = (found[0] if (found := any_prompt.match(rest)) else "" for _, rest in lines)
            return [(cut + prompt, rest[len(prompt) :]) for (cut, rest), prompt in zip(lines, prompts, strict=True)]
    return lines


def _automagic(text: str, start: int) -> re.Match[str] | None:
    """A magic's name also makes a good variable, so what is Python stays Python."""
    command = _AUTOMAGIC.match(text, start)
    with suppress(SyntaxError, LimitExceeded):
        if command:
            parse_host(text[start : statement_at(text, start).end])
            return None
    return command
