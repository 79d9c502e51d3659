"""How much source is read. Past a limit the statement is skipped, or for a whole file the rest of it."""

from typing import NamedTuple

MAX_FILE_LINES = 30_000
MAX_FILE_CHARACTERS = 2_500_000
MAX_FILE_PUNCTUATION = 250_000
"""Operators, brackets and separators: a cheap measure of how many nodes a file has."""
MAX_STATEMENT_CHARACTERS = 500_000
MAX_INTEGER_DIGITS = 1_000
MAX_TREE_DEPTH = 200
"""No path from a module's statement down to a leaf holds more nodes than this, and no brackets nest deeper."""
MAX_SYNTAX_ERRORS = 1_000

# libcst overflows the stack, and takes the process with it, far sooner than Python's own parser.
MAX_LIBCST_OPERATORS = 400
MAX_LIBCST_NESTING = 25
MAX_LIBCST_CHARACTERS = 100_000
"""In one statement, and in all those of a file that only libcst can read."""

FILE_LINES = f"the file has more than {MAX_FILE_LINES:,} lines, the limit; the rest is skipped"
FILE_CHARACTERS = f"the file has more than {MAX_FILE_CHARACTERS:,} characters, the limit; the rest is skipped"
FILE_PUNCTUATION = f"the file has more than {MAX_FILE_PUNCTUATION:,} punctuation marks, the limit; the rest is skipped"
FILE_NEWER_SYNTAX = (
    f"the file has more than {MAX_LIBCST_CHARACTERS:,} characters in syntax newer than the Python that runs "
    "shapelens, the limit; the rest is skipped"
)
SYNTAX_ERRORS = f"the file has more than {MAX_SYNTAX_ERRORS:,} syntax errors, the limit; the rest is skipped"
STATEMENT_CHARACTERS = (
    f"this statement is skipped: its length is over the limit of {MAX_STATEMENT_CHARACTERS:,} characters"
)
INTEGER_DIGITS = f"this statement is skipped: an integer in it is over the limit of {MAX_INTEGER_DIGITS:,} digits"
TREE_DEPTH = (
    f"this statement is skipped: its brackets or its syntax tree nest deeper than the limit of {MAX_TREE_DEPTH}"
)
NEWER_SYNTAX = (
    "this statement is skipped: syntax newer than the Python that runs shapelens is read up to a limit of "
    f"{MAX_LIBCST_CHARACTERS:,} characters, {MAX_LIBCST_OPERATORS} operators and {MAX_LIBCST_NESTING} nested brackets"
)


class Effort(NamedTuple):
    """What is slow to read: syntax errors, and the characters that libcst parsed."""

    errors: int = 0
    newer: int = 0

    def plus(self, other: "Effort") -> "Effort":
        return Effort(self.errors + other.errors, self.newer + other.newer)

    @property
    def excess(self) -> str | None:
        if self.errors > MAX_SYNTAX_ERRORS:
            return SYNTAX_ERRORS
        return FILE_NEWER_SYNTAX if self.newer > MAX_LIBCST_CHARACTERS else None


class LimitExceeded(Exception):
    """Carries one of the messages above."""
