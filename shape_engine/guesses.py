"""Every assumption that a view makes, in one table.

A *basis* is a set of them, as the bits of an int. A scenario makes only `COMMENTED`.
"""

from __future__ import annotations

from enum import Enum


class Weight(Enum):
    PREMISE = "premise"
    """It is part of the question that a view answers, and is never dropped."""
    BACKED = "backed"
    """The author's own code or words back it. A contradiction that rests on it may earn a warning, which names it."""
    USUAL = "usual"
    """Nearly all code means it. An error shows that it was wrong. A warning judges intent, and may rest on it."""
    WEAK = "weak"
    """A contradiction that rests on it only shows that it was wrong."""


class Guess(Enum):
    """The words of each complete the sentence "Assumes that ..."."""

    NOT_EMPTY = "no axis is empty", Weight.PREMISE
    AS_BUILT = "an object is of its own class, with the layers that its constructor gave it", Weight.PREMISE

    COMMENTED = "a value that was not followed has the shape that its comment gives", Weight.BACKED
    DOCUMENTED = "inputs have their documented rank", Weight.BACKED
    INPUT_NAMES = "inputs have the axes that their names suggest", Weight.BACKED
    CALLERS = "other callers pass what those in this file do", Weight.BACKED
    DEFAULTS = "a parameter that picks an axis, a length or a layer does as its default does", Weight.BACKED
    LAYER_NAMES = "what is named like an activation, a norm or a cache keeps its input's axes", Weight.BACKED
    DECORATORS = "a decorator keeps the meaning of what it decorates", Weight.BACKED
    EQUAL_SIZES = "two sizes that are broadcast together are equal", Weight.BACKED
    FITS_BATCH = "an operand of unknown rank, such as a mask, adds no axes to a batch", Weight.BACKED
    LOOP_RUNS = "a loop runs at least once, over sequences that are equally long", Weight.BACKED

    USUAL_RANK = "an operator that takes several ranks gets the usual one, with a batch", Weight.USUAL
    TWO_ENDS = "an input's first axis is not also its last", Weight.USUAL
    NO_NEW_AXES = "an operand of unknown rank adds no axes to a vector or a matrix", Weight.USUAL
    UNSET = "an attribute that starts as None is not set from outside", Weight.USUAL
    CACHE_STEPS = "a cache grows along its last axis but one", Weight.USUAL
    EAGER = "the code is not being scripted, traced, compiled or checkpointed", Weight.USUAL
    CHECKS_HOLD = "inputs pass a check even where a switch turns it off", Weight.USUAL
    IS_TENSOR = "a value that is used like a tensor is one of torch", Weight.USUAL
    USUAL_SIZES = "slices fit, chunks are even, and a bare squeeze keeps named axes", Weight.USUAL

    DOCUMENTED_SIZES = "inputs have their documented sizes", Weight.WEAK
    SETTINGS = "a hyperparameter of unknown type is a number", Weight.WEAK
    ONE_BATCH = "the inputs have one batch", Weight.WEAK
    REACHABLE = "these branches can be taken together", Weight.WEAK

    def __init__(self, words: str, weight: Weight) -> None:
        self.words = words
        self.weight = weight
        self.bit = 1 << len(type(self).__members__)


def of_weight(weight: Weight) -> int:
    return sum(guess.bit for guess in Guess if guess.weight is weight)


BACKED = of_weight(Weight.BACKED)
USUAL = of_weight(Weight.USUAL)
WEAK = of_weight(Weight.WEAK)
EVERY_GUESS = BACKED | USUAL | WEAK


def words_of(basis: int) -> list[str]:
    return [guess.words for guess in Guess if guess.bit & basis]


class Ledger:
    """The guesses of one run."""

    __slots__ = ("current", "grounds", "made", "trusted")

    def __init__(self, trusted: int = 0) -> None:
        self.trusted = trusted
        self.made = 0
        self.current = 0
        """The basis of the operation that is running: that of its operands, and the guesses that it has made."""
        self.grounds: dict[object, int] = {}
        """The basis of what was learned about a symbol, or about the variadic part of a shape."""

    def guess(self, guess: Guess) -> bool:
        """Whether the guess may be made. If so, it counts as made."""
        bit = guess.bit & self.trusted
        self.made |= bit
        self.current |= bit
        return bit != 0

    def learned(self, subject: object) -> None:
        if self.current:
            self.grounds[subject] = self.grounds.get(subject, 0) | self.current
