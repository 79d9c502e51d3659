"""Selecting and setting rows and columns: subscripts, attributes, `iloc` and `loc`."""

from dataclasses import replace

from operator_specs.common.dtypes import BOOL, is_integral
from operator_specs.common.indexing import indexed, length_of
from operator_specs.common.labels import scalar_of
from operator_specs.common.marks import Labels, find_mark, marked
from operator_specs.common.names import under, words
from operator_specs.common.operands import unwrapped
from operator_specs.common.slicing import is_whole
from operator_specs.numpy_ops.arrays import array, as_array, is_number
from operator_specs.pandas_ops.tables import (
    FRAME,
    INDEX,
    SERIES,
    Column,
    Columns,
    Name,
    Table,
    known_names,
    names_in,
    new_frame,
    new_index,
    new_series,
    some_columns,
    some_rows,
    store,
    table_of,
)
from shape_engine.rules import Context, Instance, ListValue, Many, Opaque, Registry, Size, Tensor, Value, flattened

specs = Registry()
_BY_POSITION, _BY_LABEL = "pandas.core.indexing._iLocIndexer", "pandas.core.indexing._LocIndexer"
_ALL = slice(None)
_KEY = "it is not known what this key selects"
MEMBERS = frozenset(words(
    "T abs add add_prefix add_suffix agg aggregate align all any apply asfreq asof assign astype at at_time attrs "
    "axes between_time bfill boxplot clip columns combine combine_first compare convert_dtypes copy corr corrwith "
    "count cov cummax cummin cumprod cumsum describe diff div divide dot drop drop_duplicates droplevel dropna "
    "dtypes duplicated empty eq equals eval ewm expanding explode ffill fillna filter first_valid_index flags "
    "floordiv from_arrow from_dict from_records ge get groupby gt head hist iat idxmax idxmin iloc index "
    "infer_objects info insert interpolate isetitem isin isna isnull items iterrows itertuples join keys kurt "
    "kurtosis last_valid_index le loc lt map mask max mean median melt memory_usage merge min mod mode mul multiply "
    "ndim ne nlargest notna notnull nsmallest nunique pct_change pipe pivot pivot_table plot pop pow prod product "
    "quantile query radd rank rdiv reindex reindex_like rename rename_axis reorder_levels replace resample "
    "reset_index rfloordiv rmod rmul rolling round rpow rsub rtruediv sample select select_dtypes sem set_axis "
    "set_flags set_index shape shift size skew sort_index sort_values sparse squeeze stack std style sub subtract "
    "sum swaplevel tail take to_clipboard to_csv to_dict to_excel to_feather to_hdf to_html to_iceberg to_json "
    "to_latex to_markdown to_numpy to_orc to_parquet to_period to_pickle to_records to_sql to_stata to_string "
    "to_timestamp to_xarray to_xml transform transpose truediv truncate tz_convert tz_localize unstack update "
    "value_counts values var where xs"
))  # fmt: skip
"""The attributes of a `DataFrame` that are no columns."""

specs.declare_class(_BY_POSITION)
specs.declare_class(_BY_LABEL)


def _is_name(key: Value) -> bool:
    return isinstance(key, str) or (isinstance(key, Opaque) and key.type == "str") or is_number(key)


def _is_mask(ctx: Context, key: Value) -> bool:
    values = unwrapped(ctx, key)
    return isinstance(values, Tensor) and values.dtype == BOOL and ctx.rank(values) == 1


def _length(ctx: Context, size: Size, key: Value) -> Size | None:
    """How many of `size` positions a key selects. None for a single one."""
    if isinstance(key, slice) and is_whole(key):
        return size
    if _is_mask(ctx, key):
        return some_rows(ctx, "the number of rows that a mask selects depends on data")
    sizes = ctx.dims(indexed(ctx, array((size,), None), unwrapped(ctx, key)))
    return sizes[0] if sizes else None


def _labelled_rows(ctx: Context, size: Size, key: Value) -> Size | None:
    """The labels of rows are taken to be distinct."""
    if isinstance(key, slice):
        return size if is_whole(key) else some_rows(ctx, "the labels of the rows are not known")
    if _is_name(key):
        return None
    if _is_mask(ctx, key):
        return _length(ctx, size, key)
    labels = as_array(ctx, key) if isinstance(key, ListValue | Tensor | Instance) else ctx.give_up(_KEY)
    return ctx.dims(labels, 1)[0] if is_integral(labels.dtype) else some_rows(ctx)


def _columns_at(ctx: Context, table: Table, key: Value) -> Table | Column:
    if is_whole(key):
        return table
    width, named = _length(ctx, table.width, key), table.columns.named
    if named is not None:
        if isinstance(key, int):
            return named[key][1]
        if isinstance(key, slice) and all(isinstance(part, int | None) for part in (key.start, key.stop, key.step)):
            return table.with_named(named[key])
        positions = known_names(names_in(ctx, key))
        if positions is not None and all(isinstance(position, int) for position in positions):
            return table.with_named(named[int(position)] for position in positions)
    columns = table.columns.unnamed()
    return columns.each if width is None else Table(table.rows, width, columns)


def _columns_named(ctx: Context, table: Table, key: Value) -> Table | Column:
    if _is_name(key):
        return table.columns.get(key)
    own = table.columns.names
    if isinstance(key, slice):
        if is_whole(key):
            return table
        if own is not None and key.step is None and all(end is None or end in own for end in (key.start, key.stop)):
            start, stop = (None if end is None else own.index(end) for end in (key.start, key.stop))
            return _columns_at(ctx, table, slice(start, None if stop is None else stop + 1))
    items = names_in(ctx, key)
    if (names := known_names(items)) is not None:
        return table.with_named((name, table.columns.get(name)) for name in names)
    if items is not None and (isinstance(key, Instance) or all(map(_is_name_in_list, flattened(tuple(items))))):
        return Table(table.rows, length_of(ctx, items), table.columns.unnamed())
    if isinstance(key, slice) or _is_mask(ctx, key):
        return Table(table.rows, some_columns(ctx), table.columns.unnamed())
    ctx.give_up(_KEY)


def _is_name_in_list(item: Value) -> bool:
    return _is_name(item) or (isinstance(item, Opaque) and item.type is None)


def element(ctx: Context, column: Column) -> Value:
    if column.dtype is None:
        cell = ctx.unknown("it is not known whether this column holds numbers")
        cell.cells.update({"shape": ()} if column.is_scalar else {})
        return cell
    return scalar_of(ctx, marked(array((), column.dtype), column.labels and column.labels.sampled()))


def _selection(ctx: Context, table: Table, rows: Size | None, part: Table | Column) -> Value:
    if isinstance(part, Column):
        if rows is None:
            return element(ctx, part)
        return new_series(ctx, rows, part if rows is table.rows else part.in_some_rows())
    if rows is None:
        return new_series(ctx, part.width, part.columns.merged().in_some_rows(), part.columns)
    return new_frame(ctx, part.with_rows(rows))


@specs.rule(f"{FRAME}.__getitem__")
def getitem(ctx: Context, self: Instance, key: Value) -> Value:
    table = table_of(ctx, self)
    if isinstance(key, slice):
        is_by_label = isinstance(key.start, str) or isinstance(key.stop, str)
        return _selection(ctx, table, (_labelled_rows if is_by_label else _length)(ctx, table.rows, key), table)
    if _is_mask(ctx, key):
        return _selection(ctx, table, _length(ctx, table.rows, key), table)
    return _selection(ctx, table, table.rows, _columns_named(ctx, table, key))


@specs.rule(f"{FRAME}.__getattr__")
def getattr_(ctx: Context, self: Instance, name: str) -> Value:
    names = table_of(ctx, self).columns.names
    if name in MEMBERS or name.startswith("_") or (names is not None and name not in names):
        return ctx.unknown(f"there is no rule for `{FRAME}.{name}`")
    return getitem(ctx, self, name)


@specs.rule(f"{SERIES}.__getitem__")
def series_item(ctx: Context, self: Instance, key: Value) -> Value:
    table, entries = table_of(ctx, self), ctx.get(self, "_entries")
    if isinstance(entries, Columns) and isinstance(key, str):
        if not table.columns.each.dtype and not entries.get(key).dtype:
            return element(ctx, entries.get(key))
        return element(ctx, table.columns.each) if table.columns.each.dtype else ctx.number()
    is_by_position = isinstance(key, slice) and not isinstance(key.start or key.stop, str)
    if entries is not None and (items := names_in(ctx, key)) is not None:
        return _selection(ctx, table, length_of(ctx, items), table.columns.each)
    rows = (_length if is_by_position else _labelled_rows)(ctx, table.rows, key)
    return _selection(ctx, table, rows, table.columns.each)


@specs.rule(*under(FRAME, "iloc loc iat at"), *under(SERIES, "iloc loc iat at"), is_property=True)
def indexer(ctx: Context, self: Instance) -> Instance:
    return ctx.new(_BY_POSITION if ctx.name.endswith(("iloc", "iat")) else _BY_LABEL, owner=self)


@specs.rule(f"{_BY_POSITION}.__getitem__", f"{_BY_LABEL}.__getitem__")
def locate(ctx: Context, self: Instance, key: Value) -> Value:
    owner = ctx.get(self, "owner", Instance)
    table, by_position = table_of(ctx, owner), ctx.is_instance(self, _BY_POSITION)
    row_key, column_key = key if isinstance(key, tuple) and len(key) == 2 else (key, _ALL)
    rows = (_length if by_position else _labelled_rows)(ctx, table.rows, row_key)
    if ctx.is_instance(owner, SERIES):
        return _selection(ctx, table, rows, table.columns.each)
    return _selection(ctx, table, rows, (_columns_at if by_position else _columns_named)(ctx, table, column_key))


def with_column(ctx: Context, table: Table, name: Value, value: Value, position: Value = None) -> Table:
    """The table after one column is set. One without rows takes them from the value."""
    column = Column.of(value) if isinstance(value, Tensor) else Column(is_scalar=_is_name(value))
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
    if _is_name(key):
        return with_column(ctx, table, key, value)
    if (names := known_names(names_in(ctx, key))) is not None:
        values = unwrapped(ctx, value)
        is_plain = isinstance(value, Tensor) and isinstance(values, Tensor) and not find_mark(values, Labels)
        for name in names:
            table = with_column(ctx, table, name, values if is_plain else None)
        return table
    if isinstance(key, slice) or _is_mask(ctx, key) or ctx.is_instance(key, FRAME):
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
    store(ctx, self, table if isinstance(key, slice) or _is_mask(ctx, key) else table.with_rows(some_rows(ctx)))


@specs.rule(f"{_BY_POSITION}.__setitem__", f"{_BY_LABEL}.__setitem__")
def set_located(ctx: Context, self: Instance, key: Value, value: Value) -> None:
    """A label that is not there yet adds a row or a column."""
    owner = ctx.get(self, "owner", Instance)
    table = table_of(ctx, owner)
    row_key, column_key = key if isinstance(key, tuple) and len(key) == 2 else (key, _ALL)
    if ctx.is_instance(self, _BY_POSITION) or isinstance(column_key, slice):
        table = _rewritten(table)
    else:
        table = _assigned(ctx, table, column_key, None)
    keeps_rows = ctx.is_instance(self, _BY_POSITION) or isinstance(row_key, slice) or _is_mask(ctx, row_key)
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


@specs.rule(f"{FRAME}.columns", is_property=True)
@specs.rule(f"{FRAME}.keys")
def columns(ctx: Context, self: Instance) -> Instance:
    table = table_of(ctx, self)
    return new_index(ctx, table.width, table.columns.names)


@specs.rule(f"{FRAME}.__iter__")
def column_names(ctx: Context, self: Instance) -> Value:
    return ctx.get(columns(ctx, self), "_names")


@specs.rule(f"{SERIES}.__iter__", *under(SERIES, "tolist to_list"))
def series_items(ctx: Context, self: Instance) -> Value:
    """These are Python's own numbers."""
    table = table_of(ctx, self)
    item = element(ctx, table.columns.each)
    if isinstance(item, Opaque) and item.cells.pop("dtype", None):
        item.type = "bool" if (dtype := table.columns.each.dtype) == BOOL else "int" if is_integral(dtype) else "float"
    return [Many((item,), table.rows)]


@specs.rule(*under(INDEX, "__iter__ tolist to_list"))
def index_items(ctx: Context, self: Instance) -> Value:
    return list(ctx.items(ctx.get(self, "_names")))


def _index_of(ctx: Context, items: tuple[Value, ...]) -> Instance:
    return new_index(ctx, length_of(ctx, items), known_names(items))


@specs.rule(f"{INDEX}.__getitem__")
def index_item(ctx: Context, self: Instance, key: Value) -> Value:
    names = ctx.get(self, "_names")
    length = _length(ctx, ctx.get(self, "_rows", Size), key)
    if length is None:
        return ctx.call("operator.getitem", names, key)
    is_known = isinstance(key, slice) and known_names(names) is not None
    return (
        _index_of(ctx, ctx.items(ctx.call("operator.getitem", names, key)))
        if is_known
        else new_index(ctx, length, None)
    )


@specs.rule(*under(INDEX, "drop difference"))
def index_without(ctx: Context, self: Instance, labels: Value, **options: Value) -> Instance:
    own, gone = known_names(ctx.items(self)), known_names(names_in(ctx, labels) or (labels,))
    if own is None or gone is None:
        return new_index(ctx, some_columns(ctx), None)
    kept = [name for name in own if name not in gone]
    return new_index(ctx, len(kept), kept if ctx.name.endswith("drop") else None)
