"""What is shown for the name or the expression under the cursor."""

from __future__ import annotations

import ast
import contextlib
from dataclasses import replace

from shape_engine.guesses import words_of
from shape_engine.ide.labels import dim_parts, size_options, tensor_of, text_of
from shape_engine.ide.naming import Lens
from shape_engine.ide.origins import values_of
from shape_engine.ide.presentation import Presentation
from shape_engine.ide.requirements import requirements
from shape_engine.ide.spans import excerpt, span_of
from shape_engine.ide.spelling import Unnamed, spell
from shape_engine.infer.log import Sighting
from shape_engine.places import Node, Place, Reason
from shape_engine.results import Hover, Label, Part, Remark, Span
from shape_engine.sources.module import Module
from shape_engine.sources.queries import last_line
from shape_engine.symbolic import (
    Dim,
    Expr,
    Role,
    Size,
    Sourced,
    Symbol,
    Variadic,
    default_of,
    evaluate,
)
from shape_engine.symbolic.terms import ordered
from shape_engine.values import External, Instance, ListValue, Opaque, Value, alternatives, basis_of, flattened

ASSUMES = "Assumes that"
MAX_LINES = 12
MAX_OPTIONS_TEXT = 80


def hover(shown: Presentation, line: int, column: int) -> Hover | None:
    view = shown.view
    function = view.unit.node
    if function is not None and contains(span := span_of(Place(view.module, function)), line, column):
        return _of_function(shown, span)
    around: dict[Node, list[Sighting]] = {}
    for sighting in view.log.sightings:
        if sighting.node.lineno <= line <= last_line(sighting.node) and sighting.kind != "return":
            around.setdefault(sighting.node, []).append(sighting)
    spans = [(span, node) for node in around if contains(span := span_of(Place(view.module, node)), line, column)]
    spans.sort(key=lambda pair: (pair[0].end_line, pair[0].end_column, -pair[0].line, -pair[0].column))
    for position, (span, node) in enumerate(spans):
        sightings = [s for s in around[node] if s.kind != "expression"] or around[node]
        found = _of_value(shown, span, node, sightings)
        outer = spans[position + 1][1] if position + 1 < len(spans) else None
        # On the name of a function or a method, the call's result is what is wanted.
        is_callee = isinstance(outer, ast.Call) and outer.func is node
        if is_callee and outer is not None and found is not None and isinstance(sightings[-1].value, Instance):
            return _with_layers(shown, found, outer)
        if not is_callee or (found is not None and found.label.text != "?"):
            return found
    return None


def contains(span: Span, line: int, column: int) -> bool:
    return (span.line, span.column) <= (line, column) < (span.end_line, span.end_column)


def name_of(module: Module, node: Node) -> str | None:
    if isinstance(node, ast.Name | ast.Attribute) and len(text := excerpt(Place(module, node))) < 40:
        return text if "(" not in text and "[" not in text else None
    return node.arg if isinstance(node, ast.arg) else None


def _of_value(shown: Presentation, span: Span, node: Node, sightings: list[Sighting]) -> Hover | None:
    last, label = sightings[-1], shown.label(sightings)
    lens = shown.namer.lens(last.facts)
    name = name_of(shown.view.module, node)
    if label is None:
        reason = last.value.reason if isinstance(last.value, Opaque) and last.kind != "expression" else None
        is_about_shapes = reason is not None and isinstance(last.value, Opaque) and last.value.type is None
        return Hover(span, name, Label((Part("?"),)), unknown=_remark(reason)) if is_about_shapes else None
    dims = [lens.shape((dim,)) for dim in dims_in(last.value, 0)]
    flat = [dim for row in dims for dim in row]
    reason = _why(flat, lens) if "?" in label.text or "..." in label.text else None
    if reason is None and "?" in label.text and len(sightings) > 1:
        reason = Reason("it differs from one iteration or call to the next")
    call = _call_behind(shown, last)
    notes = tuple(dict.fromkeys(shown.view.log.notes.get(call, ())))
    if assumed := words_of(basis_of(last.facts, (last.value,)) | basis_of(shown.view.facts, (last.value,))):
        notes += (f"{ASSUMES} {'; '.join(assumed)}.",)
    built = span_of(last.value.place) if isinstance(last.value, Instance) and last.value.place else None
    found = Hover(span, name, label, _sizes(flat, lens), _remark(reason), notes=notes, built=built)
    return _with_layers(shown, found, call)


def _call_behind(shown: Presentation, sighting: Sighting) -> Node:
    """For the target of an assignment, the expression that it got its value from."""
    same = (s.node for s in shown.view.log.sightings if s.value is sighting.value and s.kind == "expression")
    return (
        next((node for node in same if node.lineno >= sighting.node.lineno), sighting.node)
        if sighting.kind == "binding"
        else sighting.node
    )


def _with_layers(shown: Presentation, found: Hover, call: Node) -> Hover:
    steps = []
    for layer, result, facts in shown.view.log.layers.get(call, {}).values():
        labels = [shown.labeller.joint([(value, shown.namer.lens(facts))]) for value in (layer, result)]
        steps.append((labels[0].text if labels[0] else "?", labels[1].text if labels[1] else "?"))
    return replace(found, layers=tuple(steps))


def dims_in(value: Value, depth: int) -> list[Dim]:
    dims: list[Dim] = []
    for option in alternatives(value):
        if (tensor := tensor_of(option)) is not None:
            dims += tensor.shape
        elif isinstance(option, Expr | Variadic | Sourced):
            dims.append(option)
        elif isinstance(option, Opaque) and option.symbol is not None:
            dims.append(option.symbol.expr)
        elif isinstance(option, tuple | ListValue) and depth < 2:
            items = option if isinstance(option, tuple) else option.items
            dims += [dim for item in flattened(items) for dim in dims_in(item, depth + 1)]
        elif isinstance(option, Instance) and isinstance(option.cls, External) and depth == 0:
            dims += [size for size in option.cells.values() if isinstance(size, Expr | Sourced)]
    return dims


def _remark(reason: Reason | None) -> Remark | None:
    return Remark(reason.text, reason.place and span_of(reason.place)) if reason else None


def why_unknown(value: Value, lens: Lens) -> Remark | None:
    return _remark(_why([dim for each in dims_in(value, 0) for dim in lens.shape((each,))], lens))


def _why(dims: list[Dim], lens: Lens) -> Reason | None:
    for dim in dims:
        if isinstance(dim, Variadic) and dim.name is None:
            return dim.reason or Reason("the number of axes is not known", dim.place)
    for dim in dims:
        if isinstance(dim, Expr) and _text(dim, lens) == "?":
            if "?" not in (options := size_options(dim, lens)) and sum(map(len, options)) < MAX_OPTIONS_TEXT:
                place = next((s.reason.place for s in dim.symbols if s.reason), None)
                return Reason(f"the branches that lead here disagree: it is {' or '.join(options)}", place)
            for symbol in ordered(dim.symbols):
                if lens.name(symbol.expr) is None:
                    return symbol.reason or Reason("this size differs from one layer to the next", symbol.place)
            return Reason("this size is too long to show")
    return None


def _text(size: Size, lens: Lens) -> str:
    return text_of(dim_parts(lens.size(size), lens))


def _sizes(dims: list[Dim], lens: Lens) -> tuple[Remark, ...]:
    remarks = values_of(dims)
    for size in dims:
        if not isinstance(size, Expr) or _text(size, lens) == "?":
            continue
        alias = lens.alias(size)
        if alias is not None and size.atom not in size.symbols and _text(size, lens) == alias.name:
            with contextlib.suppress(Unnamed, ArithmeticError):
                meaning = text_of(spell(size, lambda part, whole=size: None if part is whole else lens.name(part)))  # type: ignore[misc]
                remarks.append(Remark(f"{alias.name} = {meaning}", alias.place and span_of(alias.place)))
        remarks += filter(None, [_about(symbol, lens) for symbol in ordered(size.symbols)])
    return tuple(dict.fromkeys(remarks))[:MAX_LINES]


def _about(symbol: Symbol, lens: Lens) -> Remark | None:
    name, span = _text(symbol.expr, lens), symbol.place and span_of(symbol.place)
    default = evaluate(symbol.expr, default_of)
    if name == "?":
        return None
    if symbol.role is Role.PARAMETER and symbol.name != name and symbol.path != name:
        name += f" = {symbol.path}"
    if symbol.value is not None and symbol.reason is not None:
        return Remark(f"{name} = {symbol.value}: {symbol.reason.text}", span)
    if default is not None:
        return Remark(f"{name} = {default} by default", span)
    if symbol.position is not None:
        return Remark(f"{name} is axis {symbol.position[1]} of {symbol.position[0]}", span)
    if symbol.role is Role.UNKNOWN:
        return Remark(f"{name}: {symbol.reason.text}", span) if symbol.reason else None
    origin = (
        "an annotation" if symbol.role is Role.RIGID else symbol.path if symbol.path != symbol.name else "a parameter"
    )
    return Remark(name if " = " in name else f"{name} comes from {origin}", span)


def _of_function(shown: Presentation, span: Span) -> Hover | None:
    view, signature = shown.view, shown.signature
    needs, fits = requirements(view, shown.namer.outer_lens(view.facts.about_inputs()))
    if view.unit.node is None or (signature is None and not needs):
        return None
    parameters = ", ".join(f"{p.name}: {p.label.text}" for p in signature.parameters) if signature else ""
    returns = f" -> {signature.returns.text}" if signature and signature.returns else ""
    label = Label((Part(f"def {view.unit.node.name}({parameters}){returns}"),))
    return Hover(span, None, label, requirements=tuple(needs[:MAX_LINES]), notes=tuple(dict.fromkeys(fits)))
