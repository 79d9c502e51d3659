"""Builtins and the standard library. Importing this package registers them in `objects.natives`."""

from shape_engine.stdlib import (
    importing,
    iterables,
    mappings,
    numbers,
    options,
    paths,
    reflection,
    sequences,
    system,
    text,
)

__all__ = [
    "importing",
    "iterables",
    "mappings",
    "numbers",
    "options",
    "paths",
    "reflection",
    "sequences",
    "system",
    "text",
]
