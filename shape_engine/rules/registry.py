"""The rules, classes, constants and conventions that stand for libraries, by dotted name."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from shape_engine.rules.signature import RuleSignature
from shape_engine.values import Value

F = TypeVar("F", bound=Callable[..., object])
_STUB_FUNCTION = re.compile(r"^def (\w+)", re.MULTILINE)


class Rule:
    def __init__(self, function: Callable[..., object], is_property: bool) -> None:
        self.function = function
        self.is_property = is_property

    @cached_property
    def signature(self) -> RuleSignature:
        return RuleSignature(self.function)


@dataclass(frozen=True, slots=True)
class LibraryClass:
    base: str | None
    shown: tuple[str, ...]


@dataclass(slots=True)
class Conventions:
    """What is usually so. It names and seeds inputs, yields to the code, and never causes an error."""

    inputs: dict[str, str] = field(default_factory=dict)
    """The axes of an input, by the parameter's name: `input_ids` is `batch seq`."""
    axis_names: dict[int, str] = field(default_factory=dict)
    """Names for the axes of an input that nothing else names, by rank."""
    entry_points: tuple[str, ...] = ()
    """The methods whose arguments are tensors unless the code says otherwise."""
    module_base: str | None = None
    """The class that stands for a base that cannot be found, in a class that has an entry point."""
    calls: tuple[tuple[re.Pattern[str], str], ...] = ()
    """The rule for a callee that is not known, by how the call spells it."""
    configs: re.Pattern[str] | None = None
    """The names of the parameters whose attributes are hyperparameters."""
    field_aliases: str | None = None
    """The class attribute in which a config maps other names to its fields."""
    shared_methods: frozenset[str] = frozenset()
    """The tensor methods that other common types have too, so that they say nothing about their receiver."""
    managing_decorators: frozenset[str] = frozenset()
    """The decorators that are context managers which matter to rules, by their last name."""
    moving_methods: frozenset[str] = frozenset()
    """The methods that give a tensor of the same shape, and a module itself."""


class Registry:
    """A set of rules. A family of operators fills one of its own, and `include` gathers them."""

    def __init__(self) -> None:
        self.rules: dict[str, list[Rule]] = {}
        self.classes: dict[str, LibraryClass] = {}
        self.class_methods: set[str] = set()
        self.constants: dict[str, Value] = {}
        self.aliases: dict[str, str] = {}
        self.libraries: set[str] = set()
        self.stubs: dict[str, tuple[Path, str]] = {}
        self.conventions = Conventions()
        self.problems: list[str] = []
        self._packages: set[str] | None = None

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

    def include(self, other: Registry) -> None:
        for name, rules in other.rules.items():
            self.rules.setdefault(name, []).extend(rules)
        self.classes |= other.classes
        self.class_methods |= other.class_methods
        self.constants |= other.constants
        self.aliases |= other.aliases
        self.libraries |= other.libraries
        self.stubs |= other.stubs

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

    def covers(self, name: str) -> bool:
        return name in self.rules or name in self.classes or name in self.stubs or name in self.aliases

    def has_package(self, name: str) -> bool:
        """Whether a name inside this package has a rule."""
        if self._packages is None:
            self._packages = {name.partition(".")[0] for name in (*self.rules, *self.classes, *self.stubs)}
        return name.partition(".")[0] in self._packages

    def ancestry(self, name: str) -> list[str]:
        """A class's name and those of its bases, nearest first."""
        names = [name]
        while (declared := self.classes.get(names[-1])) and declared.base and declared.base not in names:
            names.append(declared.base)
        return names
