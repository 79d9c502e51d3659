"""The type parameters of classes."""

from __future__ import annotations

import ast
from typing import TypeAlias, cast

from shape_engine import syntax
from shape_engine.annotations.sizes import subscript_items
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


def keys_of_variables(owner: ClassValue, cls: Value) -> dict[str, str]:
    """For each type parameter of `owner`, the name under which an instance of its subclass `cls` keeps the size.

    In `class Wide(Base[2 * D, E])`, the first of `Base` is its own even if it is called `D`, and the second is `E`.
    """
    keys = {name: name for name in class_variables(owner)}
    for base in cls.node.bases if isinstance(cls, ClassValue) and keys else ():
        if isinstance(base, ast.Subscript) and ast.unparse(base.value).rpartition(".")[2] == owner.node.name:
            for name, given in zip(list(keys), subscript_items(base), strict=False):
                keys[name] = given.id if isinstance(given, ast.Name) else f"{owner.node.name}.{name}"
    return keys


def is_described_by_fields(frame: Frame, cls: ClassValue) -> bool:
    """Whether it is a dataclass or the like, whose annotated fields are all that an instance holds."""
    if classes.is_module_class(frame, cls):
        return False
    index = class_index(cls.node)
    return classes.is_record_class(frame, cls) or (bool(index.fields) and "__init__" not in index.bindings)


def sizes_in(config: Opaque) -> Sizes:
    """The names that the annotations of an unknown object's fields share."""
    return cast("Sizes", config.children.setdefault(sizes_in, {}))
