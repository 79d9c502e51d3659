"""Every limit on the interpreter's work. Running out loses precision, never truth."""

STEPS_PER_FUNCTION = 30_000
"""Statements, calls and iterations in one function, those of its callees included.

Each function that runs out leaves the later ones a quarter as many, but never less than `STEPS_PER_LINE` of their own.
"""
STEPS_PER_FILE = 40_000
"""The same for a file, plus `STEPS_PER_LINE`. After that, calls are no longer followed."""
STEPS_PER_LINE = 60
STEPS_BEFORE_STAYING_HOME = 5_000
"""After this many steps in one function, layers from other files are no longer followed."""
STEPS_FOR_INNER_LAYERS = 6_000
"""After this many, a model with symbols for its parameters no longer follows the layers inside its layers."""
STEPS_FOR_SIDE_METHODS = 2_000
"""The same, in a method that is no entry point and that no entry point of its class calls."""
STEPS_PER_TENSOR_HELPER = 400
"""For an imported function, other than a layer's, that gets a tensor or a class, or that a constructor calls."""
STEPS_PER_HELPER = 150
"""For any other imported function."""
CALL_DEPTH = 48
RECURSION_DEPTH = 8
"""How often one function may be on the stack."""
UNROLLED_RANGE = 8
"""A longer `range` is run to a fixed point."""
UNROLLED_GENERIC_RANGE = 4
"""The same, in a class that is built with symbols for its parameters."""
UNROLLED_ITEMS = 64
SEQUENCE_LENGTH = 1024
NESTED_ITEMS = 4096
"""The items of a tuple, with those of the tuples in it."""
STRING_LENGTH = 10_000
WIDENING_PASSES = 4
NESTED_FIXED_POINTS = 6
ALTERNATIVES = 8
"""How many different things one variable may be."""
RULE_FORKS = 4
"""How many undecided options of one operator are tried both ways."""
HISTORY = 60
"""How many operands back a check looks for a tensor that had two sizes as different axes."""
BLIND_CALLS = 6
"""How often one function is followed with an argument about which nothing is known."""
FACTORIES = 2
"""In a file with more functions that only build a model, just those that name a new class are followed."""


class Abandoned(Exception):
    """An imported function took more steps than it is worth."""


class LimitReached(Exception):
    """The argument names the limit."""
