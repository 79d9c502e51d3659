"""The rule API: all that an operator's rule may import.

A rule is a function whose first parameter is a `Context` and whose others mirror the operator's. Their annotations say
how arguments are read:

| Annotation | The rule gets | An argument that is not known |
|---|---|---|
| `Tensor` | a tensor or array, its shape resolved | becomes a tensor of open shape |
| `Size` | an int or a symbolic size | becomes a symbol |
| `Shape`, `*sizes: Shape` | a tuple of sizes with at most one `Variadic`; one size is a tuple of one | becomes open |
| `int`, `float`, `str` | a constant | ends the rule with an unknown result |
| `bool` | a constant | runs the rule both ways and joins the results |
| `tuple[X, ...]` | its items, read as `X`; `Value` admits `Many` | ends the rule |
| `Operand` | a tensor, or a `Scalar` | a hyperparameter stays `Opaque`, and anything else becomes a tensor |
| `X | Y` | the first that fits; a tensor that may be None is given | stays so if `Opaque` is listed |
| `Instance`, `DType`, any class | such a value | fits no overload |
| `Value` | the argument as it is: use it for whatever does not affect the result | stays `Opaque` |

A rule returns a `Tensor`, a size, a constant, a test, a tuple, a `Record`, a list, a dict or an `Instance`.
"""

from typing import TypeAlias

from shape_engine.guesses import Guess
from shape_engine.machine.catalog import Conventions, Retention
from shape_engine.objects.options import located
from shape_engine.rules.context import Context
from shape_engine.rules.doubts import maker_of
from shape_engine.rules.registry import Library, Registry
from shape_engine.sources.data import hub_cache
from shape_engine.symbolic import (
    Condition,
    Dim,
    Expr,
    Role,
    Shape,
    Size,
    Traced,
    Truth,
    Variadic,
    all_of,
    any_of,
    default_of,
    divides,
    eq,
    evaluate,
    exact_quotient,
    exactly,
    ge,
    gt,
    le,
    lt,
    negate,
    product,
    sizes_of,
    variadic_index,
)
from shape_engine.values import (
    ABSENT,
    ARRAY,
    CONTIGUOUS,
    TENSOR,
    UNKNOWN_KEYWORDS,
    Choice,
    Device,
    DictValue,
    DType,
    External,
    Instance,
    Layout,
    Leaf,
    ListValue,
    Many,
    Opaque,
    Ratio,
    Record,
    SizeTuple,
    Tensor,
    Value,
    alternatives,
    constant_of,
    copied,
    flattened,
    is_parametric,
    is_traceable,
    item_of,
    may_be_negative,
    may_be_one,
)

Scalar: TypeAlias = bool | int | float | complex | Expr | Ratio | Condition | Opaque
Operand: TypeAlias = Tensor | Scalar

__all__ = [
    "ABSENT", "ARRAY",
    "CONTIGUOUS",
    "TENSOR",
    "UNKNOWN_KEYWORDS",
    "Choice",
    "Condition",
    "Context",
    "Conventions",
    "DType",
    "Device",
    "DictValue",
    "Dim",
    "Expr",
    "External",
    "Guess",
    "Instance",
    "Layout",
    "Leaf",
    "Library",
    "ListValue",
    "Many",
    "Opaque",
    "Operand",
    "Ratio",
    "Record",
    "Registry", "Retention",
    "Role",
    "Scalar",
    "Shape",
    "Size",
    "SizeTuple",
    "Tensor",
    "Traced",
    "Truth",
    "Value",
    "Variadic",
    "all_of",
    "alternatives",
    "any_of",
    "constant_of",
    "copied",
    "default_of",
    "divides",
    "eq",
    "evaluate",
    "exact_quotient",
    "exactly",
    "flattened",
    "ge",
    "gt",
    "hub_cache",
    "is_parametric",
    "is_traceable",
    "item_of",
    "le",
    "located",
    "lt",
    "maker_of",
    "may_be_negative",
    "may_be_one",
    "negate",
    "product",
    "sizes_of",
    "variadic_index",
]  # fmt: skip
