"""What the header of an image file says."""

import struct
from typing import NamedTuple

from shape_engine.rules import Context, Value

HEADER_BYTES = 256 * 1024
"""A JPEG file keeps its metadata before its size."""
_PNG = b"\x89PNG\r\n\x1a\n"
_PNG_MODES = {(8, 0): "L", (8, 2): "RGB", (8, 3): "P", (8, 4): "LA", (8, 6): "RGBA"}
_JPEG_MODES = {1: "L", 3: "RGB", 4: "CMYK"}
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


class Header(NamedTuple):
    height: int
    width: int
    mode: str | None
    """As PIL calls it."""
    may_turn: bool
    """It has EXIF data, by which some readers rotate it."""


def _jpeg(data: bytes) -> Header | None:
    offset, has_exif = 2, False
    while data[offset : offset + 1] == b"\xff":
        marker, length = struct.unpack_from(">BH", data, offset + 1)
        if marker in _JPEG_FRAMES:
            height, width, channels = struct.unpack_from(">HHB", data, offset + 5)
            return Header(height, width, _JPEG_MODES.get(channels), has_exif)
        has_exif |= marker == 0xE1
        offset += 2 + length
    return None


def parse_header(data: bytes) -> Header | None:
    """None for anything but a sound PNG or JPEG file."""
    found = None
    try:
        if data.startswith(_PNG) and data[12:16] == b"IHDR":
            width, height, depth, colors = struct.unpack_from(">IIBB", data, 16)
            found = Header(height, width, _PNG_MODES.get((depth, colors)), b"eXIf" in data)
        elif data.startswith(b"\xff\xd8"):
            found = _jpeg(data)
    except struct.error:
        return None
    return found if found and found.height and found.width else None


def read_header(ctx: Context, path: Value) -> Header | None:
    header = parse_header(ctx.read_file(path, HEADER_BYTES) or b"")
    if header is None:
        return None
    name = f"`{ctx.path_text(path)}`"
    return header._replace(
        height=ctx.sourced(header.height, name, "row"), width=ctx.sourced(header.width, name, "column")
    )
