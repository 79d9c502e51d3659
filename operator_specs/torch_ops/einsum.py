"""`torch.einsum`."""

import string
from collections.abc import Sequence

from operator_specs.common.contraction import (
    ELLIPSIS,
    Equation,
    PatternError,
    Term,
    contracted,
    count_products,
    labelled,
    make_equation,
    read_equation,
)
from operator_specs.common.dtypes import INT64, common_device, is_integral
from operator_specs.common.joining import common_dtype
from operator_specs.common.layout import is_plural
from operator_specs.common.matmul import product_of
from shape_engine.rules import Context, ListValue, Many, Registry, Size, Tensor, Value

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
    """Torch sums a label that one operand has by `sum`, which widens integers, and one that two have by `bmm`."""
    shape = contracted(ctx, equation, operands)
    count_products(ctx, equation, operands)
    gone = [sizes for label, sizes in _sizes_by_label(ctx, equation, operands).items() if label not in equation.output]
    gone = [kept for sizes in gone if (kept := [size for size in sizes if size != 1])]
    is_certain = all(is_plural(size) for sizes in gone for size in sizes)
    if len(operands) == 2 and gone and is_certain and all(len(sizes) == 2 for sizes in gone):
        return product_of(ctx, shape, operands[0], operands[1]).replace(layout=None)
    dtype = common_dtype(operands)
    if is_integral(dtype) and any(label not in equation.output for term in equation.inputs for label in term):
        dtype = INT64 if dtype == INT64 or (is_certain and any(len(sizes) == 1 for sizes in gone)) else None
    elif gone and ctx.setting("autocast") is not None:
        dtype = None
    return Tensor(shape, dtype, common_device(ctx, operands))


def _sizes_by_label(ctx: Context, equation: Equation, operands: Sequence[Tensor]) -> dict[str, list[Size]]:
    """The size that a label has in each operand that has it."""
    found: dict[str, list[Size]] = {}
    for term, x in zip(equation.inputs, operands, strict=True):
        labels = [label for label in term if label != ELLIPSIS]
        sizes, batch = labelled(ctx, x, labels, term.index(ELLIPSIS) if ELLIPSIS in term else None)
        for label, size in {ELLIPSIS: ctx.numel(batch), **dict(zip(labels, sizes, strict=True))}.items():
            found.setdefault(label, []).append(size)
    return found


@specs.rule("torch.einsum")
def einsum(ctx: Context, *arguments: Value) -> Tensor:
    return summed(ctx, *read_call(ctx, arguments))
