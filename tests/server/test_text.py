"""Positions, edits, and the wording of hints and hovers."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types
from markdown_it import MarkdownIt

from shape_engine.results import Hint, Hover, Label, Part, Remark, Span
from shapelens.inlay import inlay, worth_showing
from shapelens.lsp.buffers import Buffer
from shapelens.lsp.hover import HoverWriter, escape
from shapelens.lsp.positions import Encoding, Locator
from shapelens.lsp.settings import HintSettings, parse_settings
from shapelens.source import Source, Sources
from shapelens.text import Lines

seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)
texts = st.lists(st.sampled_from(["a", "é", "漢", "🙂", "\n", "\r\n", "\r", "\f", "\u2028", " "])).map("".join)
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@seeded
@given(texts, texts, texts, texts, st.sampled_from(list(CODECS)))
def test_an_incremental_edit_gives_the_editors_text(before, old, after, new, encoding):
    before, old = before + "x", old + "y"  # An editor never splits a CRLF.
    codec, unit = CODECS[encoding]

    def position(prefix):
        lines = re.split(r"\r\n|\r|\n", prefix)
        return types.Position(len(lines) - 1, len(lines[-1].encode(codec)) // unit)

    buffer = Buffer("untitled:a", [types.TextDocumentItem("untitled:a", "python", 1, before + old + after)])
    lines = buffer.texts["untitled:a"]
    assert Encoding(encoding).position(lines, *lines.position(len(before))) == position(before)
    change = types.TextDocumentContentChangePartial(types.Range(position(before), position(before + old)), new)
    buffer.edit(types.VersionedTextDocumentIdentifier(2, "untitled:a"), [change], Encoding(encoding))
    assert buffer.texts["untitled:a"].text == before + new + after


def shown(line, label, **options):
    hint = Hint(Span("a", 1, 0, 1, 1), "binding", "x", Label((Part(label),), dtype="float16"))
    placed = inlay(hint, Lines(line), **options)
    return line[: placed.column] + "".join(part.text for part in placed.parts) + line[placed.column :]


def test_a_hint_completes_a_bare_annotation():
    assert shown("x = y", "Tensor[B]") == "x: Tensor[B] = y"
    assert shown("x: torch.Tensor = y", "Tensor[B]") == "x: torch.Tensor[B] = y"
    assert shown("x: Optional[Tensor] = y", "Tensor[B] | None") == "x: Optional[Tensor[B]] = y"
    assert shown("x: torch.LongTensor | None", "Tensor[B] | None") == "x: torch.LongTensor[B] | None"
    assert shown("x: Tensor = None", "Tensor[B] | None") == "x: Tensor[B] | None = None"
    assert shown("x = y", "Tensor[B]", dtype=True) == "x: Tensor[B] float16 = y"


@pytest.mark.parametrize(
    ("label", "limit", "expected"),
    [
        ("Tensor[batch, seq, width]", 25, "Tensor[batch, seq, width]"),
        ("Tensor[batch, seq, width]", 24, "Tensor[batch, seq, …]"),
        ("Tensor[batch, seq, width]", 1, "Tensor[…]"),
        ("Tensor[n, min(a, bbbbbbbbbb)]", 22, "Tensor[n, …]"),
        ("(Tensor[a, b], Tensor[ccccc, d])", 19, "(Tensor[a, b], …)"),
    ],
)
def test_a_long_hint_is_shortened_between_axes(label, limit, expected):
    assert shown("x", label, max_length=limit and limit + len(": ")) == f"x: {expected}"


def kept(line, kind="binding", **labels):
    """The names that keep their hints."""
    spans = {name: Lines(line).span("a", *re.search(rf"\b{name}\b", line).span()) for name in labels}
    hints = [Hint(spans[name], kind, name, Label((Part(label),))) for name, label in labels.items()]
    return " ".join(hint.name for hint in worth_showing(hints, Lines(line)))


@pytest.mark.parametrize("line", ["q, k, v = f()", "    (q, k, v,) = f()", "for q, k, v in f():", "a; [q,k,v] = f()"])
def test_names_that_are_all_alike_share_one_hint(line):
    assert kept(line, q="Tensor[B]", k="Tensor[B]", v="Tensor[B]") == "v"
    assert kept(line, q="Tensor[T]", k="Tensor[B]", v="Tensor[B]") == "q k v"
    assert kept(line, k="Tensor[B]", v="Tensor[B]") == "k v"
    assert kept(line, q="Tensor[B]", k="Tensor[B]") == "q k"


def test_parameters_keep_a_hint_each():
    assert kept("def f(q, k):", "parameter", q="Tensor[B]", k="Tensor[B]") == "q k"


def test_a_hint_that_says_nothing_is_left_out():
    for label in ("Tensor[...]", "ndarray[...]", "Tensor[?, ?, ...]", "(Tensor[...], None)", "list[Tensor[...]]"):
        assert kept("x = y", x=label) == ""
    for label in ("Tensor[..., C]", "Tensor[?, ?]", "Tensor[]", "Tensor[()]", "(Tensor[...], Tensor[B])"):
        assert kept("x = y", x=label) == "x"


def test_a_name_that_is_annotated_with_its_shape_gets_no_hint():
    shaped = ("Tensor[B]", '"torch.Tensor[B]"', 'Float[Tensor, "B"]', "Optional[Annotated[np.ndarray, 'B']]")
    for annotation in (*shaped, 'TensorType["B"]', "None | Tensor[B]", '(\n  Float[\n    Tensor,\n    "B"])'):
        assert kept(f"x: {annotation} = y", x="Tensor[B]") == ""
    for annotation in ("Tensor", "Optional[Tensor]", 'Float[Tensor, "..."]', "Tensor[...]", "tuple[Tensor, Tensor]"):
        assert kept(f"x: {annotation} = y", x="Tensor[B]") == "x"


MARKUP = [
    "[a](b)",
    "![",
    "]",
    "<b>",
    "< ",
    "*",
    "**",
    "_",
    "__",
    "~~",
    "# ",
    "- ",
    "1. ",
    "&amp;",
    "\\",
    "\n",
    " ",
    "x",
    ">",
]


@seeded
@given(st.lists(st.sampled_from(MARKUP), min_size=1).map("".join).filter(str.strip))
def test_escaped_text_renders_as_itself(text):
    opening, inline, _ = MarkdownIt().enable("strikethrough").parse(escape(text))
    assert opening.type == "paragraph_open"
    assert [(token.type, token.content) for token in inline.children] == [("text", " ".join(text.split()))]


def test_ordinary_sizes_need_no_backslashes():
    assert escape("n_embd = 3 * head_dim by default") == "n_embd = 3 * head_dim by default"


def test_a_hover_has_every_section_and_cannot_be_broken_out_of():
    source = Source.of_file("untitled:a", Lines("x\ny\n"), "untitled:a")
    here = Span("untitled:a", 2, 0, 2, 1)
    hover = Hover(
        here,
        "x",
        Label((Part("Tensor[\n```\n![](y)]"),), dtype="float16", device="cuda"),
        sizes=(Remark("n = <img src=y> by default", here),),
        unknown=Remark("no rule for [a](b)"),
        requirements=("n % h == 0",),
        layers=(("Linear[3, 4]", "Tensor[B, 4]"), ("ReLU", "Tensor[B, 4]")),
        notes=("float64 often helps",),
    )
    text = HoverWriter(source, Locator(Sources([source]), Encoding()), markdown=True).write(hover).value
    html = MarkdownIt().render(text)
    assert "<img" not in html and "<a" not in html
    for expected in (
        "float16 on cuda",
        "by default (line 2)",
        "needs n % h == 0",
        "ReLU          -> Tensor[B, 4]",
        "helps",
    ):
        assert expected in text


@pytest.mark.parametrize(
    ("given_", "named"),
    [
        ("on", "`shapelens`"),
        ({"hints": 3}, "`shapelens.hints`"),
        ({"hints": {"maxLength": True}}, "`shapelens.hints.maxLength`"),
        ({"hints": {"maxLength": -1}}, "`shapelens.hints.maxLength`"),
        ({"hints": {"return": False}}, "did you mean `returns`"),
        ({"python": 3}, "`shapelens.python`"),
    ],
)
def test_a_bad_setting_is_named(given_, named):
    parsed = parse_settings(given_)
    assert parsed.hints == HintSettings()
    assert [named in problem for problem in parsed.problems] == [True]


@pytest.mark.parametrize("empty", [None, {}, [], {"hints": [], "python": None, "trace": "off"}])
def test_empty_settings_are_the_defaults(empty):
    assert parse_settings(empty).problems == ()
