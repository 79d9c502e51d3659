"""What a module's names mean, as far as its imports say. Nothing is evaluated."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Collection

from shape_engine.sources.loader import NEVER_READ, Loader
from shape_engine.sources.module import Binding, Module

MAX_HOPS = 8
_ANNOTATION_LIBRARIES = frozenset(("jaxtyping", "torchtyping", "beartype"))


class StaticNames:
    """The `Names` that annotations are read with."""

    def __init__(
        self, loader: Loader, libraries: Collection[str], module: Module, shape_variables: Collection[str] = ()
    ) -> None:
        self._loader = loader
        self._libraries = libraries
        self._module = module
        self._shape_variables = shape_variables

    def qualified(self, node: ast.expr) -> str | None:
        found = self._resolve(node)
        return found if isinstance(found, str) else None

    def alias(self, node: ast.expr) -> tuple[ast.expr, StaticNames] | None:
        found = self._resolve(node)
        if isinstance(found, tuple):
            module, statement = found
            is_assigned = isinstance(statement, ast.Assign | ast.AnnAssign)
            value = getattr(statement, "value", None)
            is_text = isinstance(value, ast.Constant) and isinstance(value.value, str)
            if is_assigned and value is not None and (is_text or isinstance(value, _TYPE_EXPRESSIONS)):
                return value, StaticNames(self._loader, self._libraries, module, self._shape_variables)
        return None

    def is_shape_variable(self, name: str) -> bool:
        return name in self._shape_variables

    def _resolve(self, node: ast.expr) -> str | Module | tuple[Module, ast.stmt] | None:
        if isinstance(node, ast.Name):
            found = self._member(self._module, node.id, MAX_HOPS)
            return f"builtins.{node.id}" if found is None and hasattr(builtins, node.id) else found
        if isinstance(node, ast.Attribute):
            owner = self._resolve(node.value)
            if isinstance(owner, Module):
                return self._member(owner, node.attr, MAX_HOPS) or self._loader.submodule(owner, node.attr)
            return f"{owner}.{node.attr}" if isinstance(owner, str) else None
        return None

    def _member(self, module: Module, name: str, hops: int) -> str | Module | tuple[Module, ast.stmt] | None:
        bindings = module.index.bindings.get(name)
        if bindings:
            return self._follow(module, bindings[-1], hops)
        for star in module.index.star_imports if hops and module is self._module else ():
            origin = self._origin(module, star.level, star.module)
            if isinstance(origin, Module) and origin.exports(name) and (found := self._member(origin, name, hops - 1)):
                return found
            if origin == "typing" and name[0].isupper():
                return f"typing.{name}"
        return None

    def _follow(self, module: Module, binding: Binding, hops: int) -> str | Module | tuple[Module, ast.stmt] | None:
        statement, alias = binding
        if alias is None or hops == 0:
            return module, statement
        if not isinstance(statement, ast.ImportFrom):
            return self._origin(module, 0, alias.name if alias.asname else alias.name.partition(".")[0])
        origin = self._origin(module, statement.level, statement.module)
        if isinstance(origin, Module):
            return self._member(origin, alias.name, hops - 1) or self._loader.submodule(origin, alias.name)
        return origin and f"{origin}.{alias.name}"

    def _origin(self, module: Module, level: int, name: str | None) -> str | Module | None:
        if level or name is None:
            return self._loader.relative(module, level, name)
        root = name.partition(".")[0]
        if root in self._libraries or root in NEVER_READ or root in _ANNOTATION_LIBRARIES:
            return name
        return self._loader.absolute(name) or name


_TYPE_EXPRESSIONS = (ast.Subscript, ast.BinOp, ast.Name, ast.Attribute, ast.JoinedStr)
