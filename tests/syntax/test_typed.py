"""libcst reads the statements that an edit touches, and gives what the host's parser does."""

import ast
import random
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from shape_engine.syntax import newer, parse, typed
from tests.syntax.trees import GRAMMAR, MODEL, dump, outcome

LIBRARY = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))


@pytest.fixture
def lowered(monkeypatch):
    """Each text that libcst has read, with its nodes."""
    found, lower = [], newer.lower

    def spy(text, first_line):
        nodes = lower(text, first_line)
        found.append((" ".join(text.removeprefix("if 1:\n").split()), nodes))
        return nodes

    monkeypatch.setattr(newer, "lower", spy)
    return found


BEFORE = """\
@wraps(g)
def f(x, n=1):
    é = 1; y = x.view(
        2,
        3,
    )
    if n: z = 4
    elif x:
        return 5
    try:
        h()
    except KeyError:
        pass
"""


@pytest.mark.parametrize(
    ("old", "new", "read"),
    [
        ("return 5", "return 6", ["return 6"]),
        ("        2,\n", "", ["y = x.view( 3, )"]),
        ("n=1", "n=2", ["@wraps(g) def f(x, n=2): pass"]),
        ("wraps(g)", "cache", ["@cache def f(x, n=1): pass"]),
        ("z = 4", "z = 5", ["if n: pass", "z = 5"]),
        ("elif x", "elif y", ["if y: pass"]),
        ("KeyError", "OSError", ["try: h() except OSError: pass"]),
        ("h()", "h(1)\n        x.", ["h(1)"]),
        ("@wraps", "\n\n@wraps", []),
    ],
)
def test_only_what_was_typed_goes_to_libcst(lowered, old, new, read):
    text = BEFORE.replace(old, new)
    previous, fresh = parse(BEFORE), parse(text)
    assert lowered == []
    assert outcome(parse(text, previous)) == outcome(fresh)
    assert [text for text, _ in lowered] == read


def test_the_tree_holds_the_nodes_that_libcst_made(lowered):
    source = parse("x = 1\ny = 3\n", parse("x = 1\ny = 2\n"))
    assert source.tree.body[1] is lowered[0][1][0]


@pytest.mark.parametrize("value", ["1" + "+1" * 20_000, "[" * 60 + "]" * 60, "(" + "'a' " * 450 + ")"], ids=len)
def test_what_is_over_the_bounds_never_reaches_libcst(lowered, value):
    text = f"x = {value}\n"
    assert outcome(parse(text, parse("x = 1\n"))) == outcome(parse(text))
    assert lowered == []


def check_retyping(text, monkeypatch):
    monkeypatch.setattr(typed, "_CHARACTERS_PER_EDIT", 10**6)
    assert dump(parse(text, parse("")).tree) == dump(ast.parse(text))


@pytest.mark.parametrize("text", [MODEL, GRAMMAR, MODEL.replace("    ", "\t")], ids=["model", "grammar", "tabs"])
def test_every_kind_of_statement_can_be_typed(text, lowered, monkeypatch):
    check_retyping(text, monkeypatch)
    assert len(lowered) > 40


@pytest.mark.parametrize("seed", range(8))
def test_typing_the_standard_library_gives_the_hosts_tree(seed, lowered):
    chance = random.Random(seed)
    for path in LIBRARY[seed::16]:
        text = path.read_text(encoding="utf-8")
        lines = text.split("\n")
        missing = set(chance.sample(range(len(lines)), min(len(lines), 25)))
        previous = parse("\n".join(line + "  # old" * (n in missing) for n, line in enumerate(lines)))
        assert dump(parse(text, previous).tree) == dump(ast.parse(text)), path
    assert len(lowered) > 40


def test_an_edit_does_not_wait_for_libcst_to_load():
    script = """
import sys, threading
from shape_engine.syntax import parse, warm_up
held = threading.Event()
class Slow:
    def find_spec(self, name, *_):
        if name == "libcst":
            held.wait(60)
sys.meta_path.insert(0, Slow())
warm_up()
warm_up()
assert parse("x = 2", parse("x = 1")).tree.body[0].value.value == 2 and "libcst" not in sys.modules
held.set()
for thread in threading.enumerate()[1:]:
    thread.join()
assert "libcst" in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2]).returncode == 0
