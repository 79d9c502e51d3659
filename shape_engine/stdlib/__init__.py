"""Builtins and the standard library. Importing this package registers them in `objects.natives`."""

from shape_engine.stdlib import iterables, mappings, numbers, options, reflection, sequences, text

__all__ = ["iterables", "mappings", "numbers", "options", "reflection", "sequences", "text"]
