"""The fields of a text file that holds a table, for pandas and NumPy."""

from shape_engine.rules import Context, Value

HEAD_BYTES = 1 << 18
"""How much is read of a file that is too large to be read whole."""
_PACKED = (".gz", ".bz2", ".zip", ".xz", ".lzma", ".zst", ".tar")
_POINTER = b"version https://git-lfs"


def table_text(ctx: Context, path: Value, encoding: Value) -> tuple[str, bool] | None:
    """The text of a file or of its first lines, and whether that is all. None if it cannot be read."""
    whole = ctx.read_file(path)
    data = ctx.read_file(path, HEAD_BYTES) if whole is None else whole
    if data is None or data.startswith(_POINTER) or (ctx.path_text(path) or "").lower().endswith(_PACKED):
        return None
    if not isinstance(encoding, str | None):
        return None
    try:
        text = (data[: data.rfind(b"\n") + 1] if whole is None else data).decode(encoding or "utf-8")
    except (UnicodeError, LookupError):
        return None
    return None if "\0" in text else (text, whole is not None)


def file_name(ctx: Context, path: Value) -> str:
    """For a message that says where a size came from."""
    return "`" + (ctx.path_text(path) or "").replace("\\", "/").rpartition("/")[2] + "`"
