"""From the words that a user writes to a scenario."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence

from shape_engine.results import Input, Scenario

FLOATS = ("float32", "bfloat16", "float16", "float64")
_DTYPES = (*FLOATS, "int64", "int32", "int16", "int8", "uint8", "bool", "complex64", "complex128")
_SYNONYMS = {
    "float": "float32", "double": "float64", "half": "float16", "long": "int64", "int": "int32",
    "fp32": "float32", "fp16": "float16", "bf16": "bfloat16",
}  # fmt: skip
_SIZE = re.compile(r"[0-9]{1,18}")


class BadRequest(Exception):
    """The message says what to write."""


def split_target(text: str) -> tuple[str, str | None]:
    """`model.py:GPT` is a file and a name in it."""
    path, _, name = text.rpartition(":")
    is_named = path and all(part.isidentifier() for part in name.split(".")) and not os.path.exists(text)
    return (path, name) if is_named else (text, None)


def read_dtype(text: str, allowed: Sequence[str] = _DTYPES) -> str:
    name = text.strip().removeprefix("torch.")
    if (name := _SYNONYMS.get(name, name)) not in allowed:
        raise BadRequest(f"{text!r} is not one of the dtypes {', '.join(allowed)}")
    return name


def read_input(text: str) -> Input:
    """`[NAME=]SIZE,SIZE,...[:DTYPE]`."""
    name, is_named, rest = text.rpartition("=")
    sizes, is_typed, dtype = rest.partition(":")
    inner = sizes.strip().strip("[]()").strip().removesuffix(",")
    words = [word.strip() for word in inner.split(",")] if inner else []
    is_sound = all(_SIZE.fullmatch(word) or word.isidentifier() for word in words) and rest.strip()
    if not is_sound or (is_named and not name.isidentifier()):
        raise BadRequest(f"{text!r} is not an input; write one like 8,3,224,224 or B,T:int64 or mask=8,256:bool")
    shape = tuple(word if word.isidentifier() else int(word) for word in words)
    return Input(shape, read_dtype(dtype) if is_typed else "float32", name or None)


def read_argument(text: str) -> tuple[str, str]:
    name, is_pair, value = text.partition("=")
    if not is_pair or not name.isidentifier():
        raise BadRequest(f"{text!r} is not an argument; write NAME=VALUE, such as depth=12")
    return name, value


def read_scenario(
    target: str | None, arguments: Sequence[str], inputs: Sequence[str], argv: Sequence[str], dtype: str | None
) -> Scenario:
    if target is None and (arguments or inputs):
        raise BadRequest("inputs and arguments are for one model of the file; name it, as in model.py:Net")
    tensors = tuple(map(read_input, inputs))
    names = [tensor.name for tensor in tensors if tensor.name]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise BadRequest(f"the input `{repeated}` is given twice")
    pairs = tuple(dict(map(read_argument, arguments)).items())
    return Scenario(target, pairs, tensors, tuple(argv), None if dtype is None else read_dtype(dtype, FLOATS))


def read_line(target: str, text: str) -> Scenario:
    """What a user types into an editor: inputs, and `--arg NAME=VALUE`, quoted as for a shell."""
    try:
        words = iter(shlex.split(text))
    except ValueError:
        raise BadRequest("a quotation mark is not closed") from None
    given: dict[str, list[str]] = {"--arg": [], "--input": []}
    for word in words:
        option, value = (word, next(words, "")) if word in given else ("--input", word)
        given[option].append(value)
    if empty := next((name for name, value in map(read_argument, given["--arg"]) if not value), None):
        raise BadRequest(f"the argument `{empty}` has no value")
    return read_scenario(target, given["--arg"], given["--input"], (), None)


def line_of(scenario: Scenario) -> str:
    """What `read_line` reads as this scenario."""
    words = [
        f"{each.name}=" * bool(each.name)
        + ",".join(map(str, each.shape))
        + f":{each.dtype}" * (each.dtype != "float32")
        for each in scenario.inputs
    ]
    return " ".join([*words, *(f"--arg {shlex.quote(f'{name}={value}')}" for name, value in scenario.arguments)])
