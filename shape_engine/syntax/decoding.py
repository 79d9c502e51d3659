"""Bytes to text, as Python reads a source file."""

import codecs
import re

_CODING = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
_EMACS_SUFFIX = re.compile(r"-(?:unix|dos|mac)$")


class UnreadableSource(Exception):
    """The data is not Python source text. The message says why."""


def decode(data: bytes) -> str:
    """The text of a source file, without its byte order mark and with its line ends as they are."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UnreadableSource("it is UTF-16 or UTF-32, which Python does not read; save it as UTF-8")
    if b"\0" in data:
        raise UnreadableSource("it holds NUL bytes, so it is binary data and not source text")
    encoding = "utf-8"
    if data.startswith(codecs.BOM_UTF8):
        data = data.removeprefix(codecs.BOM_UTF8)
    elif declared := _CODING.match(data):
        encoding = _EMACS_SUFFIX.sub("", declared[1].decode())
    try:
        return data.decode(encoding)
    except LookupError:
        raise UnreadableSource(f"its coding line names an unknown text encoding, {encoding!r}") from None
    except UnicodeDecodeError as error:
        line = len(data[: error.start + 1].splitlines())
        raise UnreadableSource(f"line {line} is not valid {encoding}: {error.reason}") from None
    except ValueError as error:
        raise UnreadableSource(f"it is not valid {encoding}: {error}") from None
