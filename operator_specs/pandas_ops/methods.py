"""The methods that change the rows, the columns or the values of a table."""

from collections.abc import Callable
from dataclasses import replace

from operator_specs.common.dtypes import BOOL, FLOAT64, INT64
from operator_specs.common.labels import distinct_count, encoded
from operator_specs.common.marks import Labels
from operator_specs.common.names import under, words
from operator_specs.numpy_ops.arrays import as_array, is_number, read_dtype
from operator_specs.pandas_ops.assignment import renamed, with_column
from operator_specs.pandas_ops.selection import element, getitem
from operator_specs.pandas_ops.tables import (
    FRAME,
    INDEX,
    SERIES,
    Column,
    Columns,
    Table,
    known_names,
    names_in,
    new_frame,
    new_series,
    some_columns,
    some_rows,
    store,
    table_of,
)
from shape_engine.rules import (
    Context,
    DictValue,
    Instance,
    Registry,
    Size,
    Value,
    alternatives,
    exactly,
)

specs = Registry()
Change = Callable[..., Table]
_ACCESSOR = "pandas.core.accessor.PandasDelegate"
specs.declare_class(_ACCESSOR)


def both(names: str) -> list[str]:
    return [*under(FRAME, names), *under(SERIES, names)]


def like(ctx: Context, model: Instance, table: Table) -> Instance:
    """A table or a series, as `model` is."""
    if ctx.is_instance(model, FRAME):
        return new_frame(ctx, table)
    return new_series(ctx, table.rows, table.columns.each, ctx.get(model, "_entries"))


def changes(*names: str) -> Callable[[Change], Change]:
    """Serve methods that take `inplace` by a function from one table to another. It must not give up."""

    def register(change: Change) -> Change:
        @specs.rule(*names)
        def method(ctx: Context, self: Instance, *args: Value, inplace: bool = False, **options: Value) -> Value:
            table = change(ctx, table_of(ctx, self), *args, **options)
            if not inplace:
                return like(ctx, self, table)
            store(ctx, self, table)
            return None

        return change

    return register


def revalued(table: Table, column: Column) -> Table:
    names = table.columns.names
    if names is None:
        return replace(table, columns=Columns(each=column))
    return table.with_named((name, column) for name in names)


@changes(*both("copy sort_values sort_index rename_axis round abs"), f"{SERIES}.rename")
def unchanged(ctx: Context, table: Table, *args: Value, **options: Value) -> Table:
    return replace(table, columns=table.columns.unnamed()) if _is_across(options.get("axis")) else table


@changes(*both("fillna ffill bfill interpolate"))
def filled(ctx: Context, table: Table, value: Value = 0, *args: Value, **options: Value) -> Table:
    def fill(column: Column) -> Column:
        stays_float = column.dtype == FLOAT64 and (is_number(value) or isinstance(value, Instance))
        return column if column.is_full else replace(column, dtype=FLOAT64 if stays_float else None, labels=None)

    return replace(table, columns=table.columns.each_changed(fill))


@changes(*both("replace clip where mask shift diff pct_change cumsum rank"))
def recomputed(ctx: Context, table: Table, *args: Value, **options: Value) -> Table:
    return revalued(table, Column(is_scalar=table.columns.unnamed().each.is_scalar))


@specs.rule(*both("map"), f"{FRAME}.applymap", f"{SERIES}.apply")
def map_values(ctx: Context, self: Instance, func: Value, **options: Value) -> Instance:
    table = table_of(ctx, self)
    if isinstance(func, DictValue):
        results = [value for _, value in func.entries()] if not func.others else [None]
    elif isinstance(func, Instance) or options:
        results = [None]
    else:
        results = list(alternatives(ctx.call(func, element(ctx, table.columns.unnamed().each))))
    if ctx.name.endswith("apply") and any(isinstance(result, Instance) for result in results):
        ctx.give_up("the function may give a row for each value")
    return like(ctx, self, revalued(table, Column(is_scalar=all(map(is_number, results)))))


@specs.rule(f"{SERIES}.cat", f"{SERIES}.dt", is_property=True)
def accessor(ctx: Context, self: Instance) -> Instance:
    table = table_of(ctx, self)
    fields = new_series(ctx, table.rows, Column(is_scalar=True))
    if ctx.name.endswith("dt"):
        return ctx.new(_ACCESSOR, **dict.fromkeys(words("year month day hour minute dayofweek dayofyear"), fields))
    codes = Column(labels=encoded(table.columns.each.labels), is_scalar=True)
    return ctx.new(_ACCESSOR, codes=new_series(ctx, table.rows, codes))


@specs.rule(*under("pandas", "to_datetime to_numeric"))
def parsed(ctx: Context, arg: Instance, *args: Value, **options: Value) -> Instance:
    if not ctx.is_instance(arg, SERIES):
        ctx.give_up("this is not one column")
    return new_series(ctx, table_of(ctx, arg).rows, Column(is_scalar=True))


@changes(*both("isna isnull notna notnull isin"), f"{SERIES}.between")
def tested(ctx: Context, table: Table, *args: Value, **options: Value) -> Table:
    return revalued(table, Column(BOOL, is_full=True))


@changes(*both("astype"))
def astype(ctx: Context, table: Table, dtype: Value = None, *args: Value, **options: Value) -> Table:
    def cast(column: Column) -> Column:
        own = read_dtype(dtype, None)
        labels = column.labels if (own in (INT64, FLOAT64) and not column.is_text) or dtype == "category" else None
        return Column(own, labels, is_full=column.is_full, is_scalar=column.is_scalar)

    return replace(table, columns=table.columns.each_changed(cast))


def _is_across(axis: Value) -> bool:
    return axis not in (None, 0, "index", "rows")


@changes(*both("dropna drop_duplicates"), f"{FRAME}.query")
def filtered(ctx: Context, table: Table, *args: Value, axis: Value = None, **options: Value) -> Table:
    columns = table.columns.all()
    if ctx.name.endswith("dropna") and "thresh" not in options and all(column.is_full for column in columns):
        return table
    if _is_across(axis) or (args and ctx.name.endswith("dropna")):
        return Table(
            table.rows if axis in (1, "columns") else some_rows(ctx), some_columns(ctx), table.columns.unnamed()
        )
    return table.with_rows(some_rows(ctx))


@changes(*both("head tail"))
def head(ctx: Context, table: Table, n: Value = 5) -> Table:
    return table.with_rows(ctx.minimum(table.rows, n) if isinstance(n, int) and n >= 0 else some_rows(ctx))


@changes(*both("sample"))
def sample(ctx: Context, table: Table, n: Value = None, frac: Value = None, *args: Value, **options: Value) -> Table:
    if _is_across(options.get("axis")):
        return Table(table.rows, some_columns(ctx))
    total, share = exactly(table.rows), frac if isinstance(frac, int | float) else None
    if share == 1 and not args and not options.get("replace"):
        return table
    if frac is None:
        rows = 1 if n is None else n if isinstance(n, Size) else some_rows(ctx)
    else:
        rows = round(share * total) if share is not None and isinstance(total, int) else some_rows(ctx)

    def drawn(column: Column) -> Column:
        return replace(column, labels=column.labels and Labels(column.labels.count))

    return Table(rows, table.width, table.columns.each_changed(drawn))


def _without(ctx: Context, table: Table, labels: Value, is_strict: bool = True) -> Table:
    items = names_in(ctx, labels)
    gone, named = known_names((labels,) if items is None else items), table.columns.named
    if gone is not None and named is not None:
        return table.with_named(pair for pair in named if pair[0] not in gone)
    width = table.width - len(set(gone)) if gone is not None and is_strict else some_columns(ctx)
    return Table(table.rows, width, table.columns.unnamed())


@changes(*both("drop"))
def drop(
    ctx: Context,
    table: Table,
    labels: Value = None,
    axis: Value = 0,
    *args: Value,
    columns: Value = None,
    **options: Value,
) -> Table:
    is_strict = options.get("errors", "raise") == "raise"
    if axis not in (0, 1, "index", "rows", "columns"):
        return Table(some_rows(ctx), some_columns(ctx))
    if labels is not None and _is_across(axis):
        return _without(ctx, table, labels, is_strict)
    table = table if columns is None else _without(ctx, table, columns, is_strict)
    return table if labels is None and options.get("index") is None else table.with_rows(some_rows(ctx))


@specs.rule(*under(FRAME, "pop __delitem__"))
def pop(ctx: Context, self: Instance, item: Value) -> Value:
    before = new_frame(ctx, table := table_of(ctx, self))
    store(ctx, self, _without(ctx, table, item))
    return getitem(ctx, before, item)


@specs.rule(f"{FRAME}.insert")
def insert(ctx: Context, self: Instance, loc: Value, column: Value, value: Value, **options: Value) -> None:
    store(ctx, self, with_column(ctx, table_of(ctx, self), column, value, loc))


@specs.rule(f"{FRAME}.assign")
def assign(ctx: Context, self: Instance, **columns: Value) -> Instance:
    table = table_of(ctx, self)
    for name, value in columns.items():
        table = with_column(ctx, table, name, value)
    return new_frame(ctx, table)


@changes(f"{FRAME}.set_index")
def set_index(ctx: Context, table: Table, keys: Value = None, drop: Value = True, **options: Value) -> Table:
    return table if drop is False else _without(ctx, table, keys if drop is True else None)


@specs.rule(f"{SERIES}.reset_index")
def reset_series_index(ctx: Context, self: Instance, *, drop: bool = False, inplace: bool = False) -> Value:
    table = table_of(ctx, self)
    return None if inplace else like(ctx, self, table) if drop else new_frame(ctx, Table(table.rows, some_columns(ctx)))


@changes(f"{FRAME}.reset_index")
def reset_index(ctx: Context, table: Table, *args: Value, drop: Value = False, **options: Value) -> Table:
    return table if drop is True else Table(table.rows, some_columns(ctx, "the levels of the index are not known"))


@specs.rule(f"{FRAME}.eval")
def evaluate(ctx: Context, self: Instance, *args: Value, inplace: bool = False, **options: Value) -> Value:
    if inplace:
        store(ctx, self, Table(table_of(ctx, self).rows, some_columns(ctx)))
    return ctx.unknown("the expression is not evaluated")


@changes(f"{FRAME}.rename")
def rename(ctx: Context, table: Table, *args: Value, columns: Value = None, **options: Value) -> Table:
    names = table.columns.names
    if columns is None and not _is_across(options.get("axis")):
        return table
    if names is None or not isinstance(columns, DictValue) or columns.others:
        return renamed(ctx, table, None)
    return renamed(ctx, table, tuple(columns.cells.get(name, name) for name in names))


@specs.rule(f"{FRAME}.T", is_property=True)
@specs.rule(f"{FRAME}.transpose")
def transpose(ctx: Context, self: Instance) -> Instance:
    table = table_of(ctx, self)
    return new_frame(ctx, Table(table.width, table.rows, Columns(each=Column(table.columns.merged().dtype))))


@specs.rule(f"{SERIES}.to_frame")
def to_frame(ctx: Context, self: Instance, name: Value = None) -> Instance:
    return new_frame(ctx, table_of(ctx, self))


@specs.rule(*under(SERIES, "unique nunique"))
def unique(ctx: Context, self: Instance, dropna: Value = True) -> Value:
    x = as_array(ctx, self)
    count = distinct_count(ctx, x)
    return count if ctx.name.endswith("nunique") else x.with_shape(count)


@specs.rule("pandas.factorize", f"{SERIES}.factorize")
def factorize(ctx: Context, values: Value, *args: Value, **options: Value) -> Value:
    x = as_array(ctx, values)
    codes = Column(INT64, encoded(Column.of(x).labels)).as_array(*ctx.dims(x, 1))
    return codes, ctx.new(INDEX, _rows=distinct_count(ctx, x))


@specs.rule(*both("to_csv"))
def to_csv(ctx: Context, self: Instance, path_or_buf: Value = None, *args: Value, **options: Value) -> Value:
    ctx.write_file(path_or_buf)
    return ctx.unknown("this text is not known") if path_or_buf is None else None
