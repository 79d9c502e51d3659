"""What the rules of several operators, or of several libraries, share."""

from shape_engine.rules import Library

LIBRARY = Library(is_core=True)
