"""Which imported name means what, with one spelling for each."""

from __future__ import annotations

import ast
import re

from shape_engine.annotations.contract import Names

TENSOR = "torch.Tensor"
ARRAY = "numpy.ndarray"
DIM = "shapelens.typing.Dim"
LAYER_LISTS = ("torch.nn.ModuleList", "torch.nn.ParameterList")

_SAME_AS = {
    name: meaning
    for meaning, names in {
        TENSOR: "shapelens.typing.Tensor torch_shapes.Tensor torch._tensor.Tensor torch.nn.Parameter "
        "torch.nn.parameter.Parameter torch.nn.Buffer torch.nn.parameter.Buffer",
        ARRAY: "numpy.typing.NDArray numpy._typing.NDArray",
        DIM: "torch_shapes.Dim shape_extensions.Dim shape_extensions.Int",
        "builtins.tuple": "typing.Tuple",
        "builtins.list": "typing.List",
        "typing.Sequence": "typing.MutableSequence",
        "builtins.dict": "typing.Dict typing.Mapping typing.MutableMapping typing.OrderedDict typing.DefaultDict "
        "collections.OrderedDict collections.defaultdict",
        "typing.Callable": "typing.Type builtins.type builtins.callable",
        "types.NoneType": "builtins.None",
        "torchtyping.TensorType": "torchtyping.tensor_type.TensorType",
    }.items()
    for name in names.split()
}
_TYPING = re.compile(r"^(?:typing_extensions|collections\.abc|beartype\.typing)\.")
_LEGACY_TENSOR = re.compile(r"torch\.(?:cuda\.)?(?:Float|Double|Half|BFloat16|Long|Int|Short|Char|Byte|Bool)Tensor")
_NEED_NO_IMPORT = {"Tensor": TENSOR, "Dim": DIM}
_MAX_RENAMES = 10


def meaning(node: ast.expr, names: Names) -> str | None:
    """The usual dotted name of what `node` was imported as, through assignments such as `T = torch.Tensor`."""
    for _ in range(_MAX_RENAMES):
        if not isinstance(node, ast.Name | ast.Attribute):
            break
        qualified = names.qualified(node)
        if qualified is not None:
            qualified = _TYPING.sub("typing.", qualified)
            qualified = TENSOR if _LEGACY_TENSOR.fullmatch(qualified) else _SAME_AS.get(qualified, qualified)
            if _is_known(qualified):
                return qualified
        if (alias := names.alias(node)) is None:
            return qualified or (_NEED_NO_IMPORT.get(node.id) if isinstance(node, ast.Name) else None)
        node, names = alias
    return None


def _is_known(qualified: str) -> bool:
    """Whether the name belongs to a library whose own source need not be looked at."""
    return qualified.partition(".")[0] in _LIBRARIES


_LIBRARIES = frozenset(
    {
        "builtins",
        "typing",
        "types",
        "dataclasses",
        "torch",
        "numpy",
        "shapelens",
        "shape_extensions",
        "jaxtyping",
        "torchtyping",
    }
)
