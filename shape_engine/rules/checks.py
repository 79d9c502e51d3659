"""The part of a rule's context that compares sizes and reports."""

from __future__ import annotations

from typing import NoReturn

from shape_engine.guesses import Guess
from shape_engine.machine.findings import Message
from shape_engine.places import Reason
from shape_engine.rules import doubts
from shape_engine.rules.host import Host
from shape_engine.rules.signals import DeadEnd, Failure, GiveUp, Undecided
from shape_engine.symbolic import Condition, Role, Size, Symbol, Truth, Variadic, eq
from shape_engine.symbolic.evaluation import holds_by_default
from shape_engine.values import Value


class Checks:
    """A message is a format string. `{op}` is the call as the user wrote it, and each `{}` takes one of `values`: a
    size, a shape, a tensor, a dtype or a string. The engine adds the operands' shapes and where the sizes came from.
    """

    __slots__ = ("_host", "name")

    def __init__(self, host: Host, name: str) -> None:
        self._host = host
        self.name = name
        """The dotted name that the rule was called by."""

    def resolve(self, size: Size) -> Size:
        """The size in normal form, given all that has been learned."""
        return self._host.facts.resolve(size)

    def same(self, a: Size, b: Size) -> bool | None:
        """True if proven, False if refuted, and None if undecided."""
        return self._host.facts.equal(a, b)

    def decide(self, test: Truth) -> bool | None:
        """Like `same`, for a test made with `eq`, `le`, `lt`, `ge`, `gt` or `divides`. Sizes count as positive."""
        return self._host.facts.decide(test, typical=True)

    def choose(self, test: Truth) -> bool:
        """The outcome of a test. If it is undecided, the rule is run again for each outcome and the results joined."""
        outcome = self._host.facts.decide(test)
        if outcome is None:
            assert isinstance(test, Condition)
            raise Undecided(test)
        return outcome

    def guess(self, guess: Guess) -> bool:
        """Whether the rule may make one of the guesses in the table. If so, its result rests on that."""
        return self._host.facts.ledger.guess(guess)

    def minimum(self, a: Size, b: Size) -> Size:
        return self._host.facts.minimum(a, b)

    def maximum(self, a: Size, b: Size) -> Size:
        return self._host.facts.maximum(a, b)

    def require_equal(
        self,
        actual: Size,
        expected: Size,
        code: str = "size-mismatch",
        message: str = "{op} expects a size of {expected} but gets {actual}",
        *values: Value,
    ) -> Size:
        """Fail if the sizes differ, learn that they are equal if that is undecided, and return the size."""
        host = self._host
        outcome = host.facts.equal(actual, expected)
        if outcome:
            return host.facts.resolve(actual)
        a, b = host.facts.resolve(actual), host.facts.resolve(expected)
        problem = Message(code, message, values, (a, b))
        if outcome is False:
            raise Failure(problem)
        if doubts.about_equality(host, problem, a, b):
            host.needs(eq(a, b))
            host.facts.learn_equal(a, b)
        return host.facts.resolve(expected)

    def require(self, test: Truth, code: str, message: str, *values: Value) -> None:
        """Fail if the test is refuted, and learn it if it is undecided."""
        if test is True:
            return
        host = self._host
        outcome = host.facts.decide(test, typical=True)
        if outcome is False:
            raise Failure(Message(code, message, values))
        if outcome is None:
            doubts.about_test(host, Message(code, message, values), test)
            if doubts.is_worth_keeping(test):
                host.needs(test)
                host.facts.assume(test)

    def assume(self, test: Truth) -> bool:
        """Learn what the library does not require and code nearly always means, such as that a slice is not empty.

        Returns False, and learns nothing, if the test is refuted, fails with the default sizes, or may not be guessed.
        """
        outcome = self.decide(test)
        if outcome is not None:
            return outcome
        assert isinstance(test, Condition)
        if holds_by_default(test) is False or not self.guess(Guess.USUAL_SIZES):
            return False
        self._host.needs(test)
        self._host.facts.assume(test)
        return True

    def fail(self, code: str, message: str, *values: Value) -> NoReturn:
        """The library would raise, for every size."""
        raise Failure(Message(code, message, values))

    def warn(self, code: str, message: str, *values: Value) -> None:
        """The call runs, and is almost surely not what was meant."""
        self._host.warn(Message(code, message, values))

    def note(self, text: str) -> None:
        """Add a sentence to the hover of this call and of the name that it is assigned to."""
        self._host.note(text)

    def give_up(self, why: str) -> NoReturn:
        """End with an unknown result. Hover shows `why`."""
        raise GiveUp(why)

    def dead_end(self, why: str) -> NoReturn:
        """The library would raise, but there is nothing to report. Only the other side of a test goes on."""
        raise DeadEnd(why)

    def fresh(self, why: str, low: int = 1, name: str | None = None, high: Size | None = None) -> Size:
        """A new size of at least `low`, such as one that depends on data. Hints show `name`, and hover shows `why`."""
        place = self._host.place
        symbol = Symbol(name, low=low, reason=Reason(why, place), place=place)
        symbol.high = high
        return symbol.expr

    def pinned(self, name: str, value: int, why: str) -> Size:
        """A size that is `value` in every test, and that hints show as `name`. Hover shows the number, and `why`."""
        symbol = Symbol(name, Role.AXIS, low=value, reason=Reason(why, self._host.place), place=self._host.place)
        symbol.value, symbol.high, symbol.may_be_one = value, value, value == 1
        return symbol.expr

    def either(self, test: Condition, if_true: Size, if_false: Size, name: str, why: str) -> Size:
        """A size that is one of two, as an undecided test turns out. Hints show `name`, and hover shows `why`."""
        symbol = Symbol(name, low=None, reason=Reason(why, self._host.place), place=self._host.place)
        symbol.split(test, if_true, if_false)
        return symbol.expr

    def fresh_axes(self, why: str) -> Variadic:
        """Any number of new axes."""
        axes = Variadic(place=self._host.place, reason=Reason(why, self._host.place))
        axes.loose = True
        return axes
