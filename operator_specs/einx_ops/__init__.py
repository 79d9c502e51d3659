"""einx. Its source is a compiler, which takes too long to follow."""

from shape_engine.rules import Library

LIBRARY = Library("einx")
