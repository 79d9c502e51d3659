"""Selecting rows and columns: subscripts, attributes, `iloc` and `loc`."""

from operator_specs.common.dtypes import BOOL, is_integral
from operator_specs.common.indexing import indexed, length_of
from operator_specs.common.labels import scalar_of
from operator_specs.common.marks import marked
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
    Table,
    known_names,
    names_in,
    new_frame,
    new_index,
    new_series,
    some_columns,
    some_rows,
    table_of,
)
from shape_engine.rules import Context, Instance, ListValue, Many, Opaque, Registry, Size, Tensor, Value, flattened

specs = Registry()
BY_POSITION, BY_LABEL = "pandas.core.indexing._iLocIndexer", "pandas.core.indexing._LocIndexer"
ALL = slice(None)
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

specs.declare_class(BY_POSITION)
specs.declare_class(BY_LABEL)


def is_name(key: Value) -> bool:
    return isinstance(key, str) or (isinstance(key, Opaque) and key.type == "str") or is_number(key)


def is_mask(ctx: Context, key: Value) -> bool:
    values = unwrapped(ctx, key)
    return isinstance(values, Tensor) and values.dtype == BOOL and ctx.rank(values) == 1


def _length(ctx: Context, size: Size, key: Value) -> Size | None:
    """How many of `size` positions a key selects. None for a single one."""
    if isinstance(key, slice) and is_whole(key):
        return size
    if is_mask(ctx, key):
        return some_rows(ctx, "the number of rows that a mask selects depends on data")
    sizes = ctx.dims(indexed(ctx, array((size,), None), unwrapped(ctx, key)))
    return sizes[0] if sizes else None


def _labelled_rows(ctx: Context, size: Size, key: Value) -> Size | None:
    """The labels of rows are taken to be distinct."""
    if isinstance(key, slice):
        return size if is_whole(key) else some_rows(ctx, "the labels of the rows are not known")
    if is_name(key):
        return None
    if is_mask(ctx, key):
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
    if is_name(key):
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
    if isinstance(key, slice) or is_mask(ctx, key):
        return Table(table.rows, some_columns(ctx), table.columns.unnamed())
    ctx.give_up(_KEY)


def _is_name_in_list(item: Value) -> bool:
    return is_name(item) or (isinstance(item, Opaque) and item.type is None)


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
    if is_mask(ctx, key):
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
    return ctx.new(BY_POSITION if ctx.name.endswith(("iloc", "iat")) else BY_LABEL, owner=self)


@specs.rule(f"{BY_POSITION}.__getitem__", f"{BY_LABEL}.__getitem__")
def locate(ctx: Context, self: Instance, key: Value) -> Value:
    owner = ctx.get(self, "owner", Instance)
    table, by_position = table_of(ctx, owner), ctx.is_instance(self, BY_POSITION)
    row_key, column_key = key if isinstance(key, tuple) and len(key) == 2 else (key, ALL)
    rows = (_length if by_position else _labelled_rows)(ctx, table.rows, row_key)
    if ctx.is_instance(owner, SERIES):
        return _selection(ctx, table, rows, table.columns.each)
    return _selection(ctx, table, rows, (_columns_at if by_position else _columns_named)(ctx, table, column_key))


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
