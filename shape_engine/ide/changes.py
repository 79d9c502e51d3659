"""What differs between two texts of a file: which functions, and the meaning of which names."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from shape_engine.infer.units import SCRIPT, FunctionDef, Outline, Unit
from shape_engine.sources.module import BlockIndex, Definition, Module
from shape_engine.sources.queries import last_line
from shape_engine.sources.steps import Import

WORD = re.compile(r"\w+")


class Change(NamedTuple):
    edited: list[str]
    """The units that differ only in their bodies."""
    units: set[str]
    """The others that differ, are new or gone, or mention one of the names."""
    names: set[str]
    """The globals and the methods that may have another meaning."""


@dataclass(frozen=True, slots=True)
class _Part:
    """A statement of the top level or of a class, without the bodies of functions."""

    owner: str | None
    text: str
    node: ast.stmt = field(compare=False)


def between(old: Outline, new: Outline) -> Change | None:
    """None if anything may have changed."""
    if old.module.rebound_globals != new.module.rebound_globals:
        return None
    shared = [key for key in new.units if key in old.units]
    edited = [key for key in shared if new.body_of(new.units[key]) != old.body_of(old.units[key])]
    units = old.units.keys() ^ new.units.keys()
    units |= {key for key in edited if _header(old.module, old.units[key]) != _header(new.module, new.units[key])}
    variables = _variables(old.module) | _variables(new.module)
    # Which statements of the top level can change a global depends on what the functions that they call mention.
    holders = {name for name in variables if _may_be_filled(new.module, name)}
    names = {name for key in edited for name in _among(holders, old, key) ^ _among(holders, new, key)}
    if not names and not units and len(edited) == 1 and _around(old, edited[0]) == _around(new, edited[0]):
        return Change(edited, units, names)
    before, after = _without_bodies(old), _without_bodies(new)
    if [*filter(str.strip, before)] != [*filter(str.strip, after)]:
        units.add(SCRIPT)
        differing = _differing(
            [*_parts(before, old.module.source.tree.body)], [*_parts(after, new.module.source.tree.body)]
        )
        if any(BlockIndex([part.node]).star_imports for part in differing):
            return None
        classes = {part.node.name for part in differing if isinstance(part.node, ast.ClassDef)}
        names |= classes.union(*[_meanings(part, variables) for part in differing if part.owner not in classes])
    if names:
        names = _with_dependents(names, [*_parts(after, new.module.source.tree.body)], variables)
        units |= {SCRIPT} | {key for key in new.units if _among(names, new, key)}
    return Change([key for key in edited if key not in units], units, names)


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def _body_start(module: Module, node: Definition) -> int:
    """The index of the first line that holds nothing of the header."""
    if not node.body:
        return last_line(node)
    first = node.body[0]
    is_inline = bool(module.source.lines[first.lineno - 1][: first.col_offset].strip())
    return max(first.lineno if is_inline else _first_line(first) - 1, node.lineno)


def _header(module: Module, unit: Unit) -> list[str]:
    """With the comments under it, which may state shapes."""
    return module.source.lines[unit.node.lineno - 1 : _body_start(module, unit.node)] if unit.node else []


def _around(outline: Outline, key: str) -> tuple[list[str], list[str]]:
    lines, node = outline.module.source.lines, outline.units[key].node
    return (lines[: node.lineno], lines[last_line(node) :]) if node else (lines, [])


def _among(names: set[str], outline: Outline, key: str) -> set[str]:
    """Those of the names that a unit mentions."""
    node = outline.units[key].node
    text = "\n".join(outline.module.source.lines[_first_line(node) - 1 : last_line(node)]) if node else ""
    return names.intersection(WORD.findall(text)) if any(name in text for name in names) else set()


def _without_bodies(outline: Outline) -> list[str]:
    """The lines, with blank ones for those bodies."""
    lines = outline.module.source.lines.copy()
    for unit in outline.units.values():
        if unit.node is not None:
            start, end = _body_start(outline.module, unit.node), last_line(unit.node)
            lines[start:end] = [""] * (end - start)
    return lines


def _parts(lines: list[str], body: list[ast.stmt], owner: str | None = None) -> Iterator[_Part]:
    for node in body:
        first, last, name = _first_line(node), last_line(node), ""
        if isinstance(node, ast.ClassDef) and node.body:
            last = max(_first_line(node.body[0]) - 1, node.lineno)
        elif isinstance(node, FunctionDef) and owner and not node.decorator_list:
            last, name = 0, node.name  # Its parameters matter only to those that call it.
        yield _Part(owner, name or "\n".join(filter(str.strip, lines[first - 1 : last])), node)
        if isinstance(node, ast.ClassDef):
            yield from _parts(lines, node.body, owner or node.name)


def _differing(old: list[_Part], new: list[_Part]) -> list[_Part]:
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [part for step, a, b, c, d in steps if step != "equal" for part in old[a:b] + new[c:d]]


def _variables(module: Module) -> set[str]:
    bindings = module.index.bindings.items()
    found = {name for name, bound in bindings if not isinstance(bound[-1].statement, Definition | Import)}
    return found | module.index.mutations.keys()


def _may_be_filled(module: Module, name: str) -> bool:
    values = (getattr(binding.statement, "value", None) for binding in module.index.bindings.get(name, ()))
    return any(
        isinstance(value, ast.List | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.Call) for value in values
    )


def _meanings(part: _Part, variables: set[str]) -> set[str]:
    """The names whose meaning may depend on a part."""
    node = part.node
    if part.owner is not None:
        is_method = isinstance(node, FunctionDef) and not node.name.startswith("__")
        return {node.name} if isinstance(node, FunctionDef) and is_method else {part.owner}
    if isinstance(node, Definition):
        return {node.name} | variables if node.decorator_list else {node.name}
    index = BlockIndex([node])
    is_plain = isinstance(node, Import) or (isinstance(node, ast.Assign | ast.AnnAssign) and "(" not in part.text)
    return {*index.bindings, *index.mutations, *(() if is_plain else variables)}


def _with_dependents(names: Collection[str], parts: list[_Part], variables: set[str]) -> set[str]:
    found = set(names)
    bare = (part for part in parts if isinstance(part.node, FunctionDef) and not part.node.decorator_list)
    pending = {part: set(WORD.findall(part.text)) for part in set(parts).difference(bare)}
    while reached := [part for part, words in pending.items() if not found.isdisjoint(words)]:
        for part in reached:
            del pending[part]
            found |= _meanings(part, variables)
    return found
