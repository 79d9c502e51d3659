"""Walks an annotation through quotes, aliases and containers, and hands each spelling to its reader."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from shape_engine.annotations import annotated, dtypes, jaxtyping, native, torchtyping
from shape_engine.annotations.contract import (
    Contract,
    InstanceContract,
    MalformedAnnotation,
    Names,
    PlainContract,
    SequenceContract,
    SizeContract,
    TensorContract,
    TupleContract,
    UnionContract,
)
from shape_engine.annotations.sizes import parse_text, placed, placed_pattern, quoted, subscript_items
from shape_engine.annotations.vocabulary import ARRAY, DIM, LAYER_LISTS, TENSOR, meaning

_MAX_DEPTH = 30
_MAX_STEPS = 2_000  # aliases of aliases can double at each step

_NONE = PlainContract("None")
_INT = PlainContract("int")
_BARE: dict[str, Contract] = {
    TENSOR: TensorContract(None),
    ARRAY: TensorContract(None, kind="numpy.ndarray"),
    DIM: SizeContract(None),
    "torchtyping.TensorType": TensorContract(None),
    "builtins.int": _INT,
    "builtins.float": PlainContract("float"),
    "builtins.bool": PlainContract("bool"),
    "builtins.str": PlainContract("str"),
    "builtins.dict": PlainContract("dict"),
    "typing.Callable": PlainContract("callable"),
    "types.NoneType": _NONE,
    "builtins.list": SequenceContract(None, "builtins.list"),
    "builtins.tuple": SequenceContract(None, "builtins.tuple"),
    "typing.Sequence": SequenceContract(None),
    "torch.Size": SequenceContract(_INT),
    "shape_extensions.IntTuple": SequenceContract(_INT),
}
_WRAPPERS = ("typing.Final", "typing.ClassVar", "typing.Required", "typing.NotRequired", "dataclasses.InitVar")
_SAY_NOTHING = ("builtins.", "typing.", "dataclasses.", "jaxtyping.", "shape_extensions.")
_SUBSCRIPTED_NAME = re.compile(r"([\w.]+)\s*\[")


def read_annotation(node: ast.expr, names: Names) -> Contract | None:
    """None if the annotation says nothing of use. Raises MalformedAnnotation for a shape that cannot be read."""
    return _Reader().read(node, names)


class _Reader:
    def __init__(self) -> None:
        self._path: list[ast.expr] = []
        self._steps = 0

    def read(self, node: ast.expr, names: Names) -> Contract | None:
        self._steps += 1
        if node in self._path or len(self._path) > _MAX_DEPTH or self._steps > _MAX_STEPS:
            return None
        self._path.append(node)
        contract = self._read(node, names)
        self._path.pop()
        return contract

    def _read(self, node: ast.expr, names: Names) -> Contract | None:
        match node:
            case ast.Constant(None):
                return _NONE
            case ast.Constant(str(text)):
                return self._quoted(text, node, names)
            case ast.Name() | ast.Attribute():
                return self._name(node, names)
            case ast.Subscript():
                return self._subscript(node, names)
            case ast.BinOp(op=ast.BitOr()):
                options: list[ast.expr] = []
                while isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
                    options.append(node.right)
                    node = node.left
                return _union(self.read(option, names) for option in [node, *reversed(options)])
        return None

    def _quoted(self, text: str, at: ast.expr, names: Names) -> Contract | None:
        if node := parse_text(text):
            return self.read(placed(node, at), names)
        start = _SUBSCRIPTED_NAME.match(text.strip())
        head = parse_text(start[1]) if start else None
        known = head and meaning(head, names)
        if known and (known in (TENSOR, DIM, "torchtyping.TensorType") or jaxtyping.is_dtype_class(known)):
            raise MalformedAnnotation(f"{quoted(text)} is not a valid Python expression")
        return None

    def _name(self, node: ast.expr, names: Names) -> Contract | None:
        known = meaning(node, names) or ""
        if known == "jaxtyping.Array":
            return InstanceContract(node)
        if known in _BARE or known.startswith(_SAY_NOTHING):
            return _BARE.get(known)
        if (alias := names.alias(node)) is None:
            return InstanceContract(node)
        contract = self.read(*alias)
        renames_class = isinstance(contract, InstanceContract) and isinstance(alias[0], ast.Name | ast.Attribute)
        return InstanceContract(node) if renames_class else contract

    def _subscript(self, node: ast.Subscript, names: Names) -> Contract | None:
        known, items = meaning(node.value, names) or "", subscript_items(node)
        if known == TENSOR:
            return TensorContract(native.read_shape(node.slice, names))
        if known == ARRAY and items:
            return _array(items, names)
        if known in LAYER_LISTS and items:
            return SequenceContract(self.read(items[0], names), known)
        if known == DIM:
            return SizeContract(native.read_dim(node.slice, names))
        if known == "torchtyping.TensorType":
            return torchtyping.read_tensor_type(items, names)
        if jaxtyping.is_dtype_class(known):
            return self._jaxtyping(known, items, names)
        if known == "shape_extensions.Shaped":
            return self._pyrefly_shaped(items, names)
        if known == "builtins.tuple":
            return self._tuple(items, names)
        if known.startswith(_SAY_NOTHING) or known in _BARE:
            return (self._generic(known, items, names) if items else None) or _BARE.get(known)
        contract = self.read(node.value, names)
        if isinstance(contract, InstanceContract):
            return InstanceContract(contract.cls, native.read_arguments(items, names))
        # A generic alias, whose own parameters would be taken for the caller's sizes.
        return replace(contract, shape=None) if isinstance(contract, TensorContract) else None

    def _generic(self, known: str, items: list[ast.expr], names: Names) -> Contract | None:
        if known in _WRAPPERS:
            return self.read(items[0], names)
        match known:
            case "builtins.list" | "typing.Sequence":
                return SequenceContract(self.read(items[0], names), known if known == "builtins.list" else None)
            case "typing.Optional":
                return _union([self.read(items[0], names), _NONE])
            case "typing.Union":
                return _union(self.read(item, names) for item in items)
            case "typing.Literal":
                return _union(map(_literal, items))
            case "typing.Annotated":
                return _each_tensor(self.read(items[0], names), lambda tensor: _annotate(tensor, items[1:], names))
        return None

    def _tuple(self, items: list[ast.expr], names: Names) -> Contract:
        match items:
            case [item, ast.Constant(value)] if value is ...:
                return SequenceContract(self.read(item, names), "builtins.tuple")
        for item in items:
            unpacks = isinstance(item, ast.Subscript) and meaning(item.value, names) == "typing.Unpack"
            if unpacks or isinstance(item, ast.Starred) or (isinstance(item, ast.Constant) and item.value is ...):
                return _BARE["builtins.tuple"]
        return TupleContract(tuple(self.read(item, names) for item in items))

    def _jaxtyping(self, dtype_class: str, items: list[ast.expr], names: Names) -> Contract | None:
        example = f'{dtype_class.rpartition(".")[2]}[Tensor, "batch width"]'
        if len(items) != 2:
            raise MalformedAnnotation(f"jaxtyping takes an array type and a shape, as in `{example}`")
        array, written = items
        text = jaxtyping.shape_text(written, names)
        if text is None and isinstance(written, ast.Constant | ast.Tuple | ast.List):
            raise MalformedAnnotation(f"jaxtyping takes the shape as a string, as in `{example}`")
        shape = None if text is None else placed_pattern(jaxtyping.read_shape_string(text), written)
        contract = self.read(array, names)
        return _each_tensor(contract, lambda tensor: jaxtyping.refine(tensor, dtype_class, shape))

    def _pyrefly_shaped(self, items: list[ast.expr], names: Names) -> Contract | None:
        if len(items) != 2:
            raise MalformedAnnotation('Shaped takes a type and a shape, as in `Shaped[Tensor, "[B, T]"]`')
        contract = self.read(items[0], names)
        if contract == _INT:
            return SizeContract(native.read_dim(items[1], names))
        return _each_tensor(contract, lambda tensor: replace(tensor, shape=native.read_shape(items[1], names)))


def _array(items: list[ast.expr], names: Names) -> TensorContract:
    """`np.ndarray[shape, np.dtype[element]]` or `NDArray[element]`."""
    element = items[-1].slice if len(items) == 2 and isinstance(items[-1], ast.Subscript) else items[-1]
    name = (meaning(element, names) or "").removeprefix("numpy.")
    allowed = frozenset({name}) if name in dtypes.ALL else None
    return TensorContract(native.read_array_shape(items[0], names), allowed, "numpy.ndarray")


def _annotate(tensor: TensorContract, metadata: list[ast.expr], names: Names) -> TensorContract:
    for item in metadata if tensor.shape is None else ():
        if (shape := annotated.read_metadata(item, names)) is not None:
            return replace(tensor, shape=shape)
    return tensor


def _each_tensor(contract: Contract | None, change: Callable[[TensorContract], Contract]) -> Contract | None:
    if isinstance(contract, UnionContract):
        return _union(_each_tensor(option, change) for option in contract.options)
    return change(contract) if isinstance(contract, TensorContract) else contract


def _literal(node: ast.expr) -> Contract | None:
    if isinstance(node, ast.UnaryOp):
        node = node.operand
    if not isinstance(node, ast.Constant):
        return None
    return _NONE if node.value is None else _BARE.get(f"builtins.{type(node.value).__name__}")


def _union(contracts: Iterable[Contract | None]) -> Contract | None:
    flat = (each for one in contracts for each in (one.options if isinstance(one, UnionContract) else [one]))
    options = tuple(dict.fromkeys(flat))
    return options[0] if len(options) == 1 else UnionContract(options)
