import ast
import random
import sys

import pytest

from shape_engine.syntax import BROKEN, parse
from tests.syntax.trees import GRAMMAR, MODEL, dump, functions

RECOVERED = [
    ("y = x.view(2,\nz = x.t()", "y = BROKEN\nz = x.t()"),
    ("y = f(\n    a,\n    b.\n)\nz = 1", "y = BROKEN\nz = 1"),
    ("y = f(a,\n    b,\nz = 1", "y = BROKEN\nz = 1"),
    ("y = f(a\nw = 1\nz = b)", "y = BROKEN\nw = 1\nz = BROKEN"),
    ("a, self.b = c = x.", "(a, self.b) = c = BROKEN"),
    ("y: int = (\ny += *", "y: int = BROKEN\ny += BROKEN"),
    ("y = 'open (\nz = 1", "y = BROKEN\nz = 1"),
    ('y = """open\nz = 1', "y = BROKEN\nz = 1"),
    ("y = f'{x\nz = 1", "y = BROKEN\nz = 1"),
    ("y = 1 \\\nz.\nw = 1", "y = BROKEN\nw = 1"),
    ("y = \0\nz = '\ud800'\nw = 1", "y = BROKEN\nz = BROKEN\nw = 1"),
    ("f(a=1, \nx == ", "BROKEN\nBROKEN"),
    ("def f():\n    return x +", "def f():\n    return BROKEN"),
    ("if x >\n    a\nelif (:\n    b\nelse\n    c", "if BROKEN:\n    a\nelif BROKEN:\n    b\nelse:\n    c"),
    ("while f(x\n    a = 1\n    if b:\n        c", "while BROKEN:\n    a = 1\n    if b:\n        c"),
    ("for i, j in zip(a,:\n    b", "for i, j in BROKEN:\n    b"),
    ("for i\n    b", "for _ in BROKEN:\n    b"),
    ("with open(:\n    b", "with BROKEN:\n    b"),
    ("def f(a, b\n    return a", "def f(a, b):\n    return a"),
    ("def f(a, b=, c):\n    return a", "def f(a):\n    return a"),
    ("def f(\n    a,\n    b: ,\n) -> int:\n    return a", "def f(a):\n    return a"),
    ("async def f(a) -> \n    return a", "async def f(a):\n    return a"),
    ("def \n    return a", "def _():\n    return a"),
    ("class A(nn.Module\n    def f(): a", "class A(nn.Module):\n    def f(): a"),
    ("class A(nn.):\n    def f(): a", "class A(BROKEN):\n    def f(): a"),
    ("def f():\nx = 1", "def f():\n    BROKEN\nx = 1"),
    ("@a.\ndef f(): b", "@BROKEN\ndef f(): b"),
    ("@a\nx = 1", "BROKEN\nx = 1"),
    ("try:\n    a\nb", "try:\n    a\nfinally:\n    BROKEN\nb"),
    ("try:\n    a\nexcept (A,:\n    b", "try:\n    a\nexcept BROKEN:\n    b"),
    ("else:\n    a", "if BROKEN:\n    a"),
    ("fi x:\n    a", "if BROKEN:\n    a"),
    ("match x:\n    case (:\n        a\n    case 1: b", "match x:\n    case _ if BROKEN: a\n    case 1: b"),
    ("match x.:\n    case 1: b", "match BROKEN:\n    case 1: b"),
    ("def f():\n    a\n      b\n  c\n    d", "def f():\n    a\n    b\n    c\n    d"),
    ("def f():\n    a\nb\n    c", "def f():\n    a\n    b\n    c"),
    ("class A:\n    def f(): a\n\nx.\n\n    def g(): b", "class A:\n    def f(): a\n    BROKEN\n    def g(): b"),
    (
        'def f():\n    """\n    a\ndef g():\n    """\n    G.\n    """',
        'def f():\n    BROKEN\n    a\ndef g():\n    "\\n    G.\\n    "',
    ),
]


@pytest.mark.parametrize(("text", "meaning"), RECOVERED)
def test_what_is_kept(text, meaning):
    source = parse(text)
    assert ast.unparse(source.tree) == ast.unparse(ast.parse(meaning))
    assert source.errors
    assert not source.limits


def test_a_broken_value_and_its_error_are_placed_in_the_text():
    source = parse("a = 1\né = x.  # note\n")
    value = source.tree.body[1].value
    assert value.value is BROKEN
    assert source.segment(value).strip() == "x."
    assert [(error.line, error.column) for error in source.errors] == [(2, 6)]


@pytest.mark.parametrize("text", [MODEL, GRAMMAR], ids=["model", "grammar"])
def test_valid_statements_beside_a_broken_one_are_exact(text):
    indented = "if x:\n" + "".join(f" {line}" for line in text.replace("\t", "    ").splitlines(keepends=True))
    source = parse(indented + " x.\n")
    assert dump(source.tree.body[0].body[:-1]) == dump(ast.parse(indented).body[0].body)
    assert len(source.errors) == 1


WHOLE = functions(ast.parse(MODEL))
DUMPS = {name: dump(node) for name, node in WHOLE.items()}


def first_line(function):
    return min(node.lineno for node in [function, *function.decorator_list])


def test_every_prefix_keeps_the_finished_functions():
    source = None
    for length in range(len(MODEL)):
        source = parse(MODEL[:length], source)
        found = functions(source.tree)
        for name, node in WHOLE.items():
            if node.end_lineno < len(source.lines) <= node.end_lineno + 8:
                assert dump(found[name]) == DUMPS[name], source.text
            assert name in found or node.lineno >= len(source.lines)


@pytest.mark.parametrize("typed", WHOLE)
def test_typing_a_function_leaves_the_others_alone(typed):
    lines = MODEL.splitlines(keepends=True)
    above, below = "".join(lines[: first_line(WHOLE[typed]) - 1]), "".join(lines[WHOLE[typed].end_lineno :])
    text = MODEL[len(above) : len(MODEL) - len(below)]
    source = None
    for length in range(0, len(text), 3):
        source = parse(above + text[:length] + "\n" * text.count("\n", length) + below, source)
        found = functions(source.tree)
        for name in WHOLE.keys() - {typed}:
            if "@" in text[:length].rpartition("def ")[2]:  # a decorator with no `def` yet is the next function's
                found[name] = ast.FunctionDef(**{**vars(found[name]), "decorator_list": WHOLE[name].decorator_list})
            assert dump(found[name]) == DUMPS[name], source.text


def test_deletions_from_one_body_leave_the_other_functions_alone():
    chance = random.Random(0)
    starts = [0, *(index + 1 for index, character in enumerate(MODEL) if character == "\n")]
    previous = parse(MODEL)
    for _ in range(300):
        touched = chance.choice(list(WHOLE.values()))
        low, high = starts[touched.lineno - 1] + touched.col_offset + 4, starts[touched.end_lineno] - 1
        start = chance.randrange(low, high)
        end = min(high, start + chance.choice([1, 2, 5, 20, 100]))
        text = MODEL[:start] + MODEL[end:high] + "\n" * MODEL.count("\n", start, end) + MODEL[high:]
        found = functions(parse(text, previous).tree)
        for name in WHOLE.keys() - {touched.name}:
            assert dump(found[name]) == DUMPS[name], text


def test_a_half_typed_line_does_not_load_libcst(monkeypatch):
    monkeypatch.setitem(sys.modules, "shape_engine.syntax.newer", None)
    source = parse("def f[B, *Xs, D: IntVar](x):\n    y = x.\n    z = f(\n")
    assert len(source.errors) == 2
