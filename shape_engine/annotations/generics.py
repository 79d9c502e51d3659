"""The type parameters of classes."""

from __future__ import annotations

import ast

from shape_engine import syntax
from shape_engine.values import ClassValue


def class_variables(cls: ClassValue) -> list[str]:
    """The names of a class's type parameters, in order."""
    names = [parameter.name for parameter in syntax.type_params(cls.node)]
    for base in cls.node.bases:
        if isinstance(base, ast.Subscript) and ast.unparse(base.value).endswith("Generic"):
            names += [child.id for child in ast.walk(base.slice) if isinstance(child, ast.Name)]
    return names
