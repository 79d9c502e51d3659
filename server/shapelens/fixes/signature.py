"""The fixes that write shapes into a function's signature."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

import libcst as cst
from libcst import matchers

from shape_engine.results import Signature
from shape_engine.syntax.lexing import LogicalLine
from shape_engine.syntax.limits import MAX_LIBCST_NESTING
from shapelens.fixes.fix import Fix, spans_of
from shapelens.fixes.imports import Imports
from shapelens.fixes.shapes import ANY_AXES, ANY_SIZE, Shape, Value, names_in, shapes_in, value_of
from shapelens.fixes.spelling import Pyrefly, spelling_for
from shapelens.fixes.syntax import MAX_STATEMENT_CHARACTERS
from shapelens.scan import skip_blank, statements
from shapelens.source import Source
from shapelens.text import Edit

_ARRAY_CLASS = re.compile(r"(?:\w+\.)*(?:\w*Tensor|ndarray|NDArray)")
_HEADER = re.compile(r"(?:async\s+)?def\s|class\s")
_PRINTER = cst.Module([])


def signature_fixes(source: Source, signature: Signature, header: LogicalLine) -> Iterator[Fix]:
    if header.end - header.start > MAX_STATEMENT_CHARACTERS or header.nesting > MAX_LIBCST_NESTING:
        return
    open_ = [parameter for parameter in signature.parameters if not parameter.declared]
    shapes = {each.name: shape for each in open_ if isinstance(shape := value_of(each.label), Shape)}
    informative = {name: shape for name, shape in shapes.items() if shape.axes != (ANY_AXES,)}
    result = value_of(signature.returns) if signature.returns and not signature.returns_declared else None
    offers = [
        (f"Annotate the shape of {each.name}", {each.name: shapes[each.name]}, None)
        for each in open_
        if each.name in shapes and not each.label.complete
    ]
    for title, inputs, output in [(f"Write the inferred shapes into {signature.name}", informative, result), *offers]:
        if (inputs or output) and (edits := _Writer(source, signature, header).edits(inputs, output)):
            yield Fix(title, spans_of(source, edits))


class _Writer:
    def __init__(self, source: Source, signature: Signature, header: LogicalLine) -> None:
        text = self._text = source.lines.text
        self._start, self._end = skip_blank(text, header.start), header.code_end
        headers = [each for each in statements(text) if _HEADER.match(text, each.start)]
        self._headers = "\n".join(text[each.start : each.code_end] for each in headers)
        self._imports = Imports(text, self._start)
        self._spelling = spelling_for(self._imports, self._headers)
        self._written: list[Shape] = []

        labels = [parameter.label for parameter in signature.parameters]
        self._input_sizes = {name for shape in shapes_in(tuple(map(value_of, labels))) for name in _names(shape)}
        end = last_line(source, header)
        self._outer_sizes = {
            part.text
            for label in (*labels, signature.returns)
            for part in (label.parts if label else ())
            if (at := part.target) and not (at.path == source.path and signature.span.line <= at.line <= end)
        }

    def edits(self, inputs: Mapping[str, Shape], output: Value) -> list[Edit]:
        code = self._text[self._start : self._end]
        body = " ..." if code.endswith(":") else ""
        try:
            function = cst.parse_statement(code + body)
        except cst.ParserSyntaxError:
            return []
        if not isinstance(function, cst.FunctionDef):
            return []
        parameters = function.params
        function = function.with_changes(
            params=parameters.with_changes(
                **{
                    group: [self._parameter(each, inputs.get(each.name.value)) for each in getattr(parameters, group)]
                    for group in ("posonly_params", "params", "kwonly_params")
                }
            )
        )
        output = self._nameable(output)
        if any(not shape.axes or set(shape.axes) - {ANY_SIZE, ANY_AXES} for shape in shapes_in(output)):
            function = function.with_changes(returns=self._annotation(function.returns, output))
        if not self._written:
            return []
        function, declarations = self._declare(function) if self._spelling.declares_sizes else (function, [])
        new = _PRINTER.code_for_node(function).removesuffix("\n").removesuffix(body)
        return [*self._imports.edits(), *declarations, Edit(self._start, self._end, new)]

    def _nameable(self, value: Value) -> Value:
        """A caller can know the sizes of the inputs and of the enclosing class, but not a local one."""
        if isinstance(value, Shape):
            return value.keeping(lambda name: name in self._input_sizes or name in self._outer_sizes)
        return value and tuple(map(self._nameable, value))

    def _parameter(self, parameter: cst.Param, shape: Shape | None) -> cst.Param:
        if shape is None:
            return parameter
        if parameter.annotation:
            return parameter.with_changes(annotation=self._annotation(parameter.annotation, shape))
        optional = parameter.default is not None and matchers.matches(parameter.default, matchers.Name("None"))
        annotation = self._finish(self._fresh(shape) + (" | None" if optional else ""), quoted=self._spelling.quoted)
        equal = cst.AssignEqual() if parameter.default else parameter.equal
        return parameter.with_changes(annotation=cst.Annotation(annotation), equal=equal)

    def _annotation(self, old: cst.Annotation | None, value: Value) -> cst.Annotation:
        if old is None:
            return cst.Annotation(self._finish(self._fresh(value), quoted=self._spelling.quoted))
        node, quoted = old.annotation, self._spelling.quoted
        if isinstance(node, cst.SimpleString):
            try:
                node, quoted = cst.parse_expression(node.raw_value), True
            except cst.ParserSyntaxError:
                return old
        refined = self._refined(node, value)
        return old if refined.deep_equals(node) else old.with_changes(annotation=self._finish(refined, quoted))

    def _fresh(self, value: Value, cls: str | None = None) -> str:
        if isinstance(value, Shape):
            self._written.append(value)
            return self._spelling.write(value, cls)
        return "None" if value is None else f"tuple[{', '.join(map(self._fresh, value))}]"

    def _refined(self, node: cst.BaseExpression, value: Value) -> cst.BaseExpression:
        """An annotation with shapes on its bare array classes, and the rest of it as it was."""
        code = _PRINTER.code_for_node(node)
        if isinstance(value, Shape) and _ARRAY_CLASS.fullmatch(code):
            return cst.parse_expression(self._fresh(value, code))
        if isinstance(node, cst.BinaryOperation):
            return node.with_changes(left=self._refined(node.left, value), right=self._refined(node.right, value))
        if not isinstance(node, cst.Subscript):
            return node
        head = _PRINTER.code_for_node(node.value).rpartition(".")[2]
        if head in ("Optional", "Union"):
            values: tuple[Value, ...] = (value,) * len(node.slice)
        elif (
            head in ("tuple", "Tuple")
            and isinstance(value, tuple)
            and len(value) == len(node.slice)
            and "..." not in code
        ):
            values = value
        else:
            return node
        items = [
            item.with_changes(slice=item.slice.with_changes(value=self._refined(item.slice.value, each)))
            if isinstance(item.slice, cst.Index)
            else item
            for item, each in zip(node.slice, values, strict=True)
        ]
        return node.with_changes(slice=items)

    def _finish(self, annotation: str | cst.BaseExpression, quoted: bool) -> cst.BaseExpression:
        code = annotation if isinstance(annotation, str) else _PRINTER.code_for_node(annotation)
        if quoted:
            code = " ".join(code.split()).replace('"', "'")
            return cst.SimpleString(f'"{code}"')
        return cst.parse_expression(code) if isinstance(annotation, str) else annotation

    def _declare(self, function: cst.FunctionDef) -> tuple[cst.FunctionDef, list[Edit]]:
        """Declare the new sizes as the file declares its others: as type parameters, or else as variables."""
        variadic = {axis[1:] for shape in self._written for axis in shape.axes if axis.startswith("*")}
        own = list(function.type_parameters.params) if function.type_parameters else []
        taken = {each.param.name.value for each in own} | self._outer_sizes
        taken |= {each.name.value for each in (*function.params.params, *function.params.kwonly_params)}
        taken |= set(re.findall(r"^(\w+) *=", self._text, re.MULTILINE))
        names = [
            name for name in dict.fromkeys(n for shape in self._written for n in _names(shape)) if name not in taken
        ]
        pyrefly = isinstance(self._spelling, Pyrefly)
        if not names:
            return function, []
        if re.search(r"^(?:async\s+)?(?:def|class)\s+\w+\[", self._headers, re.MULTILINE):
            for name in names:
                bound = "shape_extensions.IntTuple" if name in variadic else "shape_extensions.IntVar"
                if pyrefly:
                    own.append(
                        cst.TypeParam(cst.TypeVar(cst.Name(name), cst.parse_expression(self._imports.need(bound))))
                    )
                else:
                    own.append(cst.TypeParam((cst.TypeVarTuple if name in variadic else cst.TypeVar)(cst.Name(name))))
            brackets = function.type_parameters or cst.TypeParameters()
            return function.with_changes(type_parameters=brackets.with_changes(params=own)), []
        variables = list(
            re.finditer(r"^\w+ *= *(?:\w+\.)?(?:TypeVar|TypeVarTuple|IntVar)\(.*\).*", self._text[: self._start], re.M)
        )
        if not variables:
            return function, []
        single = "shape_extensions.IntVar" if pyrefly else "typing.TypeVar"
        makers = (self._imports.need("typing.TypeVarTuple" if name in variadic else single) for name in names)
        lines = "".join(f'\n{name} = {maker}("{name}")' for name, maker in zip(names, makers, strict=True))
        return function, [Edit(variables[-1].end(), variables[-1].end(), lines)]


def _names(shape: Shape) -> list[str]:
    return [name for axis in shape.axes for name in names_in(axis)]


def last_line(source: Source, header: LogicalLine) -> int:
    """The last line of the function's body."""
    lines = source.lines
    indent, end = skip_blank(lines.text, header.start) - header.start, header.end
    for statement in statements(lines.text):
        if statement.start > header.end and not lines.text.startswith("#", statement.start):
            if lines.position(statement.start)[1] <= indent:
                break
            end = statement.end
    return lines.position(end)[0]
