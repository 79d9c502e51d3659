"""Writes a shape in the spelling that a file already uses."""

from __future__ import annotations

import re

from shapelens.fixes.imports import Imports
from shapelens.fixes.shapes import ANY_AXES, ANY_SIZE, Shape

_JAXTYPING_CLASSES = {
    "float": "Float",
    "bfloat": "Float",
    "int": "Int",
    "uint": "UInt",
    "bool": "Bool",
    "complex": "Complex",
}
_NATIVE = re.compile(r"""(?::|->)[^#\n]*?(?<![\w`])Tensor\[(\[?)""")


class Spelling:
    """`Annotated[Tensor, "B T"]`, which runs, and which Pyright and mypy accept."""

    declares_sizes = False
    """The names of sizes are type variables."""
    quoted = False

    def __init__(self, imports: Imports) -> None:
        self._imports = imports

    def write(self, shape: Shape, cls: str | None) -> str:
        """`cls` is how an annotation that is being replaced names the array's class."""
        return f"{self._imports.need('typing.Annotated')}[{cls or self._imports.need(shape.cls)}, {self._axes(shape)}]"

    def _axes(self, shape: Shape) -> str:
        return '"' + (" ".join(axis.replace(" ", "") for axis in shape.axes) or "()") + '"'


class Jaxtyping(Spelling):
    def write(self, shape: Shape, cls: str | None) -> str:
        family = _JAXTYPING_CLASSES.get((shape.dtype or "").rstrip("0123456789"), "Shaped")
        axes = self._axes(shape) if shape.axes else '""'
        return f"{self._imports.need(f'jaxtyping.{family}')}[{cls or self._imports.need(shape.cls)}, {axes}]"


class Torchtyping(Spelling):
    def write(self, shape: Shape, cls: str | None) -> str:
        if shape.cls != "torch.Tensor":
            return super().write(shape, cls)
        return f"{self._imports.need('torchtyping.TensorType')}[{', '.join(map(self._axis, shape.axes)) or '()'}]"

    def _axis(self, axis: str) -> str:
        if axis.startswith("*"):
            return f'"{axis[1:]}": ...'
        if axis == ANY_AXES or axis.isdigit():
            return axis
        return f'"{axis}"' if axis.isidentifier() and axis != ANY_SIZE else "-1"


class Native(Spelling):
    """`Tensor[B, T]`. It is quoted where Python would evaluate it."""

    declares_sizes = True

    def __init__(self, imports: Imports) -> None:
        super().__init__(imports)
        self.quoted = imports.find("__future__.annotations") is None

    def write(self, shape: Shape, cls: str | None) -> str:
        cls = cls or self._imports.find(f"shapelens.typing.{shape.cls.rpartition('.')[2]}")
        cls = cls or self._imports.find(shape.cls) or self._imports.need(shape.cls)
        return f"{cls}[{self._subscript([('int' if axis == ANY_SIZE else axis) for axis in shape.axes])}]"

    def _subscript(self, axes: list[str]) -> str:
        return ", ".join(axes) or "()"


class Pyrefly(Native):
    """`Tensor[[B, T]]`."""

    def _subscript(self, axes: list[str]) -> str:
        return f"[{', '.join('*tuple[int, ...]' if axis == ANY_AXES else axis for axis in axes)}]"


def spelling_for(imports: Imports, headers: str) -> Spelling:
    """`headers` is the text of the file's function headers."""
    native = _NATIVE.search(headers)
    if imports.has("jaxtyping"):
        return Jaxtyping(imports)
    if imports.has("torchtyping"):
        return Torchtyping(imports)
    if native[1] if native else imports.has("shape_extensions"):
        return Pyrefly(imports)
    if native or imports.has("shapelens.typing") or imports.has("torch_shapes"):
        return Native(imports)
    return Spelling(imports)
