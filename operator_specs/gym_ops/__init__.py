"""gymnasium and gym: spaces, the standard environments, vector environments and wrappers."""

from shape_engine.rules import Library

LIBRARY = Library("gymnasium", "gym")
