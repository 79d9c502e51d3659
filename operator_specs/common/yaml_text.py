"""YAML as plain data whose numbers know their lines. No tag runs code, and no text can make much work."""

import re
from collections.abc import Hashable
from typing import Any

from shape_engine.rules import located

MAX_EVENTS = 20_000
MAX_DEPTH = 32
MAX_VALUES = 50_000
"""With each alias written out. The entries after these are not known."""
_LONGEST_NUMBER = 100
_TAG = "tag:yaml.org,2002:"
_EXPONENT = re.compile(r"[-+]?\d[\d_]*(\.[\d_]*)?[eE][-+]?\d+")
_UNKNOWN = object()


def parse_yaml(text: str, path: str | None, has_exponents: bool = False) -> object:
    """Raises `ValueError`. With `has_exponents`, `1e-3` is a number, as it is in YAML 1.2."""
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        depth = 0
        for count, event in enumerate(yaml.parse(text, loader)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if count > MAX_EVENTS or depth > MAX_DEPTH:
                raise ValueError("it holds too much" if count > MAX_EVENTS else "it is nested too deeply")
        root = yaml.compose(text, loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"it is malformed{f' on line {mark.line + 1}' if mark else ''}") from None
    return None if root is None else _Reading(yaml.constructor.SafeConstructor(), path, has_exponents).value(root, 0)


class _Reading:
    def __init__(self, constructor: Any, path: str | None, has_exponents: bool) -> None:
        self._constructor = constructor
        self._path = path
        self._has_exponents = has_exponents
        self._sizes: dict[int, int] = {}
        self._room = MAX_VALUES

    def value(self, node: Any, depth: int) -> object:
        kind = node.tag.removeprefix(_TAG)
        if node.id == "scalar":
            return self._scalar(node, kind)
        if depth > MAX_DEPTH or len(node.value) > self._room or (depth and self._size(node, 0) > MAX_EVENTS // 4):
            return _UNKNOWN
        self._room -= len(node.value)
        if node.id == "sequence":
            items = [self.value(item, depth + 1) for item in node.value]
            return items if kind == "seq" else tuple(items) if kind == "python/tuple" else _UNKNOWN
        return self._mapping(node, depth) if kind == "map" else _UNKNOWN

    def _size(self, node: Any, depth: int) -> int:
        """How many values a node stands for. One that holds itself stands for too many."""
        if node.id == "scalar":
            return 1
        if id(node) not in self._sizes:
            self._sizes[id(node)] = MAX_VALUES
            parts = node.value if node.id == "sequence" else [part for pair in node.value for part in pair]
            if depth <= MAX_DEPTH:
                self._sizes[id(node)] = min(1 + sum(self._size(part, depth + 1) for part in parts), MAX_VALUES)
        return self._sizes[id(node)]

    def _mapping(self, node: Any, depth: int) -> object:
        merged: dict[object, object] = {}
        own: dict[object, object] = {}
        for key_node, value_node in node.value:
            value = self.value(value_node, depth + 1)
            if key_node.tag == f"{_TAG}merge":
                for other in reversed(value) if isinstance(value, list) else (value,):
                    if not isinstance(other, dict):
                        return _UNKNOWN
                    merged |= other
            elif key_node.id == "scalar" and (key := self.value(key_node, depth + 1)) is not _UNKNOWN:
                own[key] = value
            else:
                return _UNKNOWN
        return merged | own

    def _scalar(self, node: Any, kind: str) -> Hashable:
        text: str = node.value
        is_short = len(text) <= _LONGEST_NUMBER
        if kind == "str" and not (self._has_exponents and is_short and not node.style and _EXPONENT.fullmatch(text)):
            return text
        kind = "float" if kind == "str" else kind
        if kind not in ("int", "float", "bool", "null") or not is_short:
            return _UNKNOWN
        try:
            value: Hashable = getattr(self._constructor, f"construct_yaml_{kind}")(node)
        except (ValueError, LookupError):
            return _UNKNOWN
        if type(value) is int and self._path is not None:
            return located(value, self._path, node.start_mark.line + 1, node.start_mark.column, len(text))
        return value
