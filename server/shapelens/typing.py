"""`Tensor[B, T]` and `Dim[N]`, for annotating a model that still has to run.

shapelens reads the sizes from the source. To Python and to type checkers they make no difference: `Tensor[...]` is
`torch.Tensor`, and `Dim[...]` is `int`. This module imports only the standard library, and never torch.
"""

import sys
from typing import TYPE_CHECKING, Any

__all__ = ["Dim", "Tensor"]

if TYPE_CHECKING:
    import torch  # type: ignore[import-not-found, unused-ignore]
    from typing_extensions import TypeAliasType, TypeVar, TypeVarTuple, Unpack

    _Size = TypeVar("_Size", default=Any)
    _Shape = TypeVarTuple("_Shape", default=Unpack[tuple[Any, ...]])

    Dim = TypeAliasType("Dim", int, type_params=(_Size,))
    Tensor = TypeAliasType("Tensor", torch.Tensor, type_params=(_Shape,))
else:

    class _StandsFor(type):
        """The class of a name that stands for another class, whatever is put in its brackets."""

        def __getitem__(cls, sizes: object) -> type:
            return cls._meaning() or cls

        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, cls._meaning() or ())

        def __call__(cls, *arguments: object, **keywords: object) -> Any:
            raise TypeError(f"shapelens.typing.{cls.__name__} is for annotations, and makes no values")

    class Dim(metaclass=_StandsFor):
        """An int that is the size of an axis: `width: Dim[D]`."""

        @staticmethod
        def _meaning() -> type:
            return int

    class Tensor(metaclass=_StandsFor):
        """A torch tensor with a shape: `x: Tensor[B, T, D]`."""

        @staticmethod
        def _meaning() -> type | None:
            return getattr(sys.modules.get("torch"), "Tensor", None)
