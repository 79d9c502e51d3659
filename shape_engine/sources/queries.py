"""Questions about a piece of source that its syntax answers."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from shape_engine.sources.module import Definition, statements


def decorator_names(node: Definition) -> list[str]:
    """The last name of each decorator: `dataclass` for `@dataclasses.dataclass(frozen=True)`."""
    callees = (d.func if isinstance(d, ast.Call) else d for d in node.decorator_list)
    return [c.attr if isinstance(c, ast.Attribute) else c.id if isinstance(c, ast.Name) else "" for c in callees]


def mentioned_names(node: ast.AST) -> frozenset[str]:
    return frozenset(child.id for child in ast.walk(node) if isinstance(child, ast.Name))


def spelled_names(node: ast.AST) -> frozenset[str]:
    """The names, and those of attributes."""
    named = (child for child in ast.walk(node) if isinstance(child, ast.Name | ast.Attribute))
    return frozenset(child.id if isinstance(child, ast.Name) else child.attr for child in named)


def called_names(node: ast.AST) -> frozenset[str]:
    """The name that each callee starts with."""
    return _roots(child.func for child in ast.walk(node) if isinstance(child, ast.Call))


def changed_names(node: ast.AST) -> frozenset[str]:
    """The names whose attributes or items are set, or whose methods are called for their effect."""
    targets: list[ast.expr] = []
    for child in _inner_statements(node):
        match child:
            case ast.Assign() | ast.Delete():
                targets += [target for target in child.targets if not isinstance(target, ast.Name)]
            case ast.AnnAssign(target) | ast.AugAssign(target) if not isinstance(target, ast.Name):
                targets.append(target)
            case ast.Expr(ast.Call(ast.Name("setattr"), [owner, *_])) | ast.Expr(ast.Call(ast.Attribute(owner))):
                targets.append(owner)
    return _roots(targets)


def _inner_statements(node: ast.AST) -> Iterator[ast.stmt]:
    for inner in statements([node]) if isinstance(node, ast.stmt) else ():
        yield inner
        for member in inner.body if isinstance(inner, Definition) else ():
            yield from _inner_statements(member)


def _roots(nodes: Iterable[ast.expr]) -> frozenset[str]:
    found: set[str] = set()
    for node in nodes:
        while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
            node = node.func if isinstance(node, ast.Call) else node.value
        if isinstance(node, ast.Name):
            found.add(node.id)
    return frozenset(found)


def named_parameters(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[ast.arg]:
    """The named parameters."""
    return node.args.posonlyargs + node.args.args + node.args.kwonlyargs


def default_nodes(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> dict[str, ast.expr]:
    signature = node.args
    positional = signature.posonlyargs + signature.args
    pairs = [
        *zip(positional[len(positional) - len(signature.defaults) :], signature.defaults, strict=True),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    ]
    return {parameter.arg: default for parameter, default in pairs if default is not None}


def last_line(node: ast.stmt | ast.expr | ast.arg) -> int:
    return node.end_lineno or node.lineno


def unpacked_calls(tree: ast.Module) -> frozenset[tuple[str, int]]:
    """For each `a, b = x.method()`: the method's name, and the number of targets."""
    found = set()
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Call(ast.Attribute(_, name))):
                if not any(isinstance(target, ast.Starred) for target in targets):
                    found.add((name, len(targets)))
    return frozenset(found)
