"""`[tool.shapelens]` in `pyproject.toml`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal

from shape_engine.codes import SEVERITIES
from shape_engine.results import Severity
from shapelens.source import cause_of
from shapelens.text import NEWLINE, decode_data

FILE_NAME = "pyproject.toml"
KEYS = ("severity", "include", "exclude", "search-paths", "stub-paths", "python")
Level = Severity | Literal["off"]
LEVELS: tuple[Level, ...] = ("error", "warning", "information", "off")


@dataclass(frozen=True)
class Config:
    """A bad value leaves its key at the default and adds to `problems`."""

    file: Path | None = None
    severity: Mapping[str, Level] = field(default_factory=dict)
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    search_paths: tuple[Path, ...] = ()
    stub_paths: tuple[Path, ...] = ()
    python: str = ""
    problems: tuple[str, ...] = ()

    def covers(self, path: Path) -> bool:
        """Whether `include` and `exclude` let problems in this file be reported."""
        if self.file is None or not path.is_relative_to(self.file.parent):
            return True
        relative = path.relative_to(self.file.parent).as_posix()
        if self.include and not _matcher(self.include)(relative):
            return False
        return not (self.exclude and _matcher(self.exclude)(relative))


@lru_cache(maxsize=64)
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    anchored = (pattern[1:] if pattern.startswith("./") else "*" if pattern == "." else pattern for pattern in patterns)
    return GitIgnoreSpec.from_lines(anchored).match_file


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about a word that is not known."""
    from difflib import get_close_matches

    close = get_close_matches(word, list(known), n=1)
    return f"; did you mean `{close[0]}`?" if close else ""


def read_config(file: Path) -> Config | None:
    """None when the file says nothing about shapelens."""
    try:
        text = decode_data(file.read_bytes())
    except OSError as error:
        return Config(file, problems=(f"{file}: {cause_of(error)}",))
    if "shapelens" not in text:
        return None
    import tomllib

    try:
        document = tomllib.loads(NEWLINE.sub("\n", text))
    except (ValueError, RecursionError) as error:
        return Config(file, problems=(f"{file}: it is not valid TOML: {error}",))
    match document:
        case {"tool": {"shapelens": dict(table)}}:
            return _Reader(file, table).config()
        case {"tool": {"shapelens": _}}:
            return Config(file, problems=(f"{file}: `tool.shapelens` must be a table",))
    return None


class _Reader:
    def __init__(self, file: Path, table: dict[str, object]) -> None:
        self._file = file
        self._table = table
        self._problems: list[str] = []

    def config(self) -> Config:
        for key in self._table:
            if key not in KEYS:
                self._reject(key, "is not a known key" + (suggestion(key, KEYS) or f"; the keys are {', '.join(KEYS)}"))
        return Config(
            self._file,
            self._severity(),
            self._patterns("include"),
            self._patterns("exclude"),
            self._paths("search-paths"),
            self._paths("stub-paths"),
            self._python(),
            tuple(self._problems),
        )

    def _reject(self, key: str, why: str) -> None:
        self._problems.append(f"{self._file}: `tool.shapelens.{key}` {why}")

    def _severity(self) -> dict[str, Level]:
        table = self._table.get("severity", {})
        if not isinstance(table, dict):
            self._reject("severity", f"must be a table of codes, not {table!r}")
            return {}
        levels = {}
        for code, level in table.items():
            if code not in SEVERITIES:
                self._reject(f"severity.{code}", "is not a known code" + suggestion(code, SEVERITIES))
            elif level not in LEVELS:
                self._reject(f"severity.{code}", f"must be one of {', '.join(LEVELS)}, not {level!r}")
            else:
                levels[code] = level
        return levels

    def _strings(self, key: str) -> list[str]:
        value = self._table.get(key, [])
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return value
        self._reject(key, f"must be a list of strings, not {value!r}")
        return []

    def _patterns(self, key: str) -> tuple[str, ...]:
        patterns = []
        for pattern in self._strings(key):
            try:
                _matcher((pattern,))
            except Exception:  # pathspec raises its own errors and those of `re`
                self._reject(key, f"holds {pattern!r}, which is not a valid pattern")
            else:
                patterns.append(pattern)
        return tuple(patterns)

    def _paths(self, key: str) -> tuple[Path, ...]:
        paths = []
        for name in self._strings(key):
            path = absolute(name, self._file.parent)
            if os.path.isdir(path):
                paths.append(path)
            else:
                self._reject(key, f"holds {name!r}, which is not a folder")
        return tuple(paths)

    def _python(self) -> str:
        value = self._table.get("python", "")
        if isinstance(value, str):
            return value
        self._reject("python", f"must be a string, not {value!r}")
        return ""


def absolute(name: str, base: Path) -> Path:
    """A path as a user wrote it. Symbolic links are kept, because the way to an interpreter tells its environment."""
    return Path(os.path.normpath(base / os.path.expanduser(name.replace("\0", "\ufffd"))))
