"""The one door to libcst, which reads syntax newer than the host's."""

from __future__ import annotations

import ast


def parse_newer(text: str, first_line: int = 1) -> list[ast.stmt] | None:
    return None
