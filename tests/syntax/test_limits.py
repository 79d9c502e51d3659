import ast
import random

import pytest

from shape_engine.syntax import BROKEN, limits, parse
from tests.syntax.trees import depth, dump, functions, outcome

TOO_MUCH = {
    "sum": (lambda: "+".join("a" * 50_000), limits.TREE_DEPTH),
    "shorter sum": (lambda: "+".join("a" * 300), limits.TREE_DEPTH),
    "sum over lines": (lambda: "(" + "+\n".join("a" * 25_000) + ")", limits.TREE_DEPTH),
    "sum in an f-string": (lambda: "f'{" + "+".join("a" * 50_000) + "}'", limits.TREE_DEPTH),
    "calls": (lambda: "a" + ".f()" * 50_000, limits.TREE_DEPTH),
    "negations": (lambda: "not " * 50_000 + "a", limits.TREE_DEPTH),
    "lambdas": (lambda: "lambda: " * 2_000 + "a", limits.TREE_DEPTH),
    "brackets": (lambda: "(" * 20_000 + ")" * 20_000, limits.TREE_DEPTH),
    "open brackets": (lambda: "[" * 20_000, limits.TREE_DEPTH),
    "long line": (lambda: "[" + "1, " * 200_000 + "]", limits.STATEMENT_CHARACTERS),
    "decimal": (lambda: "9" * 5_000, limits.INTEGER_DIGITS),
    "hexadecimal": (lambda: "0x" + "f" * 5_000, limits.INTEGER_DIGITS),
    "newer sum": (lambda: "t'' + " + "+".join("a" * 1_000), limits.NEWER_SYNTAX),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_a_statement_over_a_limit_costs_only_itself(name):
    value, message = TOO_MUCH[name]
    source = parse(f"def f():\n    a = 1\n    y = {value()}\n    return a\ndef g(): ...\n")
    first, second, third = functions(source.tree)["f"].body
    assert (ast.unparse(first), second.targets[0].id, ast.unparse(third)) == ("a = 1", "y", "return a")
    assert second.value.value is BROKEN
    assert "g" in functions(source.tree)
    if name != "newer sum" or not hasattr(ast, "TemplateStr"):
        assert [(limit.line, limit.message) for limit in source.limits] == [(3, message)]
    assert source.errors == ()


@pytest.mark.parametrize(
    "text", ["y = " + "+".join("a" * 150), "if a: b\n" + "elif a: b(c)\n" * 150], ids=["sum", "elif"]
)
def test_long_real_code_passes(text):
    assert dump(parse(text).tree) == dump(ast.parse(text))


@pytest.mark.parametrize("form", ["{}a", "f(k={}a)", "x[{}a,]", "(a for a in {}a)", "f'{{{}a}}'", "def f(a={}a): b"])
def test_no_tree_is_deeper_than_the_limit(form):
    depths = {depth(parse(form.format("-" * count)).tree) for count in range(180, 210)}
    assert max(depths) == limits.MAX_TREE_DEPTH


@pytest.mark.parametrize("length", [300, 7_000])
def test_a_long_elif_chain_keeps_its_start(length):
    source = parse("if a: b\n" + "elif a: b\n" * length + "z = 1")
    assert limits.MAX_TREE_DEPTH - 10 < depth(source.tree) <= limits.MAX_TREE_DEPTH
    assert [limit.message for limit in source.limits] == [limits.TREE_DEPTH]
    assert ast.unparse(source.tree.body[1]) == "z = 1"


def test_deep_blocks():
    source = parse("".join(" " * level + "if a:\n" for level in range(500)) + "z = 1")
    assert [limit.message for limit in source.limits] == [limits.TREE_DEPTH]
    assert ast.unparse(source.tree.body[1]) == "z = 1"


def test_a_million_lines():
    source = parse("x\n" * 1_000_000)
    assert len(source.tree.body) == limits.MAX_FILE_LINES
    assert [(limit.line, limit.message) for limit in source.limits] == [(limits.MAX_FILE_LINES + 1, limits.FILE_LINES)]


def test_a_huge_file():
    source = parse("x = 1\n#" + "-" * limits.MAX_FILE_CHARACTERS + "\ny = 2")
    assert ast.unparse(source.tree) == "x = 1"
    assert [(limit.line, limit.message) for limit in source.limits] == [(2, limits.FILE_CHARACTERS)]


def test_endless_errors():
    text = "class A:\n" + "    def f(): )\n" * 3_000
    source = parse(text)
    assert [limit.message for limit in source.limits] == [limits.SYNTAX_ERRORS]
    assert outcome(parse(text + "\n", source))[:3] == outcome(source)[:3]


def test_binary_junk():
    source = parse("x = 1\n" + random.Random(0).randbytes(100_000).decode("latin-1"))
    assert ast.unparse(source.tree.body[0]) == "x = 1"
    assert source.errors


def test_a_dense_file():
    source = parse("x = 1\n" + ("#" + "," * 1_000 + "\n") * 500 + "y = 2")
    assert ast.unparse(source.tree) == "x = 1"
    assert [limit.message for limit in source.limits] == [limits.FILE_PUNCTUATION]


@pytest.mark.skipif(hasattr(ast, "TemplateStr"), reason="the host reads t-strings itself")
def test_endless_newer_syntax():
    source = parse(f"y = t'{'a' * 10_000}'\n" * 20)
    assert [(limit.line, limit.message) for limit in source.limits] == [(10, limits.FILE_NEWER_SYNTAX)]
