"""Lowers libcst's expressions to those of `ast`."""

from __future__ import annotations

import ast
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import libcst as cst

from shape_engine.syntax.host import parse_host
from shape_engine.syntax.newer.positions import Positions
from shape_engine.syntax.nodes import Span

_RENAMED_OPERATORS = {
    "Subtract": "Sub",
    "Multiply": "Mult",
    "MatrixMultiply": "MatMult",
    "Divide": "Div",
    "FloorDivide": "FloorDiv",
    "Modulo": "Mod",
    "Power": "Pow",
    "LeftShift": "LShift",
    "RightShift": "RShift",
    "Plus": "UAdd",
    "Minus": "USub",
    "BitInvert": "Invert",
    "Equal": "Eq",
    "NotEqual": "NotEq",
    "LessThan": "Lt",
    "LessThanEqual": "LtE",
    "GreaterThan": "Gt",
    "GreaterThanEqual": "GtE",
}
_KEYWORD_CONSTANTS = {"True": True, "False": False, "None": None}
_STRINGS = (cst.SimpleString, cst.ConcatenatedString, cst.FormattedString, cst.TemplatedString)


def operator(node: cst.CSTNode) -> Any:
    name = type(node).__name__.removesuffix("Assign")
    return getattr(ast, _RENAMED_OPERATORS.get(name, name))()


def identifier(name: cst.CSTNode) -> str:
    """A name, or a dotted one."""
    if isinstance(name, cst.Attribute):
        return f"{identifier(name.value)}.{identifier(name.attr)}"
    return unicodedata.normalize("NFKC", cst.ensure_type(name, cst.Name).value)


def _literal(text: str, line: int = 1, column: int = 0) -> Any:
    """The host's own node for a literal at this place."""
    statement: Any = parse_host(f"(\n{' ' * column}{text})", line - 1)[0]
    return statement.value


class ExpressionLowering(Positions):
    def optional(self, node: cst.CSTNode | None) -> ast.expr | None:
        return self.expression(node) if node else None

    def expression(self, node: cst.CSTNode) -> ast.expr:
        lower, at = self.expression, self.span(node)
        match node:
            case cst.Name(value=name) if name in _KEYWORD_CONSTANTS:
                return ast.Constant(_KEYWORD_CONSTANTS[name], None, **at)
            case cst.Name():
                return ast.Name(identifier(node), ast.Load(), **at)
            case cst.Ellipsis():
                return ast.Constant(..., None, **at)
            case cst.Integer() | cst.Float() | cst.Imaginary():
                return ast.Constant(_literal(node.value).value, None, **at)
            case cst.Attribute():
                return ast.Attribute(lower(node.value), identifier(node.attr), ast.Load(), **at)
            case cst.Subscript():
                return ast.Subscript(lower(node.value), self._index(node), ast.Load(), **at)
            case cst.Call():
                return self._call(node)
            case cst.UnaryOperation():
                return ast.UnaryOp(operator(node.operator), lower(node.expression), **at)
            case cst.BinaryOperation():
                return ast.BinOp(lower(node.left), operator(node.operator), lower(node.right), **at)
            case cst.BooleanOperation():
                return ast.BoolOp(operator(node.operator), [lower(each) for each in _operands(node)], **at)
            case cst.Comparison(comparisons=links):
                operators = [operator(link.operator) for link in links]
                return ast.Compare(lower(node.left), operators, [lower(link.comparator) for link in links], **at)
            case cst.IfExp():
                return ast.IfExp(lower(node.test), lower(node.body), lower(node.orelse), **at)
            case cst.Lambda():
                return ast.Lambda(self.parameters(node.params), lower(node.body), **at)
            case cst.NamedExpr():
                return ast.NamedExpr(self.target(node.target), lower(node.value), **at)
            case cst.Await():
                return ast.Await(lower(node.expression), **at)
            case cst.Yield(value=cst.From(item=item)):
                return ast.YieldFrom(lower(item), **at)
            case cst.Yield():
                return ast.Yield(self.optional(node.value), **at)
        return self._string(node) if isinstance(node, _STRINGS) else self._collection(node)

    def _collection(self, node: cst.CSTNode) -> ast.expr:
        lower, at = self.expression, self.span(node)
        match node:
            case cst.Element():
                return lower(node.value)
            case cst.StarredElement():
                return ast.Starred(lower(node.value), ast.Load(), **self.outer_span(node, node.value))
            case cst.Tuple(elements=items):
                return ast.Tuple([lower(item) for item in items], ast.Load(), **self.items_span(node, items))
            case cst.List(elements=items):
                return ast.List([lower(item) for item in items], ast.Load(), **at)
            case cst.Set(elements=items):
                return ast.Set([lower(item) for item in items], **at)
            case cst.Dict(elements=pairs):
                keys = [self.optional(getattr(pair, "key", None)) for pair in pairs]
                return ast.Dict(keys, [lower(pair.value) for pair in pairs], **at)
            case cst.ListComp():
                return ast.ListComp(lower(node.elt), self._loops(node.for_in), **at)
            case cst.SetComp():
                return ast.SetComp(lower(node.elt), self._loops(node.for_in), **at)
            case cst.DictComp():
                return ast.DictComp(lower(node.key), lower(node.value), self._loops(node.for_in), **at)
            case cst.GeneratorExp():
                at = self.items_span(node, ()) if node.lpar else at
                return ast.GeneratorExp(lower(node.elt), self._loops(node.for_in), **at)
        raise SyntaxError(f"{type(node).__name__} is not supported")

    def target(self, node: cst.CSTNode, context: type[ast.expr_context] = ast.Store) -> Any:
        lowered = self.expression(node)
        pending = [lowered]
        for each in pending:
            if not isinstance(each, ast.Name | ast.Attribute | ast.Subscript | ast.Starred | ast.Tuple | ast.List):
                raise SyntaxError("cannot assign to this")
            each.ctx = context()
            pending += [each.value] if isinstance(each, ast.Starred) else getattr(each, "elts", [])
        return lowered

    def parameters(self, node: cst.Parameters) -> ast.arguments:
        def lower(parameter: cst.Param) -> ast.arg:
            annotation = parameter.annotation.annotation if parameter.annotation else None
            at = self.outer_span(parameter.name, annotation or parameter.name)
            return ast.arg(identifier(parameter.name), self.optional(annotation), None, **at)

        return ast.arguments(
            posonlyargs=[lower(each) for each in node.posonly_params],
            args=[lower(each) for each in node.params],
            vararg=lower(node.star_arg) if isinstance(node.star_arg, cst.Param) else None,
            kwonlyargs=[lower(each) for each in node.kwonly_params],
            kw_defaults=[self.optional(each.default) for each in node.kwonly_params],
            kwarg=lower(node.star_kwarg) if node.star_kwarg else None,
            defaults=[self.expression(each.default) for each in (*node.posonly_params, *node.params) if each.default],
        )

    def arguments(self, given: Sequence[cst.Arg]) -> tuple[list[ast.expr], list[ast.keyword]]:
        positional: list[ast.expr] = []
        keywords = []
        for argument in given:
            value, at = self.expression(argument.value), self.outer_span(argument, argument.value)
            if argument.keyword or argument.star == "**":
                keywords.append(ast.keyword(identifier(argument.keyword) if argument.keyword else None, value, **at))
            else:
                positional.append(ast.Starred(value, ast.Load(), **at) if argument.star else value)
        return positional, keywords

    def _call(self, node: cst.Call) -> ast.Call:
        positional, keywords = self.arguments(node.args)
        if positional and isinstance(only := node.args[0].value, cst.GeneratorExp) and not only.lpar:
            positional[0].__dict__.update(self.call_parentheses(node))
        return ast.Call(self.expression(node.func), positional, keywords, **self.span(node))

    def _index(self, node: cst.Subscript) -> ast.expr:
        items = [self._slice(element.slice) for element in node.slice]
        if len(items) == 1 and not isinstance(node.slice[0].comma, cst.Comma) and not isinstance(items[0], ast.Starred):
            return items[0]
        last = node.slice[-1]
        end = last.comma if isinstance(last.comma, cst.Comma) else _slice_end(last.slice)
        return ast.Tuple(items, ast.Load(), **self.outer_span(node.slice[0].slice, end))

    def _slice(self, node: cst.BaseSlice) -> ast.expr:
        if isinstance(node, cst.Slice):
            at = self.outer_span(node.lower or node.first_colon, _slice_end(node))
            return ast.Slice(self.optional(node.lower), self.optional(node.upper), self.optional(node.step), **at)
        index = cst.ensure_type(node, cst.Index)
        value = self.expression(index.value)
        return ast.Starred(value, ast.Load(), **self.outer_span(index, index.value)) if index.star else value

    def _loops(self, loop: cst.CompFor | None) -> list[ast.comprehension]:
        loops = []
        while loop:
            tests = [self.expression(each.test) for each in loop.ifs]
            is_async = int(loop.asynchronous is not None)
            loops.append(ast.comprehension(self.target(loop.target), self.expression(loop.iter), tests, is_async))
            loop = loop.inner_for_in
        return loops

    def _string(self, node: cst.CSTNode) -> Any:
        """The host reads what it can. A t-string becomes an f-string, which `ast` has in every version."""
        at = self.span(node)
        try:
            return _literal(self.text(node), at["lineno"], at["col_offset"])
        except SyntaxError:
            if isinstance(node, cst.SimpleString):
                raise
        return _joined(self._string_parts(node), at)

    def _string_parts(self, node: Any) -> Iterator[ast.expr]:
        while isinstance(node, cst.ConcatenatedString):
            yield from self._string_parts(node.left)
            node = node.right
        if isinstance(node, cst.SimpleString):
            yield self._string(node)
        else:
            yield from self._fields(node.parts, "r" * ("r" in node.start.lower()), node.end)

    def _fields(self, parts: Sequence[Any], raw: str, quote: str) -> Iterator[ast.expr]:
        for part in parts:
            at = self.span(part)
            if isinstance(part, cst.FormattedStringText | cst.TemplatedStringText):
                # The space keeps a last backslash or quote away from the closing quote.
                text = _literal(f"{raw}{quote}{part.value} {quote}").value[:-1]
                yield ast.Constant(text.replace("{{", "{").replace("}}", "}"), None, **at)
                continue
            conversion = ord(part.conversion) if part.conversion else -1
            if part.equal:
                echoed = (part.whitespace_before_expression, part.expression, part.equal)
                yield ast.Constant("".join(map(cst.Module([]).code_for_node, echoed)), None, **at)
                conversion = ord("r") if conversion < 0 and part.format_spec is None else conversion
            spec = None if part.format_spec is None else _joined(self._fields(part.format_spec, raw, quote), at)
            yield ast.FormattedValue(self.expression(part.expression), conversion, spec, **at)


def _joined(parts: Iterator[ast.expr], at: Span) -> ast.JoinedStr:
    values: list[Any] = []
    for part in parts:
        if isinstance(part, ast.Constant) and values and isinstance(last := values[-1], ast.Constant):
            last.value, last.end_lineno, last.end_col_offset = (
                f"{last.value!s}{part.value!s}",
                part.end_lineno,
                part.end_col_offset,
            )
        elif not isinstance(part, ast.Constant) or part.value:
            values.append(part)
    return ast.JoinedStr(values, **at)


def _operands(node: cst.BooleanOperation) -> list[cst.BaseExpression]:
    """libcst nests `a and b and c` to the left, where `ast` lists it."""
    operands = [node.right]
    while (
        isinstance(left := node.left, cst.BooleanOperation)
        and not left.lpar
        and type(left.operator) is type(node.operator)
    ):
        node = left
        operands.append(node.right)
    return [node.left, *reversed(operands)]


def _slice_end(node: cst.BaseSlice) -> cst.CSTNode:
    if isinstance(node, cst.Slice):
        second_colon = node.second_colon if isinstance(node.second_colon, cst.Colon) else None
        return node.step or second_colon or node.upper or node.first_colon
    return cst.ensure_type(node, cst.Index).value
