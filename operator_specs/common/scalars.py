"""Python numbers as operands, and the dtypes that operators accept."""

from collections.abc import Iterable

from operator_specs.common.dtypes import BOOL, FLOAT32, INT64, is_integral, read_dtype, result_dtype
from operator_specs.common.ranges import FORMATS
from shape_engine.rules import Context, DType, Expr, Opaque, Operand, Tensor, Value, is_parametric

_EXAMPLES: dict[str | None, Operand] = {"bool": True, "int": 1, "float": 1.0}


def is_real(size: Value) -> bool:
    """Whether a symbolic number is known to be a float."""
    return isinstance(size, Expr) and any(getattr(atom, "real", False) for atoms, _ in size.terms for atom in atoms)


def may_be_real(size: Expr) -> bool:
    """Whether a symbolic number depends on one of unknown type, such as a parameter with no default."""
    return any(s.may_be_real or (s.default is None and is_parametric(s.expr)) for s in size.symbols)


def _typed(ctx: Context, operand: Operand) -> Operand:
    """An operand that promotes as this one does. A parameter may be a float unless its type says otherwise."""
    if isinstance(operand, Opaque):
        return _EXAMPLES.get(operand.type, operand)
    if is_real(operand):
        return 1.0
    if isinstance(operand, Expr) and may_be_real(operand):
        return ctx.number()
    return operand


def promoted(ctx: Context, operands: Iterable[Operand]) -> DType | None:
    """`result_dtype`, with what is known of the types of parameters."""
    return result_dtype(ctx, [x if isinstance(x, Tensor) else _typed(ctx, x) for x in operands])


def require_floating(ctx: Context, dtype: DType | None) -> DType | None:
    """Fail on integers and bool. Like the next two, it returns the dtype."""
    if is_integral(dtype):
        ctx.fail("dtype-mismatch", "{op} expects a floating-point tensor but gets {}", dtype)
    return dtype


def require_integral(ctx: Context, dtype: DType | None) -> DType | None:
    if dtype is not None and not is_integral(dtype):
        ctx.fail("dtype-mismatch", "{op} expects integers or bool but gets {}", dtype)
    return dtype


def reject_bool(ctx: Context, dtype: DType | None) -> DType | None:
    if dtype == BOOL:
        ctx.fail("dtype-mismatch", "{op} does not work on bool. Convert it first, or use ~, &, | and ^")
    return dtype


def require_one_dtype(ctx: Context, a: Tensor, b: Tensor) -> DType | None:
    """For operators that neither promote nor follow autocast."""
    if a.dtype and b.dtype and a.dtype != b.dtype:
        ctx.fail("dtype-mismatch", "{op} expects tensors of one dtype but gets {} and {}", a.dtype, b.dtype)
    return a.dtype or b.dtype


def summed_dtype(ctx: Context, x: Tensor, dtype: Value) -> DType | None:
    """The dtype of a sum or a product of elements, given the `dtype=` argument."""
    return read_dtype(dtype, INT64 if is_integral(x.dtype) else widened(ctx, x.dtype))


def unknown_flag(ctx: Context, why: str) -> Opaque:
    """A bool whose value is not known."""
    flag = ctx.number(why)
    flag.type = "bool"
    return flag


def widened(ctx: Context, dtype: DType | None) -> DType | None:
    """The dtype of an operator that autocast runs in float32 on a GPU, as it does `softmax`, `sum` and `exp`."""
    if dtype in FORMATS and FORMATS[dtype].bits == 16 and ctx.setting("autocast") is not None:
        device = ctx.setting("autocast_device")
        return dtype if device == "cpu" else FLOAT32 if device == "cuda" else None
    return dtype
