"""From a finding to a diagnostic in the user's own names."""

from __future__ import annotations

import ast
import os
import re
from functools import cached_property

from shape_engine.codes import SEVERITIES
from shape_engine.ide.causes import shaped_at
from shape_engine.ide.labels import Labeller, dim_parts, size_options, tensor_of, text_of
from shape_engine.ide.naming import Lens
from shape_engine.ide.origins import compared, options_behind, remark_on
from shape_engine.ide.spans import excerpt, span_of
from shape_engine.ide.spelling import spell
from shape_engine.infer.views import View
from shape_engine.machine.findings import Finding
from shape_engine.places import Place
from shape_engine.results import Diagnostic, Part, Remark, Replacement, Span
from shape_engine.sources.module import Module
from shape_engine.symbolic import (
    Dim,
    Expr,
    Size,
    Symbol,
    Traced,
    Variadic,
    exactly,
    lone_symbol,
    sources_of,
    symbols_of,
)
from shape_engine.symbolic.terms import ordered
from shape_engine.values import Instance, Opaque, Tensor, Value

MAX_CALLERS = 6
MAX_VARIABLES = 4
_PLURAL_OF_ONE = re.compile(r"(?<![\w.])(1 (?:channel|feature|column|row|element|head|group|size|name|tensor))s\b")
_SYMBOLS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.MatMult: "@", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<",
    ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
}  # fmt: skip


def home_of(finding: Finding, module: Module) -> int | None:
    """The index in the finding's stack of the innermost place that lies in `module`."""
    return next((index for index, place in enumerate(finding.stack) if place.module.path == module.path), None)


def _operation(place: Place) -> str:
    module, node = place
    if isinstance(node, ast.Call):
        text = excerpt(Place(module, node.func), 200)
        is_long = isinstance(node.func, ast.Attribute) and (len(text) > 40 or "(" in text)
        return f"`.{node.func.attr}`" if isinstance(node.func, ast.Attribute) and is_long else f"`{text[:60]}`"
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.Compare):
        op = node.ops[0] if isinstance(node, ast.Compare) else node.op
        return f"`{_SYMBOLS.get(type(op), 'the operator')}{'=' * isinstance(node, ast.AugAssign)}`"
    return f"`{excerpt(place, 40)}`"


class Wording:
    def __init__(self, finding: Finding, home: int, lens: Lens, labeller: Labeller) -> None:
        self._finding = finding
        self._home = home
        self._place = finding.stack[home]
        self._lens = lens
        self._labeller = labeller
        self._stand_ins: dict[Expr, str] = {}
        """A name for each size in the message that has none."""

    def diagnostic(self, view: View | None = None) -> Diagnostic:
        finding, message = self._finding, self._finding.message
        text = _PLURAL_OF_ONE.sub(r"\1", self._sentence()).replace(" 1 axes", " 1 axis")
        layer = finding.layer
        built = layer.place if layer is not None and layer.place != finding.stack[0] and message.clash else None
        if built is not None:
            text += f"; it is built on {self._line(span_of(built))}"
        code = message.code
        if message.is_error and (options := options_behind(message)):
            code = "default-size-mismatch"
            text += f". It fails with the default{'s' * (len(options) > 1)} of {_listed([o.text for o in options])}"
        origins = self._origins(built)
        lines = [text, *self._shapes(text), *[f"{r.message}, {self._line(r.span)}" for r in origins if r.span]]
        if names := list(self._stand_ins.values()):
            lines.append(
                f"{_listed(names)} {'stand for sizes that are' if names[1:] else 'stands for a size that is'} not known"
            )
        related = [Remark("the layer is built here", span_of(built))] if built else []
        related += origins
        related += self._causes(view, [remark.span.line for remark in origins if remark.span]) if view else []
        related += [Remark("it fails here", span_of(finding.stack[0]))] if self._home else []
        callers = [place for place in finding.stack[self._home + 1 :] if isinstance(place.node, ast.expr)]
        related += [Remark(f"called from `{excerpt(place)}`", span_of(place)) for place in callers[:MAX_CALLERS]]
        severity = SEVERITIES.get(code, "error")
        span = span_of(self._place)
        return Diagnostic(
            span, code, severity, "\n  ".join(dict.fromkeys(lines)), tuple(dict.fromkeys(related)), self._fix()
        )

    def _causes(self, view: View, marked: list[int]) -> list[Remark]:
        """The assignments, on other lines than those that are `marked`, where the operands got their shapes."""
        finding, remarks = self._finding, []
        for operand in finding.operands[:MAX_VARIABLES]:
            cause = shaped_at(view.log, finding.facts, operand)
            if cause is not None and cause.node.lineno not in (*marked, self._place.node.lineno):
                place = Place(view.module, cause.node)
                remarks.append(Remark(f"`{excerpt(place)}` gets the shape {self._text(operand)} here", span_of(place)))
        return remarks

    def _sentence(self) -> str:
        finding, message = self._finding, self._finding.message
        operation = _operation(finding.stack[0])
        if finding.layer is not None and finding.is_in_chain:
            operation = f"`{self._labeller.layer(finding.layer, self._lens, in_numbers=True).text}` in {operation}"
        if self._home:
            operation += f" (inside {_operation(self._place)})"
        actual, expected = map(self._quoted, message.clash or (0, 0))
        try:
            return message.template.format(
                *map(self._quoted, message.values), op=operation, actual=actual, expected=expected
            )
        except (LookupError, ValueError, AttributeError):
            return f"{operation}: {message.template}"

    def _quoted(self, value: Value) -> str:
        """A size that is a word must not read as part of the sentence."""
        value = exactly(value) if isinstance(value, Expr) else value
        if not isinstance(value, Expr):
            return self._text(value)
        options = size_options(value, self._lens)
        options = [self._dim(self._lens.size(value))] if "?" in options else options
        return " or ".join(text if text.isdecimal() else f"`{text}`" for text in options)

    def _dim(self, dim: Dim) -> str:
        """An option's value rather than its name. A size that is not known gets a name, to be told from another."""
        if isinstance(dim, Expr) and (self._has_namesakes or lone_symbol(dim) is None):
            dim = exactly(dim)
        text = text_of(dim_parts(int(dim) if isinstance(dim, int) else dim, self._lens))
        if text != "?" or not isinstance(dim, Expr):
            return text

        def name(part: Expr) -> Part | None:
            found = self._lens.name(part)
            return found or (Part(self._stand_in(part)) if lone_symbol(part) else None)

        is_short = len(dim.terms) == 1 and all(isinstance(atom, Symbol) for atom in dim.terms[0][0])
        return text_of(spell(dim, name)) if is_short else self._stand_in(dim)

    @cached_property
    def _has_namesakes(self) -> bool:
        """Whether two batches of different sizes meet here, which only their numbers tell apart."""
        return len({s.value for s in self._batches}) > len({s.name for s in self._batches})

    @cached_property
    def _batches(self) -> set[Symbol]:
        dims = [dim for value in self._finding.operands if (tensor := tensor_of(value)) for dim in tensor.shape]
        dims += self._finding.message.clash or ()
        return {s for dim in dims if isinstance(dim, Expr) for s in dim.symbols if s.value is not None}

    def _stand_in(self, size: Expr) -> str:
        return self._stand_ins.setdefault(size, f"s{len(self._stand_ins) + 1}")

    def _text(self, value: Value) -> str:
        if isinstance(value, Opaque):
            value = tensor_of(value) or value.size()
        if isinstance(value, Tensor):
            value = value.shape
        if isinstance(value, tuple) and all(isinstance(dim, int | Expr | Variadic) for dim in value):
            return f"[{', '.join(map(self._dim, self._lens.shape(value)))}]"
        return self._dim(self._lens.size(value)) if isinstance(value, Expr) else str(value)

    def _shapes(self, sentence: str) -> list[str]:
        """The shape of each operand, under the text that gave it."""
        module = self._finding.stack[0].module
        named = [(node, tensor) for node, value in self._sources() if (tensor := tensor_of(value))]
        lines = [f"{excerpt(Place(module, node), 40)}: {self._text(tensor)}" for node, tensor in named[:MAX_VARIABLES]]
        shown = " ".join([sentence, *lines])
        operands = [self._text(tensor) for value in self._finding.operands if (tensor := tensor_of(value))]
        if not all(text in shown for text in operands):
            what = "the layer's input" if self._finding.is_in_chain else "operands" if len(operands) > 1 else "operand"
            lines.append(f"{what}: {', '.join(operands[:MAX_VARIABLES])}")
        return lines

    def _sources(self) -> list[tuple[ast.expr, Value]]:
        tensors = [value for value in self._finding.operands if tensor_of(value)]
        match self._finding.stack[0].node:
            case ast.Call(func, args, keywords):
                written = [*args, *[keyword.value for keyword in keywords]]
                found = [(source, value) for source, value in self._finding.arguments if source in written]
                has_receiver = len(tensors) > sum(tensor_of(value) is not None for _, value in found)
                is_method = isinstance(func, ast.Attribute) and has_receiver and self._finding.operands[0] is tensors[0]
                return [(func.value, tensors[0]), *found] if is_method and isinstance(func, ast.Attribute) else found
            case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right) | ast.Compare(left, _, [right]):
                return [(left, tensors[0]), (right, tensors[1])] if len(tensors) == 2 else []
            case ast.Subscript(value) | ast.Attribute(value) if tensors:
                return [(value, tensors[0])]
        return []

    def _line(self, span: Span) -> str:
        elsewhere = "" if span.path == self._place.module.path else f" of {os.path.basename(span.path)}"
        return f"line {span.line}{elsewhere}"

    def _origins(self, built: Place | None) -> list[Remark]:
        found: dict[str, Place | None] = {}
        message = self._finding.message
        for size in message.clash or ():
            if isinstance(size, Traced) and not (sources_of(size) and size == sources_of(size)[0].value):
                found[str(size)] = size.place
            elif isinstance(size, Expr):
                found |= {self._text(s.expr): s.place for s in ordered(size.symbols) if s.value is None}
        places = [(name, p) for name, p in found.items() if p and p not in (built, self._finding.stack[0])]
        remarks = [Remark(f"{name} comes from `{excerpt(p)}`", span_of(p)) for name, p in places[:MAX_VARIABLES]]
        sources = dict.fromkeys(remark_on(source) for size in compared(message) for source in sources_of(size))
        return remarks + list(sources)[:MAX_VARIABLES] + self._pinned()

    def _pinned(self) -> list[Remark]:
        """The number behind each name that has one, if the message is about it."""
        message = self._finding.message
        sizes = message.clash or [value for value in message.values if isinstance(value, Expr)]
        symbols = {symbol for size in sizes for symbol in symbols_of(size)}
        if message.code == "reshape-mismatch" or self._has_namesakes or any(s.value == 1 for s in self._batches):
            symbols |= self._batches
        return [
            Remark(f"{symbol.name} = {symbol.value}: {symbol.reason.text}", span_of(symbol.place))
            for symbol in ordered(symbols)
            if symbol.value is not None and symbol.reason and symbol.place
        ]

    def _fix(self) -> Replacement | None:
        """Correct a layer's size, where that is written as a number and what arrives is one."""
        layer, clash = self._finding.layer, self._finding.message.clash
        if layer is None or clash is None or layer.place is None or layer.place.module.path != self._place.module.path:
            return None
        actual, expected = clash
        node = _argument_holding(layer, expected)
        if node is None or not isinstance(actual, int) or any(isinstance(n, ast.Name) for n in ast.walk(node)):
            return None
        place = Place(layer.place.module, node)
        return Replacement(f"Change the layer's size from {excerpt(place)} to {actual}", span_of(place), str(actual))


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _argument_holding(layer: Instance, size: Size) -> ast.expr | None:
    """Only the first argument counts: it is the size of the input in every layer that has one."""
    first = layer.arguments[0] if layer.arguments else None
    return first[0] if first is not None and isinstance(first[1], int) and first[1] == size else None
