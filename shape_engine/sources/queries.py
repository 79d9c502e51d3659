"""Questions about a piece of source that its syntax answers."""

from __future__ import annotations

import ast

from shape_engine.sources.module import Definition


def decorator_names(node: Definition) -> list[str]:
    """The last name of each decorator: `dataclass` for `@dataclasses.dataclass(frozen=True)`."""
    callees = (d.func if isinstance(d, ast.Call) else d for d in node.decorator_list)
    return [c.attr if isinstance(c, ast.Attribute) else c.id if isinstance(c, ast.Name) else "" for c in callees]


def mentioned_names(node: ast.AST) -> frozenset[str]:
    return frozenset(child.id for child in ast.walk(node) if isinstance(child, ast.Name))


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
