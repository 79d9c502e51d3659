"""The one door to Python's own parser, which makes it quiet, thread-safe and unable to overflow the stack."""

from __future__ import annotations

import ast
import re
import threading
import warnings

from shape_engine.syntax import limits
from shape_engine.syntax.lexing import tokens
from shape_engine.syntax.nodes import shifted

_FILENAME = "<shapelens source>"
_LOCK = threading.Lock()  # CPython 3.11 shares one recursion counter between the threads that build trees.

# The parser bounds its own recursion, but reads `a + b + ...` and `a.b().c()...` in a loop, into a tree of any depth.
_LINKS = "+-*/%@&|^<>.(["
_NOT_LINKS = bytes(set(range(256)) - set(_LINKS.encode()))
_HARMLESS_LINKS = 20_000
_LONGEST_CHAIN = 5_000
_FIELD = re.compile(r"\{[^{}]*")


def parse_host(text: str, first_line: int = 1) -> list[ast.stmt]:
    """The statements of `text`, numbered from `first_line`. Raises SyntaxError or LimitExceeded."""
    if len(text) > limits.MAX_STATEMENT_CHARACTERS:
        raise limits.LimitExceeded(limits.STATEMENT_CHARACTERS)
    if len(text) > _HARMLESS_LINKS and _links(text) > _HARMLESS_LINKS and _has_long_chain(text):
        raise limits.LimitExceeded(limits.TREE_DEPTH)
    # Blank lines are the cheapest way to number the nodes, unless there are many more of them than nodes.
    padding = first_line - 1 if 0 < first_line < 4 * len(text) else 0
    try:
        with _LOCK:
            _silence_warnings()
            body = ast.parse("\n" * padding + text, _FILENAME).body
    except SyntaxError as error:
        error.lineno = (error.lineno or padding + 1) - padding + first_line - 1
        raise
    except ValueError:
        raise SyntaxError("source text cannot hold NULs or lone surrogates", (None, first_line, 1, None)) from None
    except (RecursionError, MemoryError):
        raise limits.LimitExceeded(limits.TREE_DEPTH) from None
    return body if padding == first_line - 1 else shifted(body, first_line - 1)


def _silence_warnings() -> None:
    """Keep a filter for our file name in front. `catch_warnings` would swap the filters of every thread."""
    module = warnings.filters[0][3] if warnings.filters else None
    if getattr(module, "pattern", None) != _FILENAME:
        warnings.filterwarnings("ignore", module=_FILENAME)


def _links(text: str) -> int:
    return len(text.encode("utf-8", "surrogatepass").translate(None, _NOT_LINKS))


def _has_long_chain(text: str) -> bool:
    """Whether too many operators, dots and calls follow one another with no comma or end of statement between."""
    outer: list[int] = []
    chain = position = 0
    for kind, start, end in tokens(text):
        if start > position:
            chain += _links(text[position:start])
        position = end
        if kind in "([{":
            chain += 1
            outer.append(chain)
        elif kind in ")]}":
            chain = outer.pop() if outer else 0
        elif kind == "," or (kind == "\n" and not outer):
            chain = outer[-1] if outer else 0
        elif kind == '"' and end - start > _LONGEST_CHAIN and "f" in text[max(start - 2, 0) : start].lower():
            chain += max(map(_links, _FIELD.findall(text, start, end)), default=0)
        if chain > _LONGEST_CHAIN:
            return True
    return chain + _links(text[position:]) > _LONGEST_CHAIN
