"""`[tool.shapelens]` in `pyproject.toml`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal

from shape_engine.codes import SEVERITIES
from shape_engine.results import Program, Severity
from shapelens.summary.request import BadRequest, read_scenario, split_target
from shapelens.text import NEWLINE, decode_data

FILE_NAME = "pyproject.toml"
KEYS = ("severity", "include", "exclude", "search-paths", "stub-paths", "python", "scenarios")
_SCENARIO_KEYS = ("run", "input", "arg", "argv", "dtype")
Level = Severity | Literal["off"]
LEVELS: tuple[Level, ...] = ("error", "warning", "information", "off")
_MENTION = re.compile(r"shape[-_ ]?lens", re.IGNORECASE)
_WINDOWS_SEPARATOR = re.compile(r"\\++(?![#! \[\]])")
"""A backslash, unless it makes the next character literal."""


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
    scenarios: tuple[Program, ...] = ()
    problems: tuple[str, ...] = ()

    def covers(self, path: Path) -> bool:
        """Whether `include` and `exclude` let problems in this file be reported."""
        if self.file is None or not path.is_relative_to(self.file.parent):
            return True
        relative = path.relative_to(self.file.parent).as_posix()
        if self.include and not matcher(self.include)(relative):
            return False
        return not (self.exclude and matcher(self.exclude)(relative))


@lru_cache(maxsize=64)
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    anchored = (pattern[1:] if pattern.startswith("./") else "*" if pattern == "." else pattern for pattern in patterns)
    return GitIgnoreSpec.from_lines(anchored).match_file


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about a word that is not known."""
    from difflib import get_close_matches

    word, known = word.lower(), list(known)
    close = get_close_matches(word, known, n=1) or [each for each in known if len(word) > 3 and word in each]
    return f"; did you mean `{close[0]}`?" if close else ""


def cause_of(error: OSError) -> str:
    cause = error.strerror or str(error)
    return cause[:1].lower() + cause[1:]


def parse_toml(text: str) -> dict[str, object]:
    """Raises ValueError."""
    import tomllib

    try:
        return tomllib.loads(text := NEWLINE.sub("\n", text))
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{error}{_lookalike_at(text, str(error))}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _lookalike_at(text: str, error: str) -> str:
    """Text that is pasted from a page holds spaces and quotes that only look right."""
    import unicodedata

    place = re.search(r"line (\d+), column (\d+)", error)
    found = "".join(text.split("\n")[int(place[1]) - 1 : int(place[1])])[int(place[2]) - 1 :][:1] if place else ""
    return "" if found.isascii() else f", where it has U+{ord(found):04X} {unicodedata.name(found, '')}".rstrip()


def read_config(file: Path) -> Config | None:
    """None when the file says nothing about shapelens."""
    try:
        text = decode_data(file.read_bytes())
        document = parse_toml(text)
    except OSError as error:
        return Config(file, problems=(f"{file}: {cause_of(error)}",))
    except ValueError as error:
        return Config(file, problems=(f"{file}: it is not valid TOML: {error}",)) if _MENTION.search(text) else None
    tables = dict(_tables_meant_for_us(document))
    if not tables:
        return None
    table = tables.pop("tool.shapelens", next(iter(tables.values())))
    problems = [f"{file}: `[{name}]` must be spelled `[tool.shapelens]`" for name in tables]
    if not isinstance(table, dict):
        return Config(file, problems=(*problems, f"{file}: `tool.shapelens` must be a table"))
    return _Reader(file, table, problems).config()


def _tables_meant_for_us(document: dict[str, object]) -> Iterator[tuple[str, object]]:
    for outer, tools in document.items():
        if isinstance(tools, dict) and _is_our_name(outer.lower().removeprefix("tool.")):
            yield f'"{outer}"' if "." in outer else outer, tools
        elif isinstance(tools, dict) and outer.lower() in ("tool", "tools"):
            yield from ((f"{outer}.{name}", table) for name, table in tools.items() if _is_our_name(name))


def _is_our_name(name: str) -> bool:
    """Or a slip away from it."""
    letters = re.sub("[-_ ]", "", name.lower())
    if letters == "shapelens" or not letters.startswith("s"):
        return letters == "shapelens"
    from difflib import SequenceMatcher

    return SequenceMatcher(None, letters, "shapelens").ratio() > 0.88


class _Reader:
    def __init__(self, file: Path, table: dict[str, object], problems: list[str]) -> None:
        self._file = file
        self._table = table
        self._problems = problems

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
            self._scenarios(),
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
        for written in self._strings(key):
            pattern = _WINDOWS_SEPARATOR.sub("/", written)
            if pattern.startswith(root := self._file.parent.as_posix() + "/"):
                pattern = "/" + pattern.removeprefix(root)
            if fault := _fault_in(pattern):
                self._reject(key, f"holds {written!r}, which {fault}")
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

    def _scenarios(self) -> tuple[Program, ...]:
        tables, found = self._table.get("scenarios", {}), []
        if not isinstance(tables, dict):
            self._reject("scenarios", f"must be a table of scenarios, not {tables!r}")
            return ()
        for name, table in tables.items():
            try:
                found.append(_scenario(name, table, self._file.parent))
            except BadRequest as error:
                self._reject(f"scenarios.{name}", f"is not valid: {error}")
        return tuple(found)


def _scenario(name: str, table: object, folder: Path) -> Program:
    if not isinstance(table, dict) or not isinstance(table.get("run"), str):
        raise BadRequest('it must be a table with a key such as run = "train.py" or run = "model.py:Net"')
    if unknown := next((key for key in table if key not in _SCENARIO_KEYS), None):
        raise BadRequest(f"`{unknown}` is not one of the keys {', '.join(_SCENARIO_KEYS)}")
    lists = {
        key: [words] if isinstance(words := table.get(key, []), str) else words for key in ("arg", "input", "argv")
    }
    for key, words in lists.items():
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise BadRequest(f"`{key}` must be a list of strings, not {words!r}")
    file, target = split_target(table["run"])
    if not os.path.isfile(path := absolute(file, folder)):
        raise BadRequest(f"{file!r} is not a file")
    dtype = str(table["dtype"]) if "dtype" in table else None
    return Program(str(path), read_scenario(target, lists["arg"], lists["input"], lists["argv"], dtype), name)


def _fault_in(pattern: str) -> str | None:
    if re.search(r"[\0-\x1f]", pattern):
        return "has a control character: between double quotes a backslash starts an escape, so write `/`"
    if ".." in pattern.split("/") or re.match("[A-Za-z]:/|~/", pattern):
        return "is not a path inside the folder of this file"
    try:
        matcher((pattern,))
    except Exception:  # pathspec raises its own errors and those of `re`
        return "is not a valid pattern"
    return None


def absolute(name: str, base: Path) -> Path:
    """A path as a user wrote it. Symbolic links are kept, because the way to an interpreter tells its environment."""
    spellings = dict.fromkeys((name, name.replace("\\", "/")))
    paths = [Path(os.path.normpath(base / os.path.expanduser(each.replace("\0", "\ufffd")))) for each in spellings]
    return next(filter(os.path.exists, paths), paths[0])
