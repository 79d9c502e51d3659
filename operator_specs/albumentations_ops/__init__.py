"""albumentations: transforms of arrays, which are passed and returned by name."""

from shape_engine.rules import Library

LIBRARY = Library("albumentations", version="2.0.8")
