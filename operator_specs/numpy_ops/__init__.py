"""NumPy, as it appears around a model."""

from shape_engine.rules import Library

LIBRARY = Library("numpy", version="2.4.6", is_core=True)
