"""What a rule's context needs from whoever runs the rule."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from shape_engine.machine.findings import Message
from shape_engine.places import Place
from shape_engine.results import Span
from shape_engine.sources.data import DataFiles
from shape_engine.symbolic import Condition, Facts, Shape, Size, Truth
from shape_engine.values import External, Instance, Store, Value


class Host(Protocol):
    """One call of one rule."""

    @property
    def facts(self) -> Facts: ...

    @property
    def place(self) -> Place | None: ...

    @property
    def operands(self) -> Sequence[Value]: ...

    @property
    def history(self) -> Sequence[Shape]:
        """The shapes that operators have lately been given."""

    @property
    def path(self) -> Sequence[Condition]:
        """The undecided tests that lead here."""

    @property
    def main_input(self) -> str | None:
        """The name of the first input, if the function under analysis is a layer's entry point."""

    @property
    def settings(self) -> Store: ...

    @property
    def is_generic(self) -> bool: ...

    @property
    def lists_members(self) -> bool: ...

    @property
    def counts_costs(self) -> bool: ...

    @property
    def data(self) -> DataFiles: ...

    @property
    def user_span(self) -> Span:
        """The call, or the one that led to it from outside the libraries that are written out in Python."""

    def document(self, source: Value) -> tuple[str | None, str | None]: ...

    def unread(self, source: Value) -> Value: ...

    def options(self, data: object) -> Value: ...

    def path_text(self, value: Value) -> str | None: ...

    def repeated(self, count: Size) -> AbstractContextManager[None]: ...

    def cost(self, factors: Shape) -> None: ...

    def write(self, store: Store, key: object, value: Value) -> None: ...

    def warn(self, message: Message) -> None: ...

    def flag(self, name: str) -> Truth: ...

    def note(self, text: str) -> None: ...

    def needs(self, test: Truth) -> None: ...

    def once(self, owner: Instance, name: str, compute: Callable[[], Value]) -> Value: ...

    def replace_receiver(self, value: Value) -> None: ...

    def call(self, function: Value, args: Sequence[Value], kwargs: dict[str, Value]) -> Value: ...

    def stored(self, value: Value, name: str) -> Value:
        """What an instance itself holds under a name, or ABSENT."""

    def attribute(self, value: Value, name: str) -> Value: ...

    def has_attribute(self, value: Value, name: str) -> bool: ...

    def items(self, value: Value) -> tuple[Value, ...]: ...

    def chain(self, layers: Value, value: Value, container: Instance | None) -> Value: ...

    def external(self, name: str) -> External:
        """The function or class of a dotted name, with its library's rules loaded."""

    def may_override(self, instance: Instance, name: str) -> bool: ...

    def constructor_arguments(self, instance: Instance) -> dict[str, Value]: ...

    def is_instance(self, value: Value, name: str) -> bool: ...
