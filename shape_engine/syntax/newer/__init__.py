"""The one door to libcst, which reads what is typed, and syntax newer than the host's. Import it late: it is slow."""

from __future__ import annotations

import ast
import re

import libcst

from shape_engine.syntax import limits
from shape_engine.syntax.newer.statements import StatementLowering

# Counted in strings too, since an f-string holds code. Quotes count because libcst nests adjacent strings.
_OPERATOR = re.compile(r"""[-+*/%@&|^~<>.(\[{"']|\b(?:not|and|or|if|elif|for|lambda|await|yield)\b""")
_BRACKET = re.compile(r"[][(){}]")


def parse_newer(text: str, first_line: int = 1) -> list[ast.stmt] | None:
    """The statements of `text`, or None if no version of Python accepts it. Raises LimitExceeded."""
    if not _is_small(text):
        raise limits.LimitExceeded(limits.NEWER_SYNTAX)
    try:
        return lower(text, first_line)
    except RecursionError:
        raise limits.LimitExceeded(limits.NEWER_SYNTAX) from None
    except BaseException as error:
        # libcst rejects text with errors of many kinds, and with a Rust panic, which is not an Exception.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            return None
        raise


def lower(text: str, first_line: int = 1) -> list[ast.stmt]:
    """Parse with libcst and give what `ast.parse` would. The caller answers for the size of `text`."""
    module = libcst.parse_module(text + "\n")
    return StatementLowering(module, text, first_line).statements(module.body)


def _is_small(text: str) -> bool:
    if len(text) > limits.MAX_LIBCST_CHARACTERS or len(_OPERATOR.findall(text)) > limits.MAX_LIBCST_OPERATORS:
        return False
    depth = 0
    for bracket in _BRACKET.findall(text):
        depth = depth + 1 if bracket in "([{" else max(depth - 1, 0)
        if depth > limits.MAX_LIBCST_NESTING:
            return False
    return True
