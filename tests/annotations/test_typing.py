"""`shapelens.typing` at run time, and the claims of docs/annotations.md."""

import re
import subprocess
import sys
import types
import typing
from pathlib import Path

import pytest
import torch

from shape_engine.annotations import trailing_shape
from shapelens.typing import Dim, Tensor
from tests.annotations.reading import PRELUDE, read, spell, spell_shape

PAGE = (Path(__file__).parents[2] / "docs" / "annotations.md").read_text(encoding="utf-8")
MODEL = re.findall(r"```python\n(.*?)```", PAGE, re.S)[0]
EAGER_MODEL = MODEL.replace("from __future__ import annotations", "")


def run(text):
    module = types.ModuleType("model")
    exec(compile(text, "model.py", "exec", dont_inherit=True), vars(module))
    return module


def test_the_documented_model_runs():
    assert run(MODEL).out.shape == (7, 10)


def test_it_runs_with_evaluated_annotations_once_arithmetic_is_quoted():
    model = run(EAGER_MODEL.replace("2 * D", '"2 * D"'))
    assert model.out.shape == (7, 10)
    assert typing.get_type_hints(model.Doubler.forward) == {"x": torch.Tensor, "return": torch.Tensor}


def test_what_the_names_stand_for():
    size, axes = typing.TypeVar("size"), typing.TypeVarTuple("axes")
    assert Tensor[*axes, size] is Tensor[..., 3] is Tensor[()] is Tensor[[2, 3]] is torch.Tensor
    assert Dim[size] is int
    assert isinstance(torch.ones(1), Tensor) and not isinstance(1, Tensor) and isinstance(1, Dim)
    with pytest.raises(TypeError, match="for annotations"):
        Tensor([1.0])


def test_it_needs_neither_torch_nor_the_server():
    script = (
        "import sys; sys.modules['torch'] = None; before = set(sys.modules)\n"
        "from shapelens.typing import Dim, Tensor\n"
        "def f(x: Tensor[2, 3] | None, n: Dim[2]): ...\n"
        "assert not isinstance(1, Tensor)\n"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["shapelens"]


@pytest.mark.parametrize("section", ["Native", "jaxtyping", "Pyrefly", "`Annotated`", "torchtyping"])
def test_every_documented_spelling_is_read(section):
    rows = re.findall(r"^\| (`.*?) \|", PAGE.split(f"### {section}")[1].split("\n#")[0], re.M)
    forms = [form for row in rows for form in re.findall(r"`(.*?)`", row)]
    imports = "from shape_extensions import Int, Shaped\n" if section == "Pyrefly" else ""
    assert forms
    for form in forms:
        assert "[" in spell(read(form, "Image = Float[Tensor, 'h w']", PRELUDE + imports)), form


def test_every_documented_comment_is_read():
    rows = re.findall(r"^\| `(#.*)` \| `(.*)` \|", PAGE, re.M)
    assert rows
    assert [(comment, spell_shape(trailing_shape(comment).shape)) for comment, _ in rows] == rows
