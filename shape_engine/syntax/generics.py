"""Type parameters, which `ast` has no nodes for before Python 3.12."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from typing import Any

from shape_engine.syntax.host import parse_host
from shape_engine.syntax.nodes import Span, span_of, utf8_length


@dataclass(frozen=True, slots=True)
class TypeParam:
    name: str
    variadic: bool
    bound: ast.expr | None


def type_params(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> list[TypeParam]:
    """The parameters in `def f[B, *Xs]` or `class M[D: IntVar]`."""
    return [
        TypeParam(each.name, type(each).__name__ == "TypeVarTuple", getattr(each, "bound", None))
        for each in getattr(node, "type_params", ())
    ]


_NODE_CLASSES: dict[str, Any] = {
    kind: getattr(ast, kind, None)
    or type(kind, (ast.AST,), {"_fields": ("name", *fields), "_attributes": ast.expr._attributes})
    for kind, fields in {"TypeVar": ["bound"], "TypeVarTuple": [], "ParamSpec": []}.items()
}


def type_param_node(kind: str, name: str, span: Span, **fields: ast.expr | None) -> ast.AST:
    """The host's node of this kind, or one like it. It belongs in the `type_params` attribute of a definition."""
    node_class = _NODE_CLASSES[kind]
    node: ast.AST = node_class(name=name, **{key: fields[key] for key in fields if key in node_class._fields}, **span)
    return node


_GENERIC_HEADER = re.compile(r"^[ \t]*(?:(?:async +)?def|class) +\w+ *(\[[\w *,:.]+\])(?= *[(:])", re.M)


def parse_plain_generic(text: str, first_line: int) -> list[ast.stmt] | None:
    """Read a header with simple type parameters without paying for libcst: `[B, *Xs, D: Bound]` is a subscript too."""
    header = _GENERIC_HEADER.search(text)
    if header is None:
        return None
    start, end = header.span(1)
    line = first_line + text.count("\n", 0, start)
    try:
        body = parse_host(text[:start] + " " * utf8_length(header[1]) + text[end:], first_line)
        holder: Any = parse_host("_" * utf8_length(text[header.start() : start]) + header[1], line)[0]
    except SyntaxError:
        return None
    parameters = []
    items = holder.value.slice
    for item in items.elts if isinstance(items, ast.Tuple) else [items]:
        match item:
            case ast.Name(name):
                parameters.append(type_param_node("TypeVar", name, span_of(item), bound=None))
            case ast.Slice(ast.Name(name), ast.expr() as bound, None):
                parameters.append(type_param_node("TypeVar", name, span_of(item), bound=bound))
            case ast.Starred(ast.Name(name)):
                parameters.append(type_param_node("TypeVarTuple", name, span_of(item)))
            case _:
                return None
    definition: Any = body[-1].body[-1] if isinstance(body[-1], ast.If) else body[-1]
    if definition.lineno != line:
        return None
    definition.type_params = parameters
    return body
