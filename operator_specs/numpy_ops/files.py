"""Arrays in files: the header of a `.npy` file, tables as text, and raw bytes."""

import ast
import io
import re
import struct
import zipfile

from operator_specs.common.dtypes import FLOAT64, UINT8
from operator_specs.common.names import words
from operator_specs.common.text_tables import file_name, table_text
from operator_specs.numpy_ops.arrays import array, functions, read_dtype
from shape_engine.rules import Context, Instance, ListValue, Registry, Shape, Size, Tensor, Value

specs = Registry()
_ARCHIVE = "numpy.lib.npyio.NpzFile"
_MAGIC = b"\x93NUMPY"
HEADER_BYTES = 4096
_OF_VALUES = frozenset(words("converters missing_values filling_values encoding autostrip"))

specs.declare_class(_ARCHIVE)


def _described(ctx: Context, head: bytes, source: str) -> Tensor | None:
    """The array that a `.npy` file with these first bytes holds. None for objects and records."""
    size_format = "<H" if head[6:7] == b"\x01" else "<I"
    try:
        (length,) = struct.unpack_from(size_format, head, 8)
        start = 8 + struct.calcsize(size_format)
        header = ast.literal_eval(head[start : start + length].decode())
        shape, code = header["shape"], header["descr"]
    except (struct.error, SyntaxError, ValueError, TypeError, KeyError, RecursionError, MemoryError):
        return None
    is_shape = isinstance(shape, tuple) and all(type(size) is int and size >= 0 for size in shape)
    if not head.startswith(_MAGIC) or not is_shape or not isinstance(code, str) or "O" in code:
        return None
    return array(tuple(ctx.sourced(size, source) for size in shape), read_dtype(code, None))


def _archive(ctx: Context, data: bytes, source: str) -> dict[str, Value] | None:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            heads = {name: archive.open(name).read(HEADER_BYTES) for name in archive.namelist()}
    except Exception:  # The module raises errors of many classes, those of each decompressor among them.
        return None
    return {name.removesuffix(".npy"): _described(ctx, head, source) for name, head in heads.items()}


@specs.rule("numpy.load")
def load(ctx: Context, file: Value, *args: Value, **options: Value) -> Value:
    head, source = ctx.read_file(file, HEADER_BYTES) or b"", file_name(ctx, file)
    why = f"{source} could not be read" if ctx.path_text(file) else "the file is not known"
    if head.startswith(_MAGIC):
        return _described(ctx, head, source) or ctx.unknown(why)
    if head.startswith(b"PK") and (members := _archive(ctx, ctx.read_file(file) or b"", source)) is not None:
        return ctx.new(_ARCHIVE, _members=tuple(members.values()), files=list(members))
    is_array = source.endswith(".npy`") and not args[1:] and options.get("allow_pickle", False) is False
    return array((ctx.fresh_axes(why),), None) if is_array else ctx.unknown(why)


@specs.rule(f"{_ARCHIVE}.__getitem__")
def member(ctx: Context, self: Instance, key: str) -> Value:
    members = dict(zip(ctx.get(self, "files"), ctx.get(self, "_members"), strict=True))
    return members.get(key) or ctx.unknown("the archive holds no such array")


@specs.rule(f"{_ARCHIVE}.__enter__")
def enter(ctx: Context, self: Instance) -> Instance:
    return self


@specs.rule(f"{_ARCHIVE}.__exit__", f"{_ARCHIVE}.close")
def close(ctx: Context, self: Instance, *args: Value) -> None:
    return None


@specs.rule(*functions("save savez savez_compressed savetxt"))
def save(ctx: Context, *args: Value, **options: Value) -> None:
    if (path := ctx.path_text(args[0] if args else options.get("file", options.get("fname")))) is not None:
        for suffix in ("", ".npy", ".npz"):
            ctx.write_file(path + suffix)


@specs.rule("numpy.ndarray.tofile")
def tofile(ctx: Context, a: Value, fid: Value, *args: Value, **options: Value) -> None:
    ctx.write_file(fid)


def _measured(ctx: Context, path: Value, options: dict[str, Value]) -> tuple[Size, int] | None:
    """The rows and the columns of a text file. None if it cannot be read, or if its rows differ in length."""
    comment, separator = options.pop("comments", "#"), options.pop("delimiter", None)
    skipped, limit = options.pop("skiprows", options.pop("skip_header", 0)), options.pop("max_rows", None)
    if not (isinstance(comment, str | None) and isinstance(separator, str | None) and separator != ""):
        return None
    if not (isinstance(skipped, int) and isinstance(limit, int | None)) or not options.keys() <= _OF_VALUES:
        return None
    if (read := table_text(ctx, path, options.get("encoding"))) is None:
        return None
    lines = [line.partition(comment)[0] if comment else line for line in re.split(r"\r\n?|\n", read[0])[skipped:]]
    widths = [len(line.split(separator)) for line in lines if line.strip(" " if separator else None)][:limit]
    if len(set(widths)) != 1:
        return None
    source = file_name(ctx, path)
    is_whole = read[1] or len(widths) == limit
    rows = (
        ctx.sourced(len(widths), source, "row") if is_whole else _rows(ctx, f"{source} is too large to count its rows")
    )
    return rows, ctx.sourced(widths[0], source, "column")


def _rows(ctx: Context, why: str) -> Size:
    return ctx.fresh(why, low=2, name="rows")


@specs.rule(*functions("loadtxt genfromtxt"))
def loadtxt(
    ctx: Context,
    fname: Value,
    dtype: Value = FLOAT64,
    *,
    usecols: Value = None,
    unpack: bool = False,
    ndmin: int = 0,
    **options: Value,
) -> Tensor:
    own = read_dtype(dtype, None)
    if own is None or options.pop("names", None) is not None:
        ctx.give_up("the file may be read as records")
    why = f"{file_name(ctx, fname)} could not be read" if ctx.path_text(fname) else "the file is not known"
    found = _measured(ctx, fname, options)
    if found is None and usecols is None and ndmin < 2:
        return array((ctx.fresh_axes(why),), own)
    rows, width = found or (_rows(ctx, why), ctx.fresh(why, name="columns"))
    if usecols is not None:
        is_listed = isinstance(usecols, tuple | ListValue)
        width = len(ctx.convert(usecols if is_listed else (usecols,), tuple[int, ...]))
    shape = (rows, width) if ndmin == 2 else tuple(size for size in (rows, width) if size != 1) or (1,) * ndmin
    return array(shape[::-1] if unpack else shape, own)


def _elements(ctx: Context) -> Size:
    return ctx.fresh("this length depends on the size of the data", name="length")


@specs.rule("numpy.memmap")
def memmap(
    ctx: Context,
    filename: Value,
    dtype: Value = UINT8,
    mode: Value = "r+",
    offset: Value = 0,
    shape: Shape | None = None,
) -> Tensor:
    return array((_elements(ctx),) if shape is None else shape, read_dtype(dtype, FLOAT64))


@specs.rule(*functions("fromfile frombuffer fromstring fromiter"))
def from_bytes(
    ctx: Context, file: Value, dtype: Value = None, count: Value = -1, *_: Value, **options: Value
) -> Tensor:
    own = read_dtype(dtype, FLOAT64)
    if own is None:
        return array((_elements(ctx), ctx.fresh_axes("the dtype is not known, and may have axes")), None)
    return array((count if isinstance(count, int) and count >= 0 else _elements(ctx),), own)
