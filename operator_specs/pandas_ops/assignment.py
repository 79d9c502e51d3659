"""Setting the columns, the cells and the names of a table."""

from dataclasses import replace

from operator_specs.common.marks import Labels, find_mark
from operator_specs.common.operands import unwrapped
from operator_specs.pandas_ops.selection import ALL, BY_LABEL, BY_POSITION, MEMBERS, is_mask, is_name
from operator_specs.pandas_ops.tables import (
    FRAME,
    SERIES,
    Column,
    Name,
    Table,
    known_names,
    names_in,
    some_columns,
    some_rows,
    store,
    table_of,
)
from shape_engine.rules import Context, Instance, Registry, Tensor, Value

specs = Registry()


def with_column(ctx: Context, table: Table, name: Value, value: Value, position: Value = None) -> Table:
    """The table after one column is set. One without rows takes them from the value."""
    column = Column.of(value) if isinstance(value, Tensor) else Column(is_scalar=is_name(value))
    if isinstance(value, Instance) and ctx.is_instance(value, SERIES):
        given = table_of(ctx, value)
        # The rows that a series lacks are filled with NaN.
        column = given.columns.each if ctx.same(given.rows, table.rows) else Column()
    if table.rows == 0:
        table = replace(table, rows=some_rows(ctx))
    named, columns = table.columns.named, table.columns
    if named is None or not isinstance(name, Name):
        is_there = name in dict(columns.changed) if isinstance(name, Name) else False
        width = table.width if is_there else some_columns(ctx, "it is not known whether the column is new")
        if isinstance(name, Name):
            changed = dict(columns.changed) | {name: column}
            return Table(table.rows, width, replace(columns, changed=tuple(changed.items())))
        return Table(table.rows, width, replace(columns.unnamed(), changed=(("", column),)).unnamed())
    if position is None:
        return table.with_named((dict(named) | {name: column}).items())
    if isinstance(position, int):
        return table.with_named((*named[:position], (name, column), *named[position:]))
    return Table(table.rows, table.width + 1)


def _assigned(ctx: Context, table: Table, key: Value, value: Value) -> Table:
    if is_name(key):
        return with_column(ctx, table, key, value)
    if (names := known_names(names_in(ctx, key))) is not None:
        values = unwrapped(ctx, value)
        is_plain = isinstance(value, Tensor) and isinstance(values, Tensor) and not find_mark(values, Labels)
        for name in names:
            table = with_column(ctx, table, name, values if is_plain else None)
        return table
    if isinstance(key, slice) or is_mask(ctx, key) or ctx.is_instance(key, FRAME):
        return _rewritten(table)
    return Table(table.rows, some_columns(ctx, "it is not known which columns are set"))


def _rewritten(table: Table) -> Table:
    return replace(table, columns=table.columns.each_changed(lambda column: Column(is_scalar=column.is_scalar)))


@specs.rule(f"{FRAME}.__setitem__")
def setitem(ctx: Context, self: Instance, key: Value, value: Value) -> None:
    store(ctx, self, _assigned(ctx, table_of(ctx, self), key, value))


@specs.rule(f"{SERIES}.__setitem__")
def set_in_series(ctx: Context, self: Instance, key: Value, value: Value) -> None:
    table = _rewritten(table_of(ctx, self))
    store(ctx, self, table if isinstance(key, slice) or is_mask(ctx, key) else table.with_rows(some_rows(ctx)))


@specs.rule(f"{BY_POSITION}.__setitem__", f"{BY_LABEL}.__setitem__")
def set_located(ctx: Context, self: Instance, key: Value, value: Value) -> None:
    """A label that is not there yet adds a row or a column."""
    owner = ctx.get(self, "owner", Instance)
    table = table_of(ctx, owner)
    row_key, column_key = key if isinstance(key, tuple) and len(key) == 2 else (key, ALL)
    if ctx.is_instance(self, BY_POSITION) or isinstance(column_key, slice):
        table = _rewritten(table)
    else:
        table = _assigned(ctx, table, column_key, None)
    keeps_rows = ctx.is_instance(self, BY_POSITION) or isinstance(row_key, slice) or is_mask(ctx, row_key)
    store(ctx, owner, table if keeps_rows else table.with_rows(some_rows(ctx)))


def renamed(ctx: Context, table: Table, names: Value) -> Table:
    given = known_names(names if isinstance(names, tuple) else names_in(ctx, names))
    columns = [column for _, column in table.columns.named or ()] or [table.columns.unnamed().each] * len(given or ())
    if given is None or len(given) != len(columns):
        return replace(table, columns=table.columns.unnamed())
    return table.with_named(zip(given, columns, strict=True))


@specs.rule(f"{FRAME}.__setattr__")
def setattr_(ctx: Context, self: Instance, name: str, value: Value) -> None:
    table = table_of(ctx, self)
    names = table.columns.names
    if name == "columns":
        store(ctx, self, renamed(ctx, table, value))
    elif name not in MEMBERS and (names is None or name in names):
        store(ctx, self, _rewritten(table) if names is None else with_column(ctx, table, name, value))
    elif name != "index":
        ctx.set(self, **{name: value})
