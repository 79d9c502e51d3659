import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shape_engine.annotations import spell_comment_shape, trailing_shape
from tests.annotations.reading import PROSE, spell_shape


@pytest.mark.parametrize(
    ("comment", "shape", "written", "style", "name"),
    [
        ("# (B, T, C)", "[B, T, C]", "(B, T, C)", "parens", None),
        ("#[B,T]", "[B, T]", "[B,T]", "brackets", None),
        ("# (2, 12)", "[2, 12]", "(2, 12)", "parens", None),
        ("# (b n d) - batch, tokens, width", "[b, n, d]", "(b n d)", "parens", None),
        ("# (N,)", "[N]", "(N,)", "parens", None),
        ("# shape (t)", "[t]", "(t)", "parens", None),
        ("# shape: ()", "[]", "()", "parens", None),
        ("# B x T x C", "[B, T, C]", "B x T x C", "x", None),
        ("# Nx3xH", "[N, 3, H]", "Nx3xH", "x", None),
        ("# (B x H*W)", "[B, H * W]", "B x H*W", "x", None),
        ("# B, heads, N, C.", "[B, heads, N, C]", "B, heads, N, C", "commas", None),
        ("# Shape: words, tags", "[words, tags]", "words, tags", "commas", None),
        ("# (B, T) -> (T, B) --> [T * B]", "[T * B]", "[T * B]", "brackets", None),
        ("# (n, k) x (k, m) → (n, m)", "[n, m]", "(n, m)", "parens", None),
        ("# B, C, L -> B, L, C", "[B, L, C]", "B, L, C", "commas", None),
        ("# y : (B, L)", "[B, L]", "(B, L)", "parens", "y"),
        ("# self.w.shape == (K, 2*D)", "[K, 2 * D]", "(K, 2*D)", "parens", "self.w"),
        ("# word vectors of shape `(b, t, d)`", "[b, t, d]", "(b, t, d)", "parens", None),
        ("# pooled features (B, D)", "[B, D]", "(B, D)", "parens", None),
        ("# (B, H', D/2, (W+1)//2), padded", "[B, ?, ?, (W + 1) // 2]", "(B, H', D/2, (W+1)//2)", "parens", None),
        ("# (*, D)", "[..., D]", "(*, D)", "parens", None),
        ("# torch.Size([4, 8])", "[4, 8]", "[4, 8]", "brackets", None),
        ("# type: ignore[misc]  # [S, D]  # noqa", "[S, D]", "[S, D]", "brackets", None),
    ],
)
def test_shape(comment, shape, written, style, name):
    found = trailing_shape(comment)
    assert (spell_shape(found.shape), comment[found.start : found.end]) == (shape, written)
    assert (found.style, found.name) == (style, name)


@pytest.mark.parametrize(
    "comment",
    [
        "#",
        "# noqa: E501, F401",
        "# (see above)",
        "# (optional)",
        "# [1]",
        "# type: (int, int) -> int",
        "# first scale, then shift",
        "# q, k, v",
        "# old_stuff, new_stuff",
        "# stage2-4 -> stages.1-3, shift +1",
        "# 3x3 convolution",
        "# 56x56",
        "# values in [0, 1]",
        "# [-1, 1, 0.5]",
        "# same as f(a, b)",
        "# x[b, t]",
        "# (B, T) or (B, 1, T)",
        "# (B, T, D) @ (D, E)",
        "# (B, T) -> flattened",
        "# expects input of shape (B, T)",
        "# each (B, N)",
        "# (B, [C], T)",
        "# (..., N, ...)",
    ],
)
def test_not_a_shape(comment):
    assert trailing_shape(comment) is None


@pytest.mark.parametrize("style", ["parens", "brackets", "x", "commas"])
@pytest.mark.parametrize("axes", [["B"], ["B", "H * W", "3"]])
def test_a_spelled_shape_reads_back(axes, style):
    found = trailing_shape("# " + spell_comment_shape(axes, style))
    assert spell_shape(found.shape) == f"[{', '.join(axes)}]"
    assert found.style == style or len(axes) == 1


@settings(derandomize=True, max_examples=1000, deadline=None, database=None)
@given(PROSE | st.text())
def test_any_comment(text):
    found = trailing_shape("#" + text)
    assert found is None or (0 < found.start < found.end <= len(text) + 1 and spell_shape(found.shape))
