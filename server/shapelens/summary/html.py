"""A summary as one page that needs nothing else."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING

from shapelens.cli.status import printable
from shapelens.summary import rows
from shapelens.summary.layout import diagram_of

if TYPE_CHECKING:
    from shapelens.summary.data import Json

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '{}'; script-src '{}'">
<title>{}</title>
<style>{}</style>
</head>
<body>
<noscript>The diagram needs JavaScript.</noscript>
<script type="application/json" id="summary">{}</script>
<script>{}</script>
</body>
</html>
"""


def as_html(title: str, calls: Sequence[Json], remarks: Sequence[str], depth: int) -> str:
    style, script = _text("page.css"), _text("diagram.js") + _text("page.js")
    text = json.dumps(page_data(calls, remarks, depth), separators=(",", ":")).replace("<", "\\u003c")
    heading = escape(printable(title)).encode("ascii", "xmlcharrefreplace").decode()
    return _PAGE.format(_digest(style), _digest(script), heading, style, text, script)


def page_data(calls: Sequence[Json], remarks: Sequence[str], depth: int) -> Json:
    """What the page draws. An editor sends it anew after each edit."""
    return {"depth": depth, "remarks": remarks, "calls": list(map(_call, calls))}


def _text(name: str) -> str:
    return files(__package__).joinpath(name).read_text("ascii")


def _call(call: Json) -> Json:
    words = {"title": rows.title_of(call), "totals": list(rows.totals_of(call)), "notes": list(rows.notes_of(call))}
    return words | diagram_of(call)


def _digest(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
