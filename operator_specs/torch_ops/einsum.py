"""`torch.einsum`."""

import string
from collections.abc import Sequence

from operator_specs.common.contraction import (
    ELLIPSIS,
    Equation,
    PatternError,
    Term,
    contracted,
    make_equation,
    read_equation,
)
from operator_specs.common.dtypes import common_device
from operator_specs.common.joining import common_dtype
from operator_specs.common.matmul import product_of
from operator_specs.common.reshape_slips import is_plural
from shape_engine.rules import Context, ListValue, Many, Registry, Tensor, Value

specs = Registry()
_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def read_call(ctx: Context, arguments: Sequence[Value]) -> tuple[Equation, list[Tensor]]:
    """An equation and its operands, or each operand followed by the numbers of its labels."""
    if not arguments or any(isinstance(argument, Many) for argument in arguments):
        ctx.give_up("the operands are not known")
    first, *operands = arguments
    try:
        if isinstance(first, Tensor):
            terms = [_numbered(ctx, labels) for labels in arguments[1::2]]
            equation = make_equation(terms, _numbered(ctx, arguments[-1]) if len(arguments) % 2 else None)
            operands = list(arguments[: 2 * len(terms) : 2])
        else:
            equation = read_equation(ctx.convert(first, str))
    except PatternError as error:
        ctx.fail("invalid-argument", "the equation of {op} {}", str(error))
    if len(operands) == 1 and (len(equation.inputs) > 1 or isinstance(operands[0], tuple | ListValue)):
        operands = operands if isinstance(operands[0], Tensor) else ctx.convert(operands[0], tuple[Tensor, ...])
    return equation, [ctx.convert(operand, Tensor) for operand in operands]


def _numbered(ctx: Context, labels: Value) -> Term:
    items = ctx.convert(labels, tuple[Value, ...])
    numbers = [None if item is Ellipsis else ctx.convert(item, int) for item in items]
    if any(number is not None and not 0 <= number < len(_LETTERS) for number in numbers):
        raise PatternError(f"has a label outside the range from 0 to {len(_LETTERS) - 1}")
    return tuple(ELLIPSIS if number is None else _LETTERS[number] for number in numbers)


def summed(ctx: Context, equation: Equation, operands: Sequence[Tensor]) -> Tensor:
    shape = contracted(ctx, equation, operands)
    if len(operands) == 2 and _is_matrix_product(ctx, equation, operands):
        return product_of(ctx, shape, operands[0], operands[1]).replace(layout=None)
    dtypes = {x.dtype for x in operands}
    sums = any(label not in equation.output for term in equation.inputs for label in term)
    dtype = common_dtype(operands)
    # What a sum makes of integers, and autocast of floats, depends on the order of the contractions.
    if sums and (len(dtypes) > 1 or ctx.setting("autocast") is not None or "float" not in str(dtype)):
        dtype = dtype if "complex" in str(dtype) or str(dtype) == "int64" else None
    return Tensor(shape, dtype, common_device(ctx, operands))


def _is_matrix_product(ctx: Context, equation: Equation, operands: Sequence[Tensor]) -> bool:
    """Whether torch multiplies the two operands by `bmm`, which does not promote."""
    left, right = equation.inputs
    gone = {*left, *right} - {*equation.output}
    if not gone or ELLIPSIS in gone or gone != gone & {*left} & {*right}:
        return False
    return all(
        is_plural(ctx.size(x, term.index(label) - len(term) * (ELLIPSIS in term[: term.index(label)])))
        for term, x in zip(equation.inputs, operands, strict=True)
        for label in gone
    )


@specs.rule("torch.einsum")
def einsum(ctx: Context, *arguments: Value) -> Tensor:
    return summed(ctx, *read_call(ctx, arguments))
