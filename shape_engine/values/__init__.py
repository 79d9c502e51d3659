"""What expressions evaluate to."""

from shape_engine.values.containers import (
    OTHER_KEYS,
    Choice,
    DictValue,
    ListValue,
    Many,
    Ratio,
    alternatives,
    excluding,
    flattened,
    is_exact,
    present,
    settle,
    settle_items,
)
from shape_engine.values.objects import (
    Bound,
    ClassValue,
    External,
    Function,
    FunctionNode,
    Instance,
    ModuleValue,
    Scope,
    Super,
)
from shape_engine.values.opaque import NUMERIC, Opaque, OpaqueType, unknown, unknown_size, unknown_tensor
from shape_engine.values.store import ABSENT, Changes, Journal, Store, Value
from shape_engine.values.tensor import ARRAY, CONTIGUOUS, TENSOR, Device, DType, Layout, Record, SizeTuple, Tensor

__all__ = [
    "ABSENT", "ARRAY", "CONTIGUOUS", "NUMERIC", "OTHER_KEYS", "TENSOR", "Bound", "Changes", "Choice", "ClassValue",
    "DType", "Device", "DictValue", "External", "Function", "FunctionNode", "Instance", "Journal", "Layout",
    "ListValue", "Many", "ModuleValue", "Opaque", "OpaqueType", "Ratio", "Record", "Scope", "SizeTuple", "Store",
    "Super", "Tensor", "Value", "alternatives", "excluding", "flattened", "is_exact", "present", "settle",
    "settle_items", "unknown", "unknown_size", "unknown_tensor",
]  # fmt: skip
