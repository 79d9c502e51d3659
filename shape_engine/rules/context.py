"""The first argument of every rule."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from shape_engine.places import Reason
from shape_engine.rules.broadcasting import Broadcasting
from shape_engine.rules.conversion import converter
from shape_engine.rules.signals import GiveUp, NoMatch
from shape_engine.sources.queries import unpacked_calls
from shape_engine.symbolic import Dim, Size, Source, Truth
from shape_engine.symbolic.sourced import sourced
from shape_engine.syntax.nodes import remembered
from shape_engine.values import ABSENT, Bound, Instance, Opaque, Store, Value, unknown


class Context(Broadcasting):
    """With the methods of its bases, for sizes and shapes, and these, for objects and calls."""

    __slots__ = ()

    def convert(self, value: Value, annotation: object) -> Any:
        """Read a value as a parameter with this annotation would, and give up if it is something else."""
        try:
            return converter(annotation)(self._host.facts, value)
        except NoMatch:
            raise GiveUp("an argument is not understood") from None

    def unknown(self, why: str) -> Opaque:
        """A value about which nothing is known."""
        return unknown(Reason(why, self._host.place))

    def number(self, why: str = "this number depends on data") -> Opaque:
        """A Python number whose value is not known. As a size it is new, and stays the same one."""
        return unknown(Reason(why, self._host.place), "number")

    def sourced(self, value: int, origin: str, unit: str = "", name: str | None = None) -> int:
        """An int that remembers this call. A message says `1 channel, from MNIST, line 41`, and hints show `name`."""
        return sourced(Source(int(value), origin, self._host.user_span, name, unit))

    def flag(self, name: str) -> Truth:
        """A test that is not known, and has the same outcome wherever it is made: `training`."""
        return self._host.flag(name)

    def cost(self, *factors: Dim) -> None:
        """The operation takes the product of these many floating-point operations, besides any reported before."""
        self._host.cost(factors)

    def repeated(self, count: Size) -> AbstractContextManager[None]:
        """The calls inside stand for `count` of their kind, and cost as much as those."""
        return self._host.repeated(count)

    @property
    def counts_costs(self) -> bool:
        """False where `cost` is ignored, so that a rule need not work one out."""
        return self._host.counts_costs

    def get(self, instance: Value, name: str, annotation: object = object) -> Any:
        """An attribute, read as `convert` does."""
        value = self._host.stored(instance, name)
        return self.convert(self._host.attribute(instance, name) if value is ABSENT else value, annotation)

    def has(self, instance: Value, name: str) -> bool:
        """Whether the value certainly has the attribute."""
        return self._host.has_attribute(instance, name)

    def set(self, instance: Store, /, **attributes: Value) -> None:
        """Set attributes. A list among them is stored as a tuple."""
        for name, value in attributes.items():
            self._host.write(instance, name, tuple(value) if isinstance(value, list) else value)

    def new(self, cls: str, /, **attributes: Value) -> Instance:
        """An instance of a declared class, without a call of its `__init__`."""
        instance = Instance(self._host.external(cls), self._host.place)
        self.set(instance, **attributes)
        return instance

    def is_instance(self, value: Value, cls: str) -> bool:
        """Whether the value is certainly an instance of a declared class."""
        return self._host.is_instance(value, cls)

    def may_override(self, instance: Instance, name: str) -> bool:
        """Whether a class in source gives the instance this member, or it has a base that is not known."""
        return self._host.may_override(instance, name)

    def constructor_arguments(self, instance: Instance) -> dict[str, Value]:
        """The parameters of the `__init__` methods that are building the instance. Those of a subclass win."""
        return self._host.constructor_arguments(instance)

    def call(self, function: Value, /, *args: Value, **kwargs: Value) -> Value:
        """Call a value, or a rule by its dotted name. A failure in it ends this rule too."""
        return self._host.call(self._host.external(function) if isinstance(function, str) else function, args, kwargs)

    def call_method(self, receiver: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
        return self._host.call(self._host.attribute(receiver, name), args, kwargs)

    def partial(self, function: Value, /, *args: Value, **kwargs: Value) -> Value:
        """A callable value: `function`, or the rule of that name, with some arguments supplied."""
        return Bound(self._host.external(function) if isinstance(function, str) else function, args, kwargs)

    def items(self, iterable: Value) -> tuple[Value, ...]:
        """What a loop over the value would see. A run of unknown length is one `Many`."""
        return self._host.items(iterable)

    def chain(self, layers: Value, value: Value, container: Instance | None = None) -> Value:
        """Pass a value through each of some callables in turn. Those written in the call that built `container` get
        their output as a hint.
        """
        return self._host.chain(layers, value, container)

    def once(self, owner: Instance, compute: Callable[[], Value]) -> Value:
        """The result of `compute`. A program gets the earlier one while all that the object reaches is as it was."""
        return self._host.once(owner, self.name, compute)

    def replace_receiver(self, value: Value) -> None:
        """For a method that changes a tensor in place: the variable that held the receiver now holds `value`."""
        self._host.replace_receiver(value)

    def surroundings(self, size: Size | None = None) -> list[tuple[str, str]]:
        """The definitions around this call, or around the place where a concrete axis arose, outermost first.

        Each is `("class", name)` or `("def", name)`. This searches the source, so ask it only before a warning.
        """
        place = self._host.place if size is None else getattr(size, "place", None)
        if place is None:
            return []
        return [
            ("class" if isinstance(node, ast.ClassDef) else "def", node.name)
            for node in ast.walk(place.module.source.tree)
            if isinstance(node, (ast.ClassDef, ast.FunctionDef))
            and any(place.node is inner for inner in ast.walk(node))
        ]

    def path_text(self, path: Value) -> str | None:
        """The path that a string, a `Path` or an open file stands for, as the program spells it."""
        return self._host.path_text(path)

    def find_file(self, path: Value) -> str | None:
        """The absolute path of a file or a folder, if it exists where data may be read."""
        return self._host.data.find(self.path_text(path) or "")

    def read_file(self, path: Value, first: int | None = None) -> bytes | None:
        """A whole data file, or its `first` bytes. None if it is missing, too large, or not where data may be read."""
        return self._host.data.read(self.path_text(path) or "", first)

    def write_file(self, path: Value) -> None:
        """The program writes this file, so that what it holds now is not read from here on."""
        self._host.data.overwritten(self.path_text(path) or "")

    def list_folder(self, path: Value) -> list[str] | None:
        """The sorted names in a folder. That of a folder ends in a slash."""
        return self._host.data.entries(self.path_text(path) or "")

    def read_options(self, source: Value, parse: Callable[[str, str | None], object]) -> Value:
        """What an open file, a `Path` or a text holds. `parse` gets the text and the path, and may raise `ValueError`.

        It gives plain data, in which each number that is `located` becomes an option, named after its key.
        """
        path, text = self._host.document(source)
        if text is None:
            return self._host.unread(source)
        try:
            return self._host.options(parse(text, path))
        except ValueError as error:
            return self.unknown(f"{f'`{os.path.basename(path)}`' if path else 'this text'} is not read: {error}")

    def unpackings(self, method: str) -> frozenset[int]:
        """Into how many names the file of this call unpacks what methods of this name return.

        It tells for which release of a library the code is written.
        """
        place = self._host.place
        found = () if place is None else remembered(place.module.source.tree, unpacked_calls)
        return frozenset(count for name, count in found if name == method)

    def setting(self, name: str, default: Value = None) -> Any:
        """Global state of the library, such as the default dtype or an active autocast."""
        return self._host.settings.cells.get(name, default)

    def change_setting(self, name: str, value: Value) -> None:
        self._host.write(self._host.settings, name, value)

    @property
    def is_generic(self) -> bool:
        """True while a class is built to stand for all its instances, which may get any dtype and any device."""
        return self._host.is_generic

    @property
    def lists_members(self) -> bool:
        """Whether it is worth walking through all the layers of a model here."""
        return self._host.lists_members
