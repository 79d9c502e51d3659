"""Every limit on the evaluator's work. Running out loses precision, never truth."""

STEPS_PER_FUNCTION = 30_000
"""Statements, calls, branches and iterations in one function, those of its callees included.

Each function that runs out leaves the later ones a quarter as many, but never less than `STEPS_PER_LINE` of their own.
"""
STEPS_PER_LINE = 60
"""A file has this many for each line, besides those of one function. After that, inner layers are not followed."""
STEPS_PER_PLAIN_LINE = 8
"""The same for a file that imports no library of arrays, and so is most likely about something else.

After that, only calls that get a tensor are followed.
"""
STEPS_FOR_LAYERS = 6_000
"""After this many in one view, inner layers and those from other files are not followed. Each has its own view."""
STEPS_PER_HELPER = 400
"""For an imported function that is not a layer's. Ten times as many if it gets data of known rank."""
STEPS_WITHOUT_ARRAYS = 15_000
"""For a program that runs unasked, while it has no array and has entered no file that imports a library."""
STEPS_AT_TOP = 1_500
"""In a view, for one statement of a module's top level that a global depends on."""
STEPS_PER_DECORATOR = 2_000
"""After this many, a decorator from another file is taken to keep the meaning of what it decorates."""
CALL_DEPTH = 48
REPEATS = 8
"""How often one function may be on the stack, or be followed with an argument about which nothing is known."""
UNROLLED_RANGE = 8
"""A view runs a longer `range` to a fixed point, and any other loop that is longer than the square of this."""
STEPS_UNROLLED = 3_000
"""After this many, the rest of a `while True` is run to a fixed point."""
RUNS_OF_ITEMS = 3
"""How often the items of a loop that is cut short may change their shapes, before the rest are unknown."""
DOUBTS = 4
"""How many operations that are not known may leave one `try` for its handlers."""
WIDENING_PASSES = 4
NESTED_FIXED_POINTS = 6
ALTERNATIVES = 8
"""How many different things one variable may be."""
SEQUENCE_LENGTH = 1024
NESTED_ITEMS = 4096
"""The items of a tuple, with those of the tuples in it."""
NESTED_RUNS = 64
"""The items in which two paths' lists may differ, with those of the runs in them, before their order is forgotten."""
ITEMS_PER_STEP = 64
"""Joining or copying this many values counts as a step."""
STRING_LENGTH = 10_000
HOST_WORK = 2_000_000
"""The characters that one call of the host's own Python may handle, as in trying a regular expression."""


class Abandoned(Exception):
    """An imported function took more steps than it is worth."""


class LimitReached(Exception):
    """The argument names the limit."""
