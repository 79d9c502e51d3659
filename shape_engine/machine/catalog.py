"""What stands for the libraries whose source is not read, by dotted name."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from shape_engine.values import Tensor, Value


@dataclass(slots=True, eq=False)
class Rule:
    function: Callable[..., object]
    is_property: bool


@dataclass(frozen=True, slots=True)
class LibraryClass:
    base: str | None
    shown: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Retention:
    """What one operation means for the memory of a training step."""

    saved: Sequence[Tensor] = ()
    """What it keeps for the backward pass: operands, its result, or tensors of its own."""
    is_view: bool = False
    """Its results share the memory of its first operand."""
    stops_gradient: bool = False


@dataclass(slots=True)
class Conventions:
    """What is usually so. It names and seeds inputs, yields to the code, and never causes an error."""

    inputs: dict[str, str] = field(default_factory=dict)
    """The axes of an input, by the parameter's name: `input_ids` is `batch seq`."""
    axis_names: dict[int, str] = field(default_factory=dict)
    """Names for the axes of an input that nothing else names, by rank."""
    batch_names: frozenset[str] = frozenset()
    """What people call the axis of the batch."""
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
    compiling_flags: frozenset[str] = frozenset()
    """The flags that are true only while the code is being compiled."""
    memory_switches: frozenset[str] = frozenset()
    """The attributes that trade time for memory when they are turned on, and leave each result as it is."""
    array_members: frozenset[str] = frozenset()
    """The members of a tensor that the arrays of other libraries have too, besides those with a rule for NumPy."""
    array_packages: dict[str, str | None] = field(default_factory=dict)
    """The packages that show what kind of array some code works with, the most telling first. None has no rules."""
    hooks: str | None = None
    """The attribute of a module without which calling it is just calling its first entry point."""
    conversions: frozenset[str] = frozenset()
    """The methods that return their receiver if there is nothing to change."""
    views: frozenset[str] = frozenset()
    """The last names of some operators that write to nothing, and may share their operand's memory."""
    readers: frozenset[str] = frozenset()
    """The same for those that share none."""
    in_place: re.Pattern[str] | None = None
    """The last names of the operators that change their first operand and return it."""
    retention: Callable[[str, Sequence[Value], Tensor, Callable[[Tensor], bool]], Retention] | None = None
    """Takes an operator's name, its operands, its result, and a test of whether a tensor needs a gradient."""
    initial_flags: dict[str, bool] = field(default_factory=dict)
    """The outcome of some of the tests that rules ask for by name, in a program that does not set them."""
    managing_decorators: frozenset[str] = frozenset()
    """The decorators that are context managers which matter to rules, by their last name."""
    moving_methods: frozenset[str] = frozenset()
    """The methods that give a tensor of the same shape, and a module itself."""

    def imports_arrays(self, text: str) -> bool:
        """Whether an import in some source names a library of arrays, or a relative such as `torchvision`."""
        names = "|".join(package for package, kind in self.array_packages.items() if kind and package in text)
        return bool(names and re.search(rf"(?m)(?:^|[;:])[ \t]*(?:from|import) [^\n#]{{0,200}}?(?:{names})", text))


class Catalog:
    """The reading side of a `Registry`."""

    def __init__(self) -> None:
        self.rules: dict[str, list[Rule]] = {}
        self.classes: dict[str, LibraryClass] = {}
        self.class_methods: set[str] = set()
        self.contents: dict[str, Callable[..., object]] = {}
        """What an operator gives for the values of small tensors, which it takes as numbers and lists."""
        self.constants: dict[str, Value] = {}
        self.aliases: dict[str, str] = {}
        self.libraries: set[str] = set()
        """The packages, modules and members whose source is never read."""
        self.optional: set[str] = set()
        """The top-level packages whose rules are loaded on demand. A project's own module may have such a name."""
        self.versions: dict[str, str] = {}
        self.stubs: dict[str, tuple[Path, str]] = {}
        self.written: dict[str, Path] = {}
        """The file of plain Python that stands for each of some modules."""
        self.for_programs: frozenset[str] = frozenset()
        """Those of these modules that only the run of a program follows."""
        self.replacements: dict[str, dict[str, str]] = {}
        """What is called in the place of a function in source, by its last name and then by its dotted name."""
        self.conventions = Conventions()
        self.problems: list[str] = []
        self.packages: set[str] = set()
        """The top-level packages in which something has a rule, loaded or not."""

    def need(self, name: str) -> None:
        """Loads the rules of the package that this dotted name lies in, unless that has been done."""

    def stands_for(self, name: str) -> bool:
        """Whether this dotted name lies in something whose source is never read."""
        while name and name not in self.libraries:
            name = name.rpartition(".")[0]
        return bool(name)

    def covers(self, name: str) -> bool:
        self.need(name)
        return name in self.rules or name in self.classes or name in self.stubs or name in self.aliases

    def has_package(self, name: str) -> bool:
        """Whether a name inside this package has a rule."""
        return name.partition(".")[0] in self.packages

    def ancestry(self, name: str) -> list[str]:
        """A class's name and those of its bases, nearest first."""
        names = [name]
        while (declared := self.classes.get(names[-1])) and declared.base and declared.base not in names:
            names.append(declared.base)
        return names
