"""What importing a module brings with it, read from its text without parsing it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module

_STATEMENT = re.compile(r"\n(?=[^\s#)\]}])")
_IMPORT = re.compile(r"^[ \t]*(?:from +(\.*)([\w.]*) +)?import *(\([^)]*|(?:.*\\\n)*[^#\n;]*)", re.MULTILINE)
_IMPORTED_NAME = re.compile(r"([\w.]+|\*)(?: +as +\w+)?")
_COMMENT = re.compile(r"#.*")


class Sketch(NamedTuple):
    imports: list[tuple[int, str, list[str]]]
    """The level, the module and the names of each import that the top level may run."""
    names: frozenset[str]
    """All those names."""
    actions: str
    """The text of the top level, without imports and the bodies of definitions."""


def sketch(module: Module) -> Sketch:
    found: Sketch | None = module.memo.get(Sketch)
    if found is None:
        imports: list[tuple[int, str, list[str]]] = []
        actions: list[str] = []
        for part in _STATEMENT.split(module.text):
            if part.startswith(("def ", "async ", "class ")):
                actions.append(part.partition(":\n")[0] if part[0] == "c" else "")
            elif not part.startswith(("if TYPE_CHECKING", "if typing.TYPE_CHECKING", "if __name__")):
                imports += _imports_in(part) if "import" in part else ()
                actions.append("" if part.startswith(("from ", "import ")) else part)
        names = frozenset(name for _, _, listed in imports for name in listed)
        found = module.memo[Sketch] = Sketch(imports, names, "\n".join(actions))
    return found


def _imports_in(text: str) -> Iterator[tuple[int, str, list[str]]]:
    for dots, origin, listed in _IMPORT.findall(text):
        names = _IMPORTED_NAME.findall(_COMMENT.sub("", listed))
        if dots or origin:
            yield len(dots), origin, names
        else:
            yield from ((0, name, []) for name in names)


def packages_above(loader: Loader, module: Module) -> list[Module]:
    """The packages that are imported before the module, outermost first."""
    levels = range(loader.name_of(module).count("."), 0, -1)
    return [found for level in levels if (found := loader.relative(module, level + module.is_package, None))]


def add_imported(loader: Loader, unread: Collection[str], module: Module, found: dict[Module, None]) -> None:
    """Add the module and all that it imports, each after its own imports. The packages of `unread` are left out."""
    if module in found:
        return
    found[module] = None
    stack = [(module, _imported_by(loader, unread, module))]
    while stack:
        current, rest = stack[-1]
        other = next(rest, None)
        if other is None:
            stack.pop()
            found[current] = found.pop(current)
        elif other not in found:
            found[other] = None
            stack.append((other, _imported_by(loader, unread, other)))


def _imported_by(loader: Loader, unread: Collection[str], module: Module) -> Iterator[Module]:
    yield from packages_above(loader, module)
    for level, name, members in sketch(module).imports:
        if level or name.partition(".")[0] not in unread:
            origin = loader.relative(module, level, name or None) if level else loader.absolute(name)
            if origin is not None:
                yield origin
                yield from filter(
                    None, (loader.submodule(origin, member) for member in members if loader.may_hold(origin, member))
                )
