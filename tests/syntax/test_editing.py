"""After any edit, parsing with the previous version gives what parsing afresh does, and valid code what `ast` does."""

import ast
import random
import warnings

import pytest

from shape_engine.syntax import parse
from tests.syntax.trees import GRAMMAR, MODEL, dump, functions, outcome

SNIPPETS = [
    *"\n\n\n()[]{}:,.;'\"#@\\\t\f\r\0é= x",
    *(
        '"""',
        "'''",
        "\\\n",
        "    ",
        "\n    ",
        "\n\n\n",
        "f'{",
        "def ",
        "class ",
        "\nclass A:\n",
        "\ndef g[T](): pass\n",
    ),
    *(
        "\n    def h(self):\n",
        "\n@d\n",
        "else:",
        "try:",
        "except",
        "elif ",
        "match x:",
        "case ",
        "for ",
        "lambda",
        "\nx = 1\n",
    ),
]


def edited(text, chance):
    start = chance.randrange(len(text) + 1)
    if chance.random() < 0.5:
        start = text.rfind("\n", 0, start) + chance.randrange(2) if "\n" in text[:start] else 0
    end = start + chance.choice([0, 0, 0, 1, 1, 4, 30, 200])
    copied = chance.randrange(len(text) + 1)
    return text[:start] + chance.choice([chance.choice(SNIPPETS)] * 3 + ["", text[copied : copied + 60]]) + text[end:]


def host_tree(text):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(text)
        except (SyntaxError, ValueError):
            return None


def check_edits(seed, original, steps):
    chance = random.Random(seed)
    previous = parse(original)
    for _ in range(steps):
        text = edited(original if chance.random() < 0.3 else previous.text, chance)
        before = outcome(previous)
        source = parse(text, previous)
        assert outcome(source) == outcome(parse(text)), text
        assert outcome(previous) == before
        if expected := host_tree(text):
            assert (dump(source.tree), source.errors) == (dump(expected), ()), text
        for node in ast.walk(source.tree):
            assert getattr(node, "body", True) or node is source.tree, text
            assert 1 <= getattr(node, "lineno", 1) <= getattr(node, "end_lineno", 1) <= len(source.lines), text
        previous = source if chance.random() < 0.8 else parse(text)


@pytest.mark.parametrize("seed", range(6))
def test_random_edits(seed):
    check_edits(seed, MODEL if seed % 3 else GRAMMAR, steps=40)


def test_untouched_definitions_keep_their_very_nodes():
    first = parse(MODEL)
    second = parse(MODEL.replace("x.shape", "x.size()"), first)
    third = parse(MODEL.replace("x.shape", "x.size()\n"), second)

    def kept(old, new):
        return {name for name, node in functions(new.tree).items() if node is functions(old.tree)[name]}

    assert kept(first, second) == {"sinusoids", "__init__", "causal", "describe", "tag"}
    assert kept(second, third) == {"sinusoids", "__init__", "causal"}


@pytest.mark.parametrize(
    "text",
    [
        'T = """\ndef f():\n    """\n',
        "x = (a\n@b)\ndef f(): pass\n",
        "\f@a\ndef f(): pass\n",
        "async \\\ndef f(): pass\n",
        "x = 'a\\\ndef f(): pass'\n",
        "@a\n\n# note\n@b\nclass C: pass\n",
    ],
)
def test_valid_code_that_looks_as_if_it_could_be_cut(text):
    source = parse(text, parse(text + "\n"))
    assert (dump(source.tree), source.errors) == (dump(ast.parse(text)), ())
