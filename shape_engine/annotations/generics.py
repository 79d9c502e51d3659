"""The type parameters of classes."""

from __future__ import annotations

import ast
from typing import TypeAlias, cast

from shape_engine import syntax
from shape_engine.machine.state import Frame
from shape_engine.objects import classes
from shape_engine.sources.module import class_index
from shape_engine.values import ClassValue, Opaque, Value

Sizes: TypeAlias = dict[object, Value]
"""What each name in some annotations stands for."""


def class_variables(cls: ClassValue) -> list[str]:
    """The names of a class's type parameters, in order."""
    names = [parameter.name for parameter in syntax.type_params(cls.node)]
    for base in cls.node.bases:
        if isinstance(base, ast.Subscript) and ast.unparse(base.value).endswith("Generic"):
            names += [child.id for child in ast.walk(base.slice) if isinstance(child, ast.Name)]
    return names


def is_described_by_fields(frame: Frame, cls: ClassValue) -> bool:
    """Whether it is a dataclass or the like, whose annotated fields are all that an instance holds."""
    if classes.is_module_class(frame, cls):
        return False
    index = class_index(cls.node)
    return classes.is_record_class(frame, cls) or (bool(index.fields) and "__init__" not in index.bindings)


def sizes_in(config: Opaque) -> Sizes:
    """The names that the annotations of an unknown object's fields share."""
    return cast("Sizes", config.children.setdefault(sizes_in, {}))
