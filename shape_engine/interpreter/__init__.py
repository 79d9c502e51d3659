"""An abstract interpreter for Python. Each module handles one part of the language, over a shared `Run`."""

# The parts call each other, so each imports the others as modules. These register the builtins.
from shape_engine.interpreter.stdlib import dicts, iterables, lists, numbers, objects, strings  # noqa: F401
