"""torch's functions and the methods of a tensor."""

from shape_engine.rules import Library

LIBRARY = Library("torch", version="2.13.0", is_core=True)
