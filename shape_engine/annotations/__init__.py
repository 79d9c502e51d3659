"""Readers for each way of writing a shape. They look at syntax only, and evaluate nothing."""

from shape_engine.annotations.comments import CommentShape, CommentStyle, spell_comment_shape, trailing_shape
from shape_engine.annotations.contract import (
    Axes,
    Axis,
    Contract,
    InstanceContract,
    MalformedAnnotation,
    Names,
    PlainContract,
    SequenceContract,
    ShapePattern,
    SizeContract,
    TensorContract,
    TupleContract,
    UnionContract,
)
from shape_engine.annotations.parameters import parameter_shapes
from shape_engine.annotations.reader import read_annotation

__all__ = [
    "Axes",
    "Axis",
    "CommentShape",
    "CommentStyle",
    "Contract",
    "InstanceContract",
    "MalformedAnnotation",
    "Names",
    "PlainContract",
    "SequenceContract",
    "ShapePattern",
    "SizeContract",
    "TensorContract",
    "TupleContract",
    "UnionContract",
    "parameter_shapes",
    "read_annotation",
    "spell_comment_shape",
    "trailing_shape",
]
