"""Builtins and the standard library. Importing this package registers them in `objects.natives`."""

from pathlib import Path

from shape_engine.objects import written
from shape_engine.stdlib import (
    command_line,
    copies,
    enums,
    expressions,
    files,
    functions,
    hosted,
    importing,
    inspection,
    iterables,
    iterators,
    libraries,
    managers,
    mappings,
    numbers,
    options,
    ordering,
    paths,
    randomness,
    records,
    reflection,
    sequences,
    sets,
    system,
    text,
)

__all__ = [
    "command_line",
    "copies",
    "enums",
    "expressions",
    "files",
    "functions",
    "hosted",
    "importing",
    "inspection",
    "iterables",
    "iterators",
    "libraries",
    "managers",
    "mappings",
    "numbers",
    "options",
    "ordering",
    "paths",
    "randomness",
    "records",
    "reflection",
    "sequences",
    "sets",
    "system",
    "text",
]

written.FILES.update({path.stem: path for path in (Path(__file__).parent / "written").glob("*.py")})
