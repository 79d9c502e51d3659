"""The edits that quick fixes make."""

import re

import pytest

from shape_engine.results import Diagnostic, Label, Parameter, Part, Signature
from shapelens.fixes import annotations_at, ignore_comments
from shapelens.source import Source
from shapelens.suppression import suppress
from shapelens.text import Edit, Lines


def applied(text, fix):
    lines = Lines(text)
    for span, new in sorted(fix.edits, reverse=True):
        lines = lines.apply(
            Edit(lines.offset(span.line, span.column), lines.offset(span.end_line, span.end_column), new)
        )
    return lines.text


def offers(text, returns=None, dtype=None, **inputs):
    """The fixes for the function `f`, given the labels of its inputs and of its result."""
    lines = Lines(text)
    span = lines.span("a.py", *re.search(r"def (f)\b", text).span(1))

    def label(shape):
        return Label((Part(shape),), dtype=dtype, complete="?" not in shape and "..." not in shape)

    parameters = tuple(Parameter(name, span, label(shape), False) for name, shape in inputs.items())
    signature = Signature("f", span, parameters, returns and label(returns), False)
    fixes = annotations_at(Source.of_file("a.py", lines), [signature], span.line, span.line)
    return {fix.title: applied(text, fix) for fix in fixes}


def written(text, **shapes):
    return offers(text, **shapes)["Write the inferred shapes into f"]


def test_the_default_spelling_runs_and_comes_with_its_imports():
    result = written(
        '"""Doc."""\n\n# About f.\ndef f(x, mask=None):\n    pass\n', x="Tensor[B, 2 * C]", mask="Tensor[?]"
    )
    assert result == (
        '"""Doc."""\n\nimport torch\nfrom typing import Annotated\n\n\n# About f.\n'
        'def f(x: Annotated[torch.Tensor, "B 2*C"], mask: Annotated[torch.Tensor, "_"] | None = None):\n    pass\n'
    )


def test_formatting_and_the_rest_of_an_annotation_survive():
    before = """\
from typing import (
    Optional,  # why
)
from torch import Tensor as T, Tensor

class A:
\tasync def f(  self,
\t\t\tx :Optional[Tensor] = None,  # the input
\t\t\t*, y: "Tensor", z: Other) -> tuple[Tensor, None]:  # note
\t\thalf = (typed
"""
    after = (
        before.replace("    Optional,", "    Annotated,\n    Optional,")
        .replace("Optional[Tensor]", 'Optional[Annotated[Tensor, "B"]]')
        .replace('"Tensor"', "\"Annotated[Tensor, '... C']\"")
        .replace("tuple[Tensor,", 'tuple[Annotated[Tensor, "B _"],')
    )
    shapes = {"x": "Tensor[B]", "y": "Tensor[..., C]", "z": "Tensor[B]", "returns": "(Tensor[B, local], None)"}
    assert written(before, **shapes) == after


@pytest.mark.parametrize(
    ("header", "new_header", "signature"),
    [
        (
            "import torch\nfrom jaxtyping import Bool",
            "import torch\nfrom jaxtyping import Bool, Float",
            'f(x: Float[torch.Tensor, "*S N"]) -> Float[torch.Tensor, ""]',
        ),
        ("from torchtyping import TensorType", None, 'f(x: TensorType["S": ..., "N"]) -> TensorType[()]'),
        (
            "from __future__ import annotations\nfrom torch import Tensor\ndef g[A](a: Tensor[A]): ...",
            None,
            "f[*S, N](x: Tensor[*S, N]) -> Tensor[()]",
        ),
        (
            'from typing import TypeVar\nfrom shapelens.typing import Tensor\nN = TypeVar("N")',
            'from typing import TypeVar, TypeVarTuple\nfrom shapelens.typing import Tensor\nN = TypeVar("N")\n'
            'S = TypeVarTuple("S")',
            'f(x: "Tensor[*S, N]") -> "Tensor[()]"',
        ),
        (
            "from shape_extensions import IntVar\nfrom torch import Tensor\ndef g[A: IntVar](a: 'Tensor[[A]]'): ...",
            "from shape_extensions import IntTuple, IntVar\nfrom torch import Tensor\n"
            "def g[A: IntVar](a: 'Tensor[[A]]'): ...",
            'f[S: IntTuple, N: IntVar](x: "Tensor[[*S, N]]") -> "Tensor[[]]"',
        ),
    ],
)
def test_a_file_keeps_its_own_spelling(header, new_header, signature):
    result = written(f"{header}\ndef f(x): return x.sum()\n", x="Tensor[*S, N]", returns="Tensor[()]", dtype="float32")
    assert result == f"{new_header or header}\ndef {signature}: return x.sum()\n"


def test_an_unknown_input_gets_an_annotation_to_fill_in():
    header = "import typing\nimport torch as th\n"
    assert offers(f"{header}def f(x):\n    pass\n", x="Tensor[...]", returns="Tensor[...]") == {
        "Annotate the shape of x": f'{header}def f(x: typing.Annotated[th.Tensor, "..."]):\n    pass\n'
    }


@pytest.mark.parametrize("default", ["1 +" * 50_000 + "1", "(" * 5_000 + ")" * 5_000, "1 1"], ids=len)
def test_a_header_that_libcst_cannot_take_has_no_fix(default):
    assert offers(f"def f(x, y={default}):\n    pass\n", x="Tensor[B]") == {}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("y = a @ b  \n", "y = a @ b  # shapelens: ignore[tied-axes]\n"),
        ("y = a @ b  # note", "y = a @ b  # note  # shapelens: ignore[tied-axes]"),
        ("y = a @ b  # shapelens: ignore[x]\n", "y = a @ b  # shapelens: ignore[x, tied-axes]\n"),
        ("y = a @ \\\n  b\n", "y = a @ \\\n  b  # shapelens: ignore[tied-axes]\n"),
        ('y = a @ f("""\n""")\n', 'y = a @ f("""\n""")  # shapelens: ignore[tied-axes]\n'),
        ("y = f(\n  a @ b,\n)\n", "y = f(\n  a @ b,  # shapelens: ignore[tied-axes]\n)\n"),
    ],
)
def test_an_ignore_comment_goes_where_it_works(before, after):
    start = before.index("a @")
    diagnostic = Diagnostic(Lines(before).span("a.py", start, start + 3), "tied-axes", "warning", "")
    [fix] = ignore_comments(Source.of_file("a.py", Lines(before)), [diagnostic])
    assert applied(before, fix) == after
    assert suppress(Source.of_file("a.py", Lines(after)), [diagnostic], False) == []
