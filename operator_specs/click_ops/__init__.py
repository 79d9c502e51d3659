"""click: commands and their options."""

from shape_engine.rules import Library

LIBRARY = Library("click", version="8.5.1")
