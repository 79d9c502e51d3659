"""Arithmetic and statistics on tables, joining them, and one-hot columns."""

from operator_specs.common.dtypes import BOOL, FLOAT64, INT64
from operator_specs.common.names import under, words
from operator_specs.numpy_ops.arrays import is_number, read_dtype
from operator_specs.pandas_ops.methods import both, like, revalued
from operator_specs.pandas_ops.tables import (
    FRAME,
    SERIES,
    Column,
    Columns,
    Name,
    Table,
    known_names,
    names_in,
    new_frame,
    new_series,
    some_columns,
    some_rows,
    table_of,
)
from shape_engine.rules import Context, Instance, Opaque, Registry, Tensor, Value

specs = Registry()
_ARITHMETIC = words("add sub mul truediv floordiv mod pow and or xor")
_COMPARISONS = words("eq ne lt le gt ge")
_WIDE = (INT64, FLOAT64)


def _is_aligned(ctx: Context, self: Instance, other: Value) -> bool:
    """Whether an operator keeps the rows and the columns. Two objects of one length are taken to have one index."""
    if not isinstance(other, Instance):
        return is_number(other) or isinstance(other, str | Tensor)
    if not ctx.is_instance(other, FRAME) and not ctx.is_instance(other, SERIES):
        return False
    own, theirs = table_of(ctx, self), table_of(ctx, other)
    if ctx.is_instance(self, FRAME) != ctx.is_instance(other, FRAME):
        entries = ctx.get(other, "_entries") if ctx.is_instance(other, SERIES) else None
        is_named_alike = isinstance(entries, Columns) and entries.names == own.columns.names
        return is_named_alike and ctx.same(own.width, theirs.rows) is True
    return bool(ctx.same(own.rows, theirs.rows) and ctx.same(own.width, theirs.width)) and (
        own.columns.names == theirs.columns.names
    )


@specs.rule(
    *both(" ".join(f"__{side}{name}__" for name in _ARITHMETIC for side in ("", "r"))),
    *both(" ".join(f"__{name}__" for name in _COMPARISONS)),
)
def binary(ctx: Context, self: Instance, other: Value) -> Value:
    table, name = table_of(ctx, self), ctx.name.rpartition(".")[2].strip("_")
    if name in _COMPARISONS:
        return like(ctx, self, revalued(table, Column(BOOL, is_full=True)))
    if not _is_aligned(ctx, self, other):
        ctx.give_up("it is not known how the two operands are aligned")
    own = table.columns.unnamed().each.dtype
    theirs = (
        table_of(ctx, other).columns.merged().dtype if isinstance(other, Instance) else getattr(other, "dtype", None)
    )
    is_real = isinstance(other, float) or theirs == FLOAT64
    is_wide = table.columns.merged().dtype in _WIDE and (is_number(other) or theirs in _WIDE)
    dtype = None
    if own == theirs == BOOL and name.removeprefix("r") in ("and", "or", "xor"):
        dtype = BOOL
    elif is_wide and (is_real or own == FLOAT64 or name.endswith("truediv")):
        dtype = FLOAT64
    elif own == INT64 and isinstance(other, int):
        dtype = INT64
    return like(ctx, self, revalued(table, Column(dtype, is_scalar=table.columns.unnamed().each.is_scalar)))


@specs.rule(*both("__neg__ __invert__"))
def unary(ctx: Context, self: Instance) -> Instance:
    table = table_of(ctx, self)
    return like(ctx, self, Table(table.rows, table.width, table.columns.mapped(labels=None)))


@specs.rule(*both("mean std var median min max sum"))
def statistic(ctx: Context, self: Instance, axis: Value = 0, **options: Value) -> Value:
    table = table_of(ctx, self)
    dtype = table.columns.merged().dtype
    is_mean = ctx.name.endswith(("mean", "std", "var", "median"))
    if ctx.is_instance(self, SERIES):
        return ctx.number() if dtype or is_mean else ctx.unknown("it is not known what this column holds")
    column = Column((FLOAT64 if is_mean else dtype) if dtype in _WIDE else None)
    if axis in (1, "columns"):
        return new_series(ctx, table.rows, column)
    if axis not in (0, "index") or ("numeric_only" in options and dtype is None):
        ctx.give_up("it is not known which columns are reduced")
    return new_series(ctx, table.width, column, table.columns)


@specs.rule("pandas.concat")
def concat(ctx: Context, objs: tuple[Instance, ...], axis: Value = 0, **options: Value) -> Value:
    are_series = [ctx.is_instance(part, SERIES) for part in objs]
    if not objs or not all(
        is_series or ctx.is_instance(x, FRAME) for x, is_series in zip(objs, are_series, strict=True)
    ):
        ctx.give_up("it is not known what is joined")
    tables = [table_of(ctx, part) for part in objs]
    first = tables[0]
    if axis in (1, "columns"):
        is_aligned = all(ctx.same(table.rows, first.rows) for table in tables)
        joined = Table(first.rows if is_aligned else some_rows(ctx), sum(table.width for table in tables))
        if not is_aligned or options.keys() & {"keys", "ignore_index"} or any(t.columns.named is None for t in tables):
            return new_frame(ctx, joined)
        return new_frame(ctx, joined.with_named(pair for table in tables for pair in table.columns.named or ()))
    if axis not in (0, "index"):
        ctx.give_up("the axis is not known")
    rows, columns = sum(table.rows for table in tables), first.columns.mapped(labels=None)
    is_alike = all(ctx.same(t.width, first.width) and t.columns.mapped(labels=None) == columns for t in tables)
    if all(are_series):
        return new_series(ctx, rows, columns.each if is_alike else Column())
    is_named = first.columns.named is not None or all(table.width is first.width for table in tables)
    is_certain = is_alike and is_named and not any(are_series)
    return new_frame(ctx, Table(rows, first.width, columns) if is_certain else Table(rows, some_columns(ctx)))


@specs.rule("pandas.merge", *under(FRAME, "merge join pivot pivot_table melt select_dtypes filter describe corr"))
def rebuilt(ctx: Context, self: Value, *args: Value, **options: Value) -> Value:
    keeps_rows = ctx.name.endswith("select_dtypes") and isinstance(self, Instance)
    return new_frame(ctx, Table(ctx.get(self, "_rows") if keeps_rows else some_rows(ctx), some_columns(ctx)))


@specs.rule("pandas.get_dummies")
def get_dummies(
    ctx: Context,
    data: Instance,
    *,
    columns: Value = None,
    drop_first: bool = False,
    dtype: Value = None,
    **options: Value,
) -> Value:
    if not ctx.is_instance(data, FRAME) and not ctx.is_instance(data, SERIES):
        ctx.give_up("the data is not known")
    table, chosen = table_of(ctx, data), known_names(names_in(ctx, columns))
    is_series = ctx.is_instance(data, SERIES)
    named: tuple[tuple[Name, Column], ...] | None = ((0, table.columns.each),) if is_series else table.columns.named
    lost = Table(table.rows, some_columns(ctx, "the number of categories depends on data"))
    if named is None or (columns is not None and chosen is None) or isinstance(options.get("dummy_na"), bool | Opaque):
        return new_frame(ctx, lost)
    width, dtypes = 0, {read_dtype(dtype, None)}
    for name, column in named:
        if not is_series and (column.dtype is not None if chosen is None else name not in chosen):
            width, dtypes = width + 1, dtypes | {column.dtype}
        elif column.labels and column.labels.distinct:
            width += column.labels.distinct - drop_first
        else:
            return new_frame(ctx, lost)
    return new_frame(ctx, Table(table.rows, width, Columns(each=Column(dtypes.pop() if len(dtypes) == 1 else None))))
