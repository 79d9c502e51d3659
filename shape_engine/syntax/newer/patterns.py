"""Lowers libcst's `case` patterns to those of `ast`."""

from __future__ import annotations

import ast
from typing import Any

import libcst as cst

from shape_engine.syntax.newer.expressions import ExpressionLowering, identifier


class PatternLowering(ExpressionLowering):
    def pattern(self, node: cst.CSTNode) -> ast.pattern:
        lower = self.pattern
        match node:
            case cst.MatchSequenceElement():
                return lower(node.value)
            case cst.MatchValue():
                return ast.MatchValue(self.expression(node.value), **self.span(node.value))
            case cst.MatchSingleton():
                constant: Any = self.expression(node.value)
                return ast.MatchSingleton(constant.value, **self.span(node.value))
            case cst.MatchStar():
                return ast.MatchStar(_bound_name(node.name), **self.star_span(node))
            case cst.MatchList(lbracket=cst.LeftSquareBracket() as left, rbracket=cst.RightSquareBracket() as right):
                return ast.MatchSequence([lower(each) for each in node.patterns], **self.span(left, right))
            case cst.MatchList() | cst.MatchTuple():
                at = self.items_span(node, node.patterns)
                return ast.MatchSequence([lower(each) for each in node.patterns], **at)
            case cst.MatchMapping(elements=pairs):
                keys, values = [self.expression(pair.key) for pair in pairs], [lower(pair.pattern) for pair in pairs]
                return ast.MatchMapping(keys, values, _bound_name(node.rest), **self.span(node.lbrace, node.rbrace))
            case cst.MatchClass(kwds=named):
                return ast.MatchClass(
                    self.expression(node.cls),
                    [lower(each) for each in node.patterns],
                    [identifier(each.key) for each in named],
                    [lower(each.pattern) for each in named],
                    **self.span(node),
                )
            case cst.MatchAs():
                inner = lower(node.pattern) if node.pattern else None
                return ast.MatchAs(inner, _bound_name(node.name), **self.span(node))
            case cst.MatchOr(patterns=options):
                at = self.outer_span(options[0].pattern, options[-1].pattern)
                return ast.MatchOr([lower(option.pattern) for option in options], **at)
        raise SyntaxError(f"{type(node).__name__} is not supported")


def _bound_name(name: cst.Name | None) -> str | None:
    return identifier(name) if name and name.value != "_" else None
