"""pandas: how many rows and which columns a table has, on its way to an array."""

from shape_engine.rules import Library

LIBRARY = Library("pandas", version="3.1.2")
