"""Decorators that write a docstring and do nothing else. They can be long, and no value depends on them."""

from __future__ import annotations

import ast

from shape_engine.sources.module import Module, statements
from shape_engine.sources.queries import mentioned_names, named_parameters


def only_documents(module: Module, node: ast.AST) -> bool:
    """Whether the function hands its argument back, or makes one that does, having set only its `__doc__`."""
    if (only_documents, node) not in module.memo:
        reading = _Reading(module)
        is_passive = isinstance(node, ast.FunctionDef) and reading.hands_back(node, {})
        module.memo[only_documents, node] = is_passive and reading.documents
    return bool(module.memo[only_documents, node])


class _Reading:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._seen: set[ast.AST] = set()
        self.documents = False

    def hands_back(self, node: ast.FunctionDef, outer: dict[str, ast.FunctionDef]) -> bool:
        if node in self._seen:
            return True
        self._seen.add(node)
        body, subject = list(statements(node.body)), next((p.arg for p in named_parameters(node)), None)
        functions = outer | {inner.name: inner for inner in body if isinstance(inner, ast.FunctionDef)}
        results = [statement.value for statement in body if isinstance(statement, ast.Return)]
        return (
            bool(results)
            and not node.decorator_list
            and all(self._is_harmless(statement, subject) for statement in body)
            and all(self._is_subject(result, subject, functions) for result in results)
        )

    def _is_harmless(self, statement: ast.stmt, subject: str | None) -> bool:
        match statement:
            case ast.Assign([ast.Attribute(_, "__doc__")]) | ast.AugAssign(ast.Attribute(_, "__doc__")):
                self.documents = True
                return True
            case ast.Assign(targets):
                parts = (part for target in targets for part in getattr(target, "elts", (target,)))
                return all(isinstance(part, ast.Name) and part.id != subject for part in parts)
            case ast.AugAssign(target) | ast.AnnAssign(target):
                return isinstance(target, ast.Name)
            case ast.Expr(value):
                is_printed = isinstance(value, ast.Call) and getattr(value.func, "id", None) == "print"
                return is_printed or subject not in mentioned_names(value)
        return not isinstance(statement, ast.Global | ast.Nonlocal | ast.Delete)

    def _is_subject(self, result: ast.expr | None, subject: str | None, functions: dict[str, ast.FunctionDef]) -> bool:
        match result:
            case ast.Name(name):
                return name == subject or (name in functions and self.hands_back(functions[name], functions))
            case ast.Call(ast.Name(name), [ast.Name(first), *_]) if first == subject:
                bindings = self._module.index.bindings.get(name, ())
                callee = functions.get(name) or (bindings[0].statement if len(bindings) == 1 else None)
                return isinstance(callee, ast.FunctionDef) and self.hands_back(callee, functions)
        return False
