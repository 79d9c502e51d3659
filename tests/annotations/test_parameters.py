import textwrap

import pytest
from hypothesis import given, settings

from shape_engine.annotations import parameter_shapes
from shape_engine.syntax import parse
from tests.annotations.reading import PROSE, spell_shape


def shapes(text):
    source = parse(textwrap.dedent(text))
    return {name: spell_shape(shape) for name, shape in parameter_shapes(source, source.tree.body[0]).items()}


def documented(docstring, parameters="self, x, mask=None"):
    return shapes(f"def f({parameters}):\n    {'Does a thing.' + chr(10) * 2 + docstring!r}\n    return x")


@pytest.mark.parametrize(
    ("docstring", "expected"),
    [
        ("Args:\n  x (`torch.Tensor` of shape `(batch, seq)`, *optional*):\n    Ids in `[0, n]`.", "[batch, seq]"),
        ("x (`torch.Tensor` of shape `(batch size, config.width)`): y", "[?, ?]"),
        ("Args:\n  x: Input of shape [B, C, H, W].", "[B, C, H, W]"),
        ("Args:\n  x: (B, 2 * C)", "[B, 2 * C]"),
        ("x (Tensor): the length of each clip,\n  with shape `(B,)`.", "[B]"),
        ("x (Tensor): with shape `(*, T, max of lengths)`", "[..., T, ?]"),
        ("x (Tensor): the frames (n_batch, n_mels, time)", "[n_batch, n_mels, time]"),
        ("x (Tensor[N, 4]): boxes as (x1, y1, x2, y2)", "[N, 4]"),
        ("x: a tensor of shape B x T", "[B, T]"),
        ("x: mask of shape (W, N) or None", "[W, N]"),
        ("x: of shape (B, T, D) or (1, T, D)", "[?, T, D]"),
        ("Parameters\n----------\nx : Tensor of shape (n, d)\n    Points.", "[n, d]"),
        ("x : torch.Tensor\n    Points, shape (n, d).", "[n, d]"),
        (":param x: shape (B, T)\n:return: shape (B,)", "[B, T]"),
        (":param torch.Tensor x: shape (B, T)", "[B, T]"),
        ("Shape:\n  - Input: :math:`(N, C_{in}, *)`\n  - Output: :math:`(N, C_{out})`", "[N, C_in, ...]"),
        ("x (Tensor): of shape (T, D) or (1, T, D)", None),
        ("x (Tensor): of shape (B, T), or a 4D mask", None),
        ("x (`Tensor` of shape `(B, T)` or `dict`): y", None),
        ("x (`list[torch.Tensor]`): maps of shape (B, C)", None),
        ("x (`Cache`): holds keys of shape (B, T)", None),
        ("x (Tensor): ids. If a cache is used, pass shape (B, 1)", None),
        ("x (Tensor): boxes in (cx, cy, w, h) form", None),
        ("x (Tensor): the input (see above)", None),
        ("x (int): size (H, W)", None),
        ("Returns:\n  x: of shape (B, T)", None),
    ],
)
def test_docstring(docstring, expected):
    assert documented(docstring) == ({"x": expected} if expected else {})


def test_each_parameter_has_its_own_entry():
    docstring = "Args:\n  q, k: shape (B, T)\n  v: values\n  mask: shape (T, T)"
    assert documented(docstring, "q, k, v, *, mask") == {"q": "[B, T]", "k": "[B, T]", "mask": "[T, T]"}


def test_input_is_unclear_among_several():
    assert documented("Shape:\n  - Input: (N, C)", "a, b") == {}


@pytest.mark.parametrize("parameter", ["x: tuple[int, int]", "x: list[Tensor]", "x: Config", "x=(4, 4)", "x=1"])
def test_only_tensors_have_shapes(parameter):
    assert documented("x: of shape (H, W)", parameter) == {}


def test_sizes_are_values_and_not_shapes():
    assert documented("grid_size: (H, W)\nsizes: of shape (B, 2)", "grid_size, sizes") == {"sizes": "[B, 2]"}


def test_comments():
    found = shapes('''
        def f(
            self,
            a,  # [B, T]
            b: Tensor,  # B x D, if you please
            c,  # B, L
            d, e, g, h, i, j,  # (N, M)
        ):
            """a: of shape (X, Y)"""
            # d : (B, L, D) -> (B, D)

            # e: (N, C), g: (N,)
            # Expected h shape: [B * F, C]
            # i = i.flatten(1)  # (B, N)
            # out: (B, D)
            y = a
            # j: (B, T)
            return y
    ''')
    assert found == {"a": "[B, T]", "c": "[B, L]", "d": "[B, L, D]", "e": "[N, C]", "g": "[N]", "h": "[B * F, C]"}


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(PROSE, PROSE)
def test_any_text(docstring, comment):
    comment = comment.replace("\n", " ")
    assert set(shapes(f"def f(x):  #{comment}\n    {'x: ' + docstring!r}\n    #{comment}\n    pass")) <= {"x"}
