"""Lowers libcst's statements to those of `ast`."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Any

import libcst as cst

from shape_engine.syntax.generics import type_param_node
from shape_engine.syntax.newer.expressions import identifier, operator
from shape_engine.syntax.newer.patterns import PatternLowering
from shape_engine.syntax.nodes import Span

_HAS_TYPE_PARAMS = hasattr(ast, "TypeAlias")


class StatementLowering(PatternLowering):
    def statements(self, lines: Sequence[cst.CSTNode]) -> list[ast.stmt]:
        lowered = []
        for line in lines:
            if isinstance(line, cst.SimpleStatementLine):
                lowered += self.statements(line.body)
            else:
                lowered.append(self._simple(line) if isinstance(line, cst.BaseSmallStatement) else self._compound(line))
        return lowered

    def _simple(self, node: Any) -> Any:
        lower, at = self.expression, self.span(node)
        match node:
            case cst.Expr():
                return ast.Expr(lower(node.value), **at)
            case cst.Assign():
                return ast.Assign([self.target(each.target) for each in node.targets], lower(node.value), **at)
            case cst.AugAssign():
                return ast.AugAssign(self.target(node.target), operator(node.operator), lower(node.value), **at)
            case cst.AnnAssign():
                simple = int(isinstance(node.target, cst.Name) and not node.target.lpar)
                annotation = lower(node.annotation.annotation)
                return ast.AnnAssign(self.target(node.target), annotation, self.optional(node.value), simple, **at)
            case cst.TypeAlias():
                return self._type_alias(node)
            case cst.Return():
                return ast.Return(self.optional(node.value), **at)
            case cst.Raise():
                return ast.Raise(self.optional(node.exc), lower(node.cause.item) if node.cause else None, **at)
            case cst.Assert():
                return ast.Assert(lower(node.test), self.optional(node.msg), **at)
            case cst.Del():
                target = self.target(node.target, ast.Del)
                several = isinstance(node.target, cst.Tuple) and not node.target.lpar
                return ast.Delete(target.elts if several else [target], **at)
            case cst.Global() | cst.Nonlocal():
                return getattr(ast, type(node).__name__)([identifier(each.name) for each in node.names], **at)
            case cst.Pass() | cst.Break() | cst.Continue():
                return getattr(ast, type(node).__name__)(**at)
        match type(node).__name__.removeprefix("Lazy"):
            case "Import":
                return ast.Import(self._aliases(node.names), **at)
            case "ImportFrom":
                module = identifier(node.module) if node.module else None
                return ast.ImportFrom(module, self._aliases(node.names), len(node.relative), **at)
        raise SyntaxError(f"{type(node).__name__} is not supported")

    def _aliases(self, names: Sequence[cst.ImportAlias] | cst.ImportStar) -> list[ast.alias]:
        if isinstance(names, cst.ImportStar):
            return [ast.alias("*", None, **self.span(names))]
        renamed = [(each.name, each.asname.name if each.asname else None) for each in names]
        return [
            ast.alias(identifier(name), identifier(new) if new else None, **self.span(name, new))
            for name, new in renamed
        ]

    def _type_alias(self, node: cst.TypeAlias) -> Any:
        name, value, at = self.target(node.name), self.expression(node.value), self.span(node)
        if _HAS_TYPE_PARAMS:
            return vars(ast)["TypeAlias"](name, self._type_params(node.type_parameters), value, **at)
        return ast.Assign([name], value, **at)

    def _compound(self, node: Any) -> Any:
        lower, at = self.expression, self._block_span(node)
        kind = getattr(ast, "Async" * bool(getattr(node, "asynchronous", None)) + type(node).__name__)
        match node:
            case cst.If(orelse=cst.If() as branch):
                return kind(lower(node.test), self._body(node), [self._compound(branch)], **at)
            case cst.If() | cst.While():
                return kind(lower(node.test), self._body(node), self._body(node.orelse), **at)
            case cst.For():
                return kind(self.target(node.target), lower(node.iter), self._body(node), self._body(node.orelse), **at)
            case cst.With():
                items = [
                    ast.withitem(lower(each.item), self.target(each.asname.name) if each.asname else None)
                    for each in node.items
                ]
                return kind(items, self._body(node), **at)
            case cst.Try() | cst.TryStar():
                handlers = [self._handler(each) for each in node.handlers]
                return kind(self._body(node), handlers, self._body(node.orelse), self._body(node.finalbody), **at)
            case cst.Match():
                cases = [
                    ast.match_case(self.pattern(each.pattern), self.optional(each.guard), self._body(each))
                    for each in node.cases
                ]
                return kind(lower(node.subject), cases, **at)
        decorators = [lower(each.decorator) for each in node.decorators]
        if isinstance(node, cst.ClassDef):
            bases, keywords = self.arguments([*node.bases, *node.keywords])
            definition = kind(identifier(node.name), bases, keywords, self._body(node), decorators, **at)
        else:
            returns = lower(node.returns.annotation) if node.returns else None
            parameters = self.parameters(node.params)
            definition = kind(identifier(node.name), parameters, self._body(node), decorators, returns, **at)
        if node.type_parameters or _HAS_TYPE_PARAMS:
            definition.type_params = self._type_params(node.type_parameters)
        return definition

    def _body(self, clause: Any) -> list[ast.stmt]:
        return self.statements(clause.body.body) if clause else []

    def _handler(self, node: cst.ExceptHandler | cst.ExceptStarHandler) -> ast.ExceptHandler:
        name = identifier(node.name.name) if node.name else None
        return ast.ExceptHandler(self.optional(node.type), name, self._body(node), **self._block_span(node))

    def _type_params(self, given: cst.TypeParameters | None) -> list[ast.AST]:
        lowered = []
        for each in given.params if given else ():
            parameter, bound = each.param, getattr(each.param, "bound", None)
            at = self.outer_span(each, each.default or bound or parameter.name)
            fields = {"bound": self.optional(bound), "default_value": self.optional(each.default)}
            lowered.append(type_param_node(type(parameter).__name__, identifier(parameter.name), at, **fields))
        return lowered

    def _block_span(self, node: cst.CSTNode) -> Span:
        last: Any = node
        while not isinstance(last, cst.BaseSmallStatement):
            parts = (getattr(last, name, None) for name in ("finalbody", "orelse", "handlers", "cases", "body"))
            last = next(part for part in parts if part)
            last = last[-1] if isinstance(last, Sequence) else last
        return self.semicolon_span(node, last)
