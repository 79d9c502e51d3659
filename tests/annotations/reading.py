"""Reads annotations against a few lines of imports, and spells contracts so that tests can compare text."""

import ast
import builtins

from hypothesis import strategies as st

from shape_engine import annotations as a

PRELUDE = """
import collections.abc, dataclasses, jaxtyping, numpy as np, numpy.typing as npt, shape_extensions as se, torch, typing
import tensorflow as tf, typing_extensions
from typing import Annotated, Any, Callable, ClassVar, Dict, Final, List, Literal, Optional, Sequence, Tuple, Type
from typing import Union, Unpack
from torch import Tensor, nn
from shapelens.typing import Dim
from jaxtyping import Array, Bool, Float, Float32, Int, Shaped
from shape_extensions import Elements, IntTuple
from torchtyping import TensorType, is_named
"""

_BITS = [
    *"()[],,  xB3*-:`#\0é",
    "(B, T)",
    "[N, 3]",
    " x ",
    "->",
    "...",
    " or ",
    "shape ",
    "x: ",
    "Input:",
    "\n",
    "\n    ",
]
PROSE = st.lists(st.sampled_from(_BITS), max_size=14).map("".join)


class FileNames:
    def __init__(self, text):
        self.imports, self.aliases = {}, {}
        for node in ast.parse(text).body:
            if isinstance(node, ast.Assign):
                self.aliases[node.targets[0].id] = node.value
            elif isinstance(node, ast.ImportFrom):
                self.imports |= {each.asname or each.name: f"{node.module}.{each.name}" for each in node.names}
            else:
                for each in node.names:
                    top = each.name.partition(".")[0]
                    self.imports[each.asname or top] = each.name if each.asname else top

    def qualified(self, node):
        if isinstance(node, ast.Attribute):
            owner = self.qualified(node.value)
            return owner and f"{owner}.{node.attr}"
        if not isinstance(node, ast.Name):
            return None
        return self.imports.get(node.id) or (f"builtins.{node.id}" if hasattr(builtins, node.id) else None)

    def alias(self, node):
        return (self.aliases[node.id], self) if isinstance(node, ast.Name) and node.id in self.aliases else None

    def is_shape_variable(self, name):
        return name == "S"


def read(annotation, definitions="", prelude=PRELUDE):
    return a.read_annotation(ast.parse(annotation, mode="eval").body, FileNames(prelude + definitions))


def spell_axis(axis):
    mark = "#" * axis.may_be_one
    if isinstance(axis, a.Axes):
        return mark + (f"*{axis.name}" if axis.name else "...")
    return mark + (ast.unparse(axis.size) if axis.size else "?")


def spell_shape(shape):
    return None if shape is None else f"[{', '.join(map(spell_axis, shape))}]"


def spell(contract):
    match contract:
        case a.TensorContract(shape, _, kind):
            return kind.partition(".")[2] + (spell_shape(shape) or "")
        case a.SizeContract(size):
            return f"Dim[{ast.unparse(size) if size else '?'}]"
        case a.PlainContract(name):
            return name
        case a.InstanceContract(cls, arguments):
            return f"<{ast.unparse(cls)}>" + (spell_shape(arguments) if arguments else "")
        case a.TupleContract(items):
            return f"({', '.join(map(spell, items))})"
        case a.SequenceContract(item):
            return f"many {spell(item)}"
        case a.UnionContract(options):
            return " | ".join(map(spell, options))
    assert contract is None
    return "nothing"
