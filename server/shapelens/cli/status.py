"""Exit codes, and messages about the run itself."""

from __future__ import annotations

import logging
import os
import re
import sys
import warnings

CLEAN, FINDINGS, FAILED = 0, 1, 2
BROKEN_PIPE = 141

_UNPRINTABLE = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line of a user's text, with as many characters, none of which can control a terminal."""
    return _UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def shell_word(path: str) -> str:
    """A path as one argument of a command that the user may paste."""
    path = os.path.join(".", path) if path.startswith("-") else path
    if os.name == "nt" and not re.search("[$`%!]", path):  # cmd.exe knows only double quotes.
        return path if re.fullmatch(r"[\w.\\/:-]+", path) else f'"{path}"'
    import shlex

    return shlex.quote(path)


def complain(message: str, level: str = "error") -> None:
    print(f"shapelens: {level}: {printable(message)}", file=sys.stderr)


def silence_the_engine() -> None:
    """Its internal errors are reported without their tracebacks, and Python's warnings would be about users' code."""
    logging.getLogger().addHandler(logging.NullHandler())
    warnings.simplefilter("ignore", SyntaxWarning)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
