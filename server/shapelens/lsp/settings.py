"""The editor's settings."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, get_args

from shape_engine.results import Hint, Sizes
from shapelens.config import suggestion

SECTION = "shapelens"
_HINT_FIELDS = {name: name for name in ("enabled", "parameters", "returns", "unchanged", "dtype", "sizes")} | {
    "maxLength": "max_length"
}


@dataclass(frozen=True, slots=True)
class HintSettings:
    enabled: bool = True
    parameters: bool = True
    returns: bool = True
    unchanged: bool = True
    dtype: bool = False
    max_length: int = 60
    sizes: Sizes = "auto"

    def shows(self, hint: Hint) -> bool:
        of_kind = {"parameter": self.parameters, "return": self.returns}.get(hint.kind, True)
        return self.enabled and of_kind and (self.unchanged or not hint.unchanged)


@dataclass(frozen=True, slots=True)
class Settings:
    hints: HintSettings = field(default_factory=HintSettings)
    python: str = ""
    problems: tuple[str, ...] = ()


def parse_settings(given: object, python: str = "") -> Settings:
    """A bad value gives a problem and its default. `python` applies if `given` lacks that key.

    Keys beside `hints` and `python` are the client's own.
    """
    problems: list[str] = []

    def reject(name: str, wanted: str, value: object) -> None:
        problems.append(f"the setting `{name}` must be {wanted}, not {json.dumps(value)}; using the default")

    def table(name: str, value: object) -> dict[str, Any]:
        if isinstance(value, dict):
            return {key: item for key, item in value.items() if item is not None}
        if value not in (None, []):  # Lua sends an empty table as a list.
            reject(name, "an object", value)
        return {}

    section = table(SECTION, given)
    hints: dict[str, Any] = {}
    for key, value in table(f"{SECTION}.hints", section.get("hints")).items():
        name = f"{SECTION}.hints.{key}"
        if key not in _HINT_FIELDS:
            problems.append(f"there is no setting `{name}`{suggestion(key, _HINT_FIELDS)}")
        elif key == "maxLength" and not (type(value) is int and value >= 0):
            reject(name, "a whole number of 0 or more", value)
        elif key == "sizes" and value not in get_args(Sizes):
            reject(name, "auto, names or numbers", value)
        elif key not in ("maxLength", "sizes") and not isinstance(value, bool):
            reject(name, "true or false", value)
        else:
            hints[_HINT_FIELDS[key]] = value
    if isinstance(chosen := section.get("python", python), str):
        python = chosen
    else:
        reject(f"{SECTION}.python", "a path", chosen)
    return Settings(HintSettings(**hints), python, tuple(problems))
