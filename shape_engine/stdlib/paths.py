"""`os.path`, as far as it makes one path from others."""

from __future__ import annotations

import os
from collections.abc import Callable

from shape_engine.machine import budgets
from shape_engine.machine.state import Frame
from shape_engine.objects import natives, paths
from shape_engine.values import Value

natives.CONSTANTS.update({f"os.{name}": getattr(os, name) for name in ("name", "sep", "pathsep", "linesep", "pardir")})
natives.CONSTANTS["os.path.sep"] = os.sep


def _on_text(function: Callable[..., Value], is_text: bool) -> Callable[..., Value]:
    def compute(frame: Frame, /, *parts: Value) -> Value:
        texts = [text for part in parts if (text := paths.text_of(frame, part)) is not None]
        if len(texts) == len(parts) and sum(map(len, texts)) <= budgets.STRING_LENGTH:
            try:
                return function(*texts)
            except (TypeError, ValueError):
                pass
        return frame.unknown("this path is not known", "str" if is_text else None)

    return compute


def _absolute(path: str) -> str:
    if not os.path.isabs(path):
        raise ValueError("the working folder is not known")
    return os.path.normpath(path)


for _name in ("join", "basename", "dirname", "normpath", "split", "splitext", "isabs"):
    natives.FUNCTIONS[f"os.path.{_name}"] = _on_text(getattr(os.path, _name), not _name.startswith(("split", "is")))
natives.FUNCTIONS["os.path.abspath"] = _on_text(_absolute, True)
natives.FUNCTIONS["os.path.realpath"] = _on_text(lambda path: os.path.realpath(_absolute(path)), True)
natives.FUNCTIONS["os.path.expanduser"] = _on_text(os.path.expanduser, True)
natives.FUNCTIONS["os.fspath"] = _on_text(os.fspath, True)
