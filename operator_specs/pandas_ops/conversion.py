"""Making tables, measuring them, and turning them into arrays."""

from dataclasses import replace

from operator_specs.common.dtypes import BOOL
from operator_specs.common.indexing import length_of
from operator_specs.numpy_ops.arrays import array, as_array, is_number, read_dtype, recast
from operator_specs.pandas_ops.assignment import renamed
from operator_specs.pandas_ops.methods import astype, both, like, revalued
from operator_specs.pandas_ops.tables import (
    FRAME,
    INDEX,
    SERIES,
    Column,
    Columns,
    Table,
    known_names,
    some_columns,
    some_rows,
    store,
    table_of,
)
from shape_engine.rules import (
    ARRAY,
    Context,
    DictValue,
    Instance,
    ListValue,
    Registry,
    Size,
    Tensor,
    Value,
)

specs = Registry()
_MOST_NUMBERED = 1024


def _vector(ctx: Context, data: Value) -> Tensor | None:
    """A list may hold text, which no array of numbers does."""
    if isinstance(data, ListValue | tuple) and not all(map(is_number, ctx.items(data))):
        return array((length_of(ctx, ctx.items(data)),), None)
    return as_array(ctx, data) if isinstance(data, ListValue | tuple | Tensor | Instance) else None


def _from_dict(ctx: Context, data: DictValue) -> Table:
    vectors = {name: _vector(ctx, value) for name, value in data.entries()}
    lengths = [x.shape[0] for x in vectors.values() if x is not None and ctx.rank(x) == 1]
    is_aligned = any(isinstance(value, Instance) for _, value in data.entries()) and len(set(lengths)) > 1
    table = Table(ctx.convert(lengths[0], Size) if lengths and not is_aligned else some_rows(ctx), some_columns(ctx))
    names = None if data.others else known_names(list(vectors))
    columns = [Column() if x is None or is_aligned else Column.of(x) for x in vectors.values()]
    return table if names is None else table.with_named(zip(names, columns, strict=True))


@specs.rule(f"{FRAME}.__init__")
def data_frame(
    ctx: Context, self: Instance, data: Value = None, index: Value = None, columns: Value = None, dtype: Value = None
) -> None:
    store(ctx, self, table := Table(some_rows(ctx), some_columns(ctx)))
    if isinstance(data, Tensor):
        rows, width = (*ctx.dims(data, (2, 1)), 1)[:2]
        column = Column(data.dtype if data.kind == ARRAY else None)
        table = Table(rows, width, Columns(each=column))
        if columns is None and isinstance(width, int) and width <= _MOST_NUMBERED:
            table = table.with_named((position, column) for position in range(width))
    elif isinstance(data, DictValue) and index is None and columns is None:
        table = _from_dict(ctx, data)
    elif isinstance(data, ListValue):
        table = replace(table, rows=length_of(ctx, ctx.items(data)))
    table = table if columns is None else renamed(ctx, table, columns)
    store(ctx, self, table if dtype is None else astype(ctx, table, dtype))


@specs.rule(f"{SERIES}.__init__")
def series(
    ctx: Context, self: Instance, data: Value = None, index: Value = None, dtype: Value = None, **_: Value
) -> None:
    ctx.set(self, _entries=None)
    store(ctx, self, Table(some_rows(ctx), 1))
    if (index is None or not isinstance(data, Instance)) and (x := _vector(ctx, data)) is not None:
        x = recast(x, read_dtype(dtype, x.dtype))
        store(ctx, self, Table(ctx.dims(x, 1)[0], 1, Columns(each=Column.of(x))))


@specs.rule(*both("values"), is_property=True)
@specs.rule(*both("to_numpy __array__"))
def to_numpy(ctx: Context, self: Instance, dtype: Value = None, *_: Value, **options: Value) -> Tensor:
    table = table_of(ctx, self)
    x = table.as_array() if ctx.is_instance(self, FRAME) else table.columns.each.as_array(table.rows)
    return x if dtype is None else recast(x, read_dtype(dtype, x.dtype))


@specs.rule(*both("__array_wrap__"))
def from_result(ctx: Context, self: Instance, result: Tensor) -> Value:
    table = table_of(ctx, self)
    if result.shape != to_numpy(ctx, self).shape:
        ctx.give_up("the result is not aligned with the table")
    is_uniform = table.columns.unnamed().each.dtype is not None or result.dtype == BOOL
    return like(ctx, self, revalued(table, Column(result.dtype if is_uniform else None)))


@specs.rule(*both("shape ndim size"), is_property=True)
def measure(ctx: Context, self: Instance) -> Value:
    x = to_numpy(ctx, self)
    return {"shape": x.shape, "ndim": len(x.shape), "size": ctx.numel(x)}[ctx.name.rpartition(".")[2]]


@specs.rule(*both("__len__"), f"{INDEX}.__len__")
def length(ctx: Context, self: Instance) -> Value:
    return ctx.get(self, "_rows", Size)
