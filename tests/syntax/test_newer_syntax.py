import ast
import importlib
import inspect

import pytest

from shape_engine.syntax import parse, type_params
from shape_engine.syntax.newer import lower
from tests.syntax.trees import GRAMMAR, MODEL, dump


@pytest.mark.parametrize("text", [MODEL, GRAMMAR], ids=["model", "grammar"])
def test_lowering_is_exact(text):
    assert dump(lower(text)) == dump(ast.parse(text).body)


@pytest.mark.parametrize("module", ["textwrap", "contextlib", "fractions", "dataclasses", "asyncio.taskgroups"])
def test_lowering_is_exact_on_the_standard_library(module):
    text = inspect.getsource(importlib.import_module(module))
    assert dump(lower(text)) == dump(ast.parse(text).body)


@pytest.mark.parametrize(
    "text",
    [
        "def é[B, *Xs, D: a.IntVar](x: B) -> B:\n    return x",
        "if x:\n    class A[N](B): y = 1",
        "async def f[*Xs](): ...",
    ],
)
def test_simple_type_parameters_are_read_as_libcst_reads_them(text):
    assert dump(parse(text).tree.body) == dump(lower(text))


def test_type_parameters():
    source = parse("x = 1\nclass A[\n    N: (int, str) = int,\n    *Xs,\n    **P,\n](B):\n    def f(self): ...")
    found = type_params(source.tree.body[1])
    assert [(each.name, each.variadic) for each in found] == [("N", False), ("Xs", True), ("P", False)]
    assert source.segment(found[0].bound) == "(int, str)"
    assert type_params(source.tree.body[1].body[0]) == []
    assert source.errors == ()


def test_bounds_move_with_their_definition():
    text = "def f[D: IntVar](): ...\n"
    source = parse("x = 1\n\n" + text, parse(text))
    assert type_params(source.tree.body[1])[0].bound.lineno == 3


def test_type_statement():
    source = parse("type Image[C] = Tensor[C, 8]")
    assert source.segment(source.tree.body[0].value) == "Tensor[C, 8]"
    assert isinstance(source.tree.body[0], getattr(ast, "TypeAlias", ast.Assign))


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        ('y = f"{d["k"]!r:>{w}} {{a}}\\n" "b"', "y = f\"{d['k']!r:>{w}} {{a}}\\n\" 'b'"),
        ('y = f"{\n    a  # why\n} {f"{b}"}"', "y = f\"{a} {f'{b}'}\""),
        ('y = f"{a = }{"("}"', "y = f\"{a = }{'('}\""),
        ("try: a\nexcept A, B: b", "try: a\nexcept (A, B): b"),
    ],
)
def test_newer_syntax_means_what_the_older_does(newer, older):
    source = parse(newer + "\nz = 1")
    assert dump(source.tree, positions=False) == dump(ast.parse(older + "\nz = 1"), positions=False)
    assert source.errors == ()


def test_template_strings_keep_their_expressions():
    source = parse('y = t"size {x.shape}"')
    assert [source.segment(node) for node in ast.walk(source.tree) if isinstance(node, ast.Attribute)] == ["x.shape"]
