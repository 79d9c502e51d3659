"""The rules, classes, constants and conventions that stand for libraries, by dotted name."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from shape_engine.machine.catalog import Catalog, LibraryClass, Rule
from shape_engine.values import Value

F = TypeVar("F", bound=Callable[..., object])
_STUB_FUNCTION = re.compile(r"^def (\w+)", re.MULTILINE)


class Library:
    """What one folder of rules stands for: packages, or the modules and members of one whose other parts are read.

    Its rules are loaded when some code first imports one of these. Those of a core library apply without an import.
    A scenario takes `version` for the release in use if none is installed.
    """

    def __init__(self, *names: str, version: str | None = None, is_core: bool = False) -> None:
        self.names, self.version, self.is_core = names, version, is_core


class Registry(Catalog):
    """A set of rules. A family of operators fills one of its own, and `include` gathers them."""

    def __init__(self) -> None:
        super().__init__()
        self._waiting: dict[str, list[Callable[[], Registry]]] = {}
        self._loading: set[str] = set()
        self._lock = threading.RLock()

    def rule(self, *names: str, is_property: bool = False, is_classmethod: bool = False) -> Callable[[F], F]:
        """Serve calls of these dotted names by the decorated function, whose first parameter is a `Context`.

        A method's name is its class's name and its own, and it gets the receiver as its first argument. Several rules
        for one name are overloads: the first whose parameters accept the arguments is run.
        """

        def register(function: F) -> F:
            rule = Rule(function, is_property)
            self.class_methods.update(names if is_classmethod else ())
            for name in names:
                self.rules.setdefault(name, []).append(rule)
                self.packages.add(_root(name))
            return function

        return register

    def declare_class(self, name: str, base: str | None = None, shown: Sequence[str] = ()) -> None:
        """Calling `name` makes an `Instance` and runs the rule `name.__init__`. Hover shows the attributes `shown`."""
        self.classes[name] = LibraryClass(base, tuple(shown))
        self.packages.add(_root(name))

    def constant(self, name: str, value: Value) -> None:
        self.constants[name] = value

    def alias(self, name: str, target: str) -> None:
        """`name` is another way to reach the function, class or module `target`."""
        self.aliases[name] = target

    def library(self, *packages: str) -> None:
        """The rules stand for these top-level packages, whose source is never read."""
        self.libraries.update(packages)

    def stub_file(self, path: Path, *prefixes: str) -> None:
        """Serve `prefix.name` by each function in a stub file, for each prefix."""
        for name in _STUB_FUNCTION.findall(path.read_text(encoding="utf-8")):
            self.stubs.update({f"{prefix}.{name}": (path, name) for prefix in prefixes})
        self.packages.update(map(_root, prefixes))

    def written_file(self, path: Path, *modules: str, for_programs: bool = False) -> None:
        """Serve the functions and classes of these modules by those of a file, which is evaluated like any source."""
        self.written.update(dict.fromkeys(modules, path))
        self.for_programs |= frozenset(modules if for_programs else ())

    def replace(self, function: str, target: str) -> None:
        """Call `target` in the place of a function or method in source, which is named by where it is defined."""
        self.replacements.setdefault(function.rpartition(".")[2], {})[function] = target

    def include(self, other: Registry) -> None:
        """Each table is replaced and not changed, since another thread may be reading it."""
        self.rules = self.rules | {name: [*self.rules.get(name, ()), *rules] for name, rules in other.rules.items()}
        self.classes = self.classes | other.classes
        self.class_methods = self.class_methods | other.class_methods
        self.contents = self.contents | other.contents
        self.constants = self.constants | other.constants
        self.aliases = self.aliases | other.aliases
        self.libraries = self.libraries | other.libraries
        self.packages = self.packages | other.packages
        self.stubs = self.stubs | other.stubs
        self.written = self.written | other.written
        self.for_programs |= other.for_programs
        more = {name: self.replacements.get(name, {}) | targets for name, targets in other.replacements.items()}
        self.replacements = self.replacements | more

    def add_library(self, library: Library, load: Callable[[], Registry]) -> None:
        roots = set(map(_root, library.names))
        self.libraries.update(library.names)
        self.packages |= roots
        self.versions |= dict.fromkeys(roots, library.version) if library.version else {}
        if library.is_core:
            self.include(load())
            return
        self.optional |= roots
        once = [load]
        for root in roots:
            self._waiting.setdefault(root, []).append(lambda: once.pop()() if once else Registry())

    def need(self, name: str) -> None:
        if (root := name.partition(".")[0]) not in self._waiting:
            return
        with self._lock:
            if root in self._waiting and root not in self._loading:
                self._loading.add(root)
                for load in self._waiting[root]:
                    self.include(specs := load())
                    for other in (*specs.aliases.values(), *(cls.base for cls in specs.classes.values() if cls.base)):
                        self.need(other)
                del self._waiting[root]

    def need_all(self) -> None:
        for root in list(self._waiting):
            self.need(root)

    def names(self) -> list[str]:
        """Every public name that is covered. A class counts once, and not again for `__init__` and `forward`."""
        self.need_all()
        names = {*self.rules, *self.classes, *self.stubs}
        names |= {alias for alias, target in self.aliases.items() if target in names}

        def is_public(name: str) -> bool:
            owner, _, last = name.rpartition(".")
            if owner in self.classes and (last == "forward" or last.startswith("__")):
                return False
            return not any(part.startswith("_") and not part.endswith("__") for part in name.split("."))

        return sorted(filter(is_public, names))


def _root(name: str) -> str:
    return name.partition(".")[0]
