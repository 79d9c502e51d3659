"""`read_csv`, which finds the rows and the columns in the file if it is there, and the other readers."""

import csv
import functools
import io
import re
from collections.abc import Sequence
from dataclasses import replace

from operator_specs.common.dtypes import BOOL, FLOAT64, INT64
from operator_specs.common.marks import Labels
from operator_specs.common.names import under, words
from operator_specs.common.text_tables import file_name, table_text
from operator_specs.numpy_ops.arrays import read_dtype
from operator_specs.pandas_ops.tables import (
    Column,
    Columns,
    Name,
    Table,
    known_names,
    names_in,
    new_frame,
    some_columns,
    some_rows,
)
from shape_engine.rules import Context, DictValue, Registry, Value

specs = Registry()
Rows = Sequence[Sequence[str]]
_MISSING = frozenset(
    [
        *words("#N/A #NA -1.#IND -1.#QNAN -NaN -nan 1.#IND 1.#QNAN <NA> N/A NA NULL NaN None n/a nan null"),
        "#N/A N/A",
        "",
    ]
)
_INTEGER = re.compile(r" *[+-]?[0-9]{1,18} *")
_FLOAT = re.compile(r" *[+-]?(([0-9]{0,18}\.[0-9]+|[0-9]{1,18}\.?)([eE][+-]?[0-9]{1,2})?) *")
_WORD = re.compile(r"(?i)(?!\s*[+-]?(inf|infinity|nan|true|false)\s*$).*[^\s0-9e.+-].*", re.DOTALL)
_TRUTHS = frozenset(words("True False TRUE FALSE true false"))
_BLANKS = ("\\s+", " +")
_HARMLESS = frozenset(words("engine low_memory memory_map float_precision encoding"))
_OF_VALUES = frozenset(
    words(
        "dtype converters true_values false_values na_values keep_default_na na_filter thousands decimal dayfirst "
        "date_format dtype_backend parse_dates"
    )
)
_OF_LAYOUT = frozenset(words("sep delimiter header names index_col usecols nrows skiprows skipinitialspace"))


def _column(fields: Sequence[str]) -> Column:
    values = set(fields)
    present, is_full = values - _MISSING, values.isdisjoint(_MISSING)
    if not fields:
        return Column()
    if is_full and all(map(_INTEGER.fullmatch, values)):
        numbers = set(map(int, values))
        return Column(INT64, Labels(max(numbers) + 1 if min(numbers) >= 0 else 0, True, len(numbers)), is_full=True)
    if all(map(_FLOAT.fullmatch, present)):
        return Column(FLOAT64, is_full=is_full)
    if present <= _TRUTHS:
        return Column(BOOL if is_full else None, is_full=is_full)
    is_text = any(map(_WORD.fullmatch, present))
    return Column(None, Labels(0, True, len(values)) if is_text and is_full else None, is_text, is_text and is_full)


def _split(text: str, separator: str, skips_spaces: bool, skipped: int) -> list[list[str]] | None:
    """Lines of nothing but blanks are left out, unless they are quoted or the blank is the separator."""
    lines = io.StringIO(text.removeprefix("\ufeff"), newline="").readlines()
    if any('"' in line for line in lines[:skipped]) or (separator in _BLANKS and '"' in text):
        return None
    if separator in _BLANKS:
        return [re.split("[ \t]+", row) for line in lines[skipped:] if (row := line.strip(" \t\r\n"))]
    blanks = " \t\r\n".replace(separator, "")
    kept = (line for line in lines[skipped:] if line.strip(blanks))
    try:
        return list(csv.reader(kept, delimiter=separator, skipinitialspace=skips_spaces, strict=True))
    except (csv.Error, TypeError, ValueError):
        return None


def _header(fields: Sequence[str]) -> list[Name]:
    names: list[Name] = []
    for index, field in enumerate(fields):
        name, repeat = field or f"Unnamed: {index}", 0
        while name in names or (repeat and name in fields):
            repeat += 1
            name = f"{field}.{repeat}"
        names.append(name)
    return names


@functools.lru_cache(maxsize=8)
def _parsed(
    text: str, layout: tuple[str, bool, int], header: int | None, given: tuple[Name, ...] | None, limit: int | None
) -> tuple[int, Columns, bool] | None:
    """The number of rows, the columns, and whether fields before the first name made the index."""
    rows = _split(text, *layout)
    if not rows or (header is not None and not 0 <= header < len(rows)):
        return None
    names = list(given or (range(len(rows[0])) if header is None else _header(rows[header])))
    if given and header is not None and len(given) != len(rows[header]):
        return None
    body = rows[0 if header is None else header + 1 :][:limit]
    extra = max(len(body[0]) - len(names), 0) if body else 0
    if any(len(row) > extra + len(names) for row in body) or len(set(names)) < len(names):
        return None
    fields = [[row[index] if index < len(row) else "" for row in body] for index in range(extra, extra + len(names))]
    return len(body), Columns(tuple(zip(names, map(_column, fields), strict=True))), extra > 0


def _picked(named: Sequence[tuple[Name, Column]], keys: Sequence[Name]) -> list[Name] | None:
    """The names of the columns that some names or positions stand for."""
    names = [name for name, _ in named]
    found = [names[key] if isinstance(key, int) and 0 <= key < len(names) else key for key in keys]
    return found if all(name in names for name in found) else None


def _listed(ctx: Context, value: Value) -> list[Name] | None:
    return known_names(value if isinstance(value, tuple) else names_in(ctx, value) or (value,))


def _in_file(ctx: Context, path: Value, options: dict[str, Value]) -> Table | None:
    separator = options.get("delimiter") or options.get("sep", "\t" if ctx.name.endswith("table") else ",")
    given = _listed(ctx, options["names"]) if "names" in options else None
    header = options.get("header", "infer")
    header = (None if given else 0) if header == "infer" else header
    skipped, limit = options.get("skiprows", 0), options.get("nrows")
    if not (isinstance(separator, str) and isinstance(skipped, int)) or ("names" in options and given is None):
        return None
    if not (isinstance(header, int | None) and isinstance(limit, int | None)):
        return None
    if (read := table_text(ctx, path, options.get("encoding"))) is None:
        return None
    layout = ("\t" if separator == "\\t" else separator, options.get("skipinitialspace") is True, int(skipped))
    if (parsed := _parsed(read[0], layout, header, tuple(given) if given else None, limit)) is None:
        return None
    count, columns, has_index = parsed
    if has_index and options.keys() & {"usecols", "index_col"}:
        return None
    named = list(columns.named or ())
    for option, is_kept in (("usecols", True), ("index_col", False)):
        if options.get(option, False) is not False:
            keys = _listed(ctx, options[option])
            if keys is None or (picked := _picked(named, keys)) is None:
                return None
            named = [(name, column) for name, column in named if (name in picked) == is_kept]
    is_whole = read[1] or count == limit
    if not is_whole or not options.keys().isdisjoint(_OF_VALUES):
        named = [(name, _declared(name, options.get("dtype"))) for name, _ in named]
    source = file_name(ctx, path)
    rows = ctx.sourced(count, source, "row") if is_whole else some_rows(ctx, f"{source} is too large to count its rows")
    return Table(rows, ctx.sourced(len(named), source, "column"), Columns(tuple(named)))


def _declared(name: Name, dtype: Value) -> Column:
    return Column(read_dtype(dtype.cells.get(name) if isinstance(dtype, DictValue) else dtype, None))


def _from_arguments(ctx: Context, path: Value, options: dict[str, Value]) -> Table:
    why = f"{file_name(ctx, path)} could not be read" if ctx.path_text(path) else "the file is not known"
    rows, listed = some_rows(ctx, why), _listed(ctx, options.get("usecols", options.get("names")))
    each = Columns(each=_declared("", options.get("dtype")))
    if listed is None or options.get("index_col", False) is not False:
        return Table(rows, some_columns(ctx, why), each)
    if "usecols" in options:  # They come in the order of the file.
        return Table(rows, len(set(listed)), each)
    return Table(rows, len(listed)).with_named((name, _declared(name, options.get("dtype"))) for name in listed)


@specs.rule(*under("pandas", "read_csv read_table"))
def read_csv(ctx: Context, filepath_or_buffer: Value, *separator: Value, **given: Value) -> Value:
    options = {key: value for key, value in given.items() if value is not None or key in ("header", "sep")}
    options |= {"sep": separator[0]} if separator else {}
    if options.pop("delim_whitespace", False) is not False:
        options["sep"] = _BLANKS[0]
    if options.keys() & {"chunksize", "iterator", "squeeze"}:
        ctx.give_up("the file is not read as one table")
    is_followed = options.keys() <= _HARMLESS | _OF_VALUES | _OF_LAYOUT
    table = _in_file(ctx, filepath_or_buffer, options) if is_followed else None
    table = table or _from_arguments(ctx, filepath_or_buffer, options)
    is_scalar, is_wide = "converters" not in options, options.keys().isdisjoint(("dtype", "converters"))
    return new_frame(ctx, replace(table, columns=table.columns.mapped(is_scalar=is_scalar, is_wide=is_wide)))


@specs.rule(*under("pandas", "read_parquet read_feather read_excel read_json read_sql read_sql_query"))
def read_other(ctx: Context, *args: Value, **options: Value) -> Value:
    has_sheets = ctx.name.endswith("excel") and not isinstance(options.get("sheet_name", (*args, 0, 0)[1]), str | int)
    if has_sheets or options.keys() & {"chunksize", "typ"}:
        ctx.give_up("the file is not read as one table")
    why = "this kind of file is not read"
    table, names = Table(some_rows(ctx, why), some_columns(ctx, why)), _listed(ctx, options.get("columns"))
    return new_frame(ctx, table.with_named((name, Column()) for name in names) if names else table)
