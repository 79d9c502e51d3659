"""Reading and assigning by index."""

from operator_specs.common.indexing import assign, indexed
from operator_specs.common.marks import Drawn, Labels, find_mark
from shape_engine.rules import Context, Registry, Tensor, Value

specs = Registry()


@specs.rule("torch.Tensor.__getitem__")
def getitem(ctx: Context, input: Tensor, index: Value) -> Tensor:
    return indexed(ctx, input, index)


@specs.rule("torch.Tensor.__setitem__", "numpy.ndarray.__setitem__")
def setitem(ctx: Context, input: Tensor, index: Value, value: Value) -> None:
    assign(ctx, input, index, value)
    labels = {find_mark(input, Labels), find_mark(input, Drawn)} - {None}
    if input.bounds is not None or labels:
        ctx.replace_receiver(input.replace(bounds=None, marks=input.marks - labels))
