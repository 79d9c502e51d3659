"""tyro: a command line that is made from a dataclass or a signature."""

from shape_engine.rules import Library

LIBRARY = Library("tyro", version="1.0.17")
