"""The rules, classes, constants and conventions that stand for libraries, by dotted name."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from shape_engine.machine.catalog import Catalog, LibraryClass, Rule
from shape_engine.values import Value

F = TypeVar("F", bound=Callable[..., object])
_STUB_FUNCTION = re.compile(r"^def (\w+)", re.MULTILINE)


class Registry(Catalog):
    """A set of rules. A family of operators fills one of its own, and `include` gathers them."""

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
            return function

        return register

    def declare_class(self, name: str, base: str | None = None, shown: Sequence[str] = ()) -> None:
        """Calling `name` makes an `Instance` and runs the rule `name.__init__`. Hover shows the attributes `shown`."""
        self.classes[name] = LibraryClass(base, tuple(shown))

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

    def written_file(self, path: Path, *modules: str) -> None:
        """Serve the functions and classes of these modules by those of a file, which is evaluated like any source."""
        self.written.update(dict.fromkeys(modules, path))

    def replace(self, function: str, target: str) -> None:
        """Call `target` in the place of a function or method in source, which is named by where it is defined."""
        self.replacements.setdefault(function.rpartition(".")[2], {})[function] = target

    def include(self, other: Registry) -> None:
        for name, rules in other.rules.items():
            self.rules.setdefault(name, []).extend(rules)
        self.classes |= other.classes
        self.class_methods |= other.class_methods
        self.contents |= other.contents
        self.constants |= other.constants
        self.aliases |= other.aliases
        self.libraries |= other.libraries
        self.stubs |= other.stubs
        self.written |= other.written
        for name, targets in other.replacements.items():
            self.replacements.setdefault(name, {}).update(targets)

    def names(self) -> list[str]:
        """Every public name that is covered. A class counts once, and not again for `__init__` and `forward`."""
        names = {*self.rules, *self.classes, *self.stubs}
        names |= {alias for alias, target in self.aliases.items() if target in names}

        def is_public(name: str) -> bool:
            owner, _, last = name.rpartition(".")
            if owner in self.classes and (last == "forward" or last.startswith("__")):
                return False
            return not any(part.startswith("_") and not part.endswith("__") for part in name.split("."))

        return sorted(filter(is_public, names))
