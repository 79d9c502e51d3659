import ast
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from shape_engine.syntax import UnreadableSource, decode, parse, parse_expression
from tests.syntax.trees import GRAMMAR, MODEL, dump, functions, outcome


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ("é = 1\r\n".encode(), "é = 1\r\n"),
        (b"\xef\xbb\xbfx = 1", "x = 1"),
        (b"# -*- coding: latin-1-unix -*-\n\xe9", "# -*- coding: latin-1-unix -*-\né"),
        (b"#!/bin/python\r# vim: fileencoding=cp1252\r\xe9", "#!/bin/python\r# vim: fileencoding=cp1252\ré"),
        ("x = 1\n# coding: latin-1\né".encode(), "x = 1\n# coding: latin-1\né"),
        (b"", ""),
    ],
)
def test_decode(data, text):
    assert decode(data) == text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\x7fELF\0\0", "binary"),
        ("x = 1".encode("utf-16"), "UTF-16"),
        (b"x = 1\n\xe9 = 2\n", "line 2 is not valid utf-8"),
        (b"# coding: klingon\n", "klingon"),
        (b"# coding: hex\n", "hex"),
    ],
)
def test_unreadable(data, message):
    with pytest.raises(UnreadableSource, match=message):
        decode(data)


@pytest.mark.parametrize("text", [MODEL, GRAMMAR, "", "# only a comment"], ids=["model", "grammar", "empty", "comment"])
def test_valid_code_is_what_ast_gives(text):
    for source in (parse(text), parse(text, parse("other = 1"))):
        assert dump(source.tree) == dump(ast.parse(text))
        assert source.errors == source.limits == ()


@pytest.mark.parametrize("text", [MODEL, MODEL.replace("x.shape", "x.(")], ids=["valid", "half-typed"])
@pytest.mark.parametrize(
    "saved", ["\ufeff{}".format, lambda t: t.replace("\n", "\r\n"), lambda t: t.replace("\n", "\r")]
)
def test_files_as_people_save_them(text, saved):
    source = parse(saved(text))
    assert outcome(source) == outcome(parse(text))
    assert source.text == saved(text)


def test_only_line_breaks_end_lines():
    source = parse("a = 1\n\fb = '\u2028\x1c'")
    assert source.lines == ["a = 1", "\fb = '\u2028\x1c'"]
    assert source.tree.body[1].lineno == 2


def test_columns():
    source = parse("é = '😀' + x")
    name = source.tree.body[0].value.right
    assert (name.col_offset, source.column(1, name.col_offset), source.offset(1, 10)) == (14, 10, 14)
    assert source.column(7, 3) == 0


def test_segments():
    source = parse(MODEL)
    for node in ast.walk(functions(source.tree)["forward"]):
        assert source.segment(node) == (ast.get_source_segment(MODEL, node) or "")


def test_comments():
    source = parse('é = "#"  # one\ns = """\n# text\n# """ # two\nt = f"{d["#"]}" #three\nu = \'\\\n#\'\n#four')
    found = [source.comment(line) for line in range(10)]
    assert found == [None, (9, "# one"), None, None, (6, "# two"), (16, "#three"), None, None, (0, "#four"), None]


@pytest.mark.parametrize("text", ["x = '\\d'", "x = 1if y else 2", "x = '\\d'\ny = (", "def f[*T: '\\d'](): '\\d'"])
def test_no_warnings(text):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        parse(text)
    assert caught == []


def test_threads_share_a_previous_source():
    previous = parse(MODEL)
    texts = [MODEL[:cut] + "\n" + MODEL[cut:] for cut in range(0, len(MODEL), 60)]
    with ThreadPoolExecutor(4) as pool:
        sources = list(pool.map(parse, texts, [previous] * len(texts)))
    assert [outcome(source) for source in sources] == [outcome(parse(text)) for text in texts]


def test_parse_expression():
    assert ast.unparse(parse_expression(" a +\n b  # sum")) == "a + b"
    for text in ("", "a, b", "a = 1", "a)\n(b", "+".join("a" * 500)):
        assert parse_expression(text) is None
