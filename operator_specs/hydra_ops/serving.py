"""Hydra is written out in Python, but for the header of a config file."""

from pathlib import Path

from shape_engine.rules import Context, Registry, Value

_WRITTEN = Path(__file__).parent / "written"
_HEADER_BYTES = 2000

specs = Registry()
specs.written_file(
    _WRITTEN / "composing.py", "hydra", "hydra.experimental", "hydra.core.config_store", for_programs=True
)
specs.written_file(_WRITTEN / "building.py", "hydra.utils", for_programs=True)


@specs.rule("hydra._header")
def header(ctx: Context, path: Value) -> Value:
    """The package that a file asks for, or an empty string. None if there is no such file."""
    if ctx.find_file(path) is None:
        return None
    for line in (ctx.read_file(path, _HEADER_BYTES) or b"").decode("utf-8-sig", "replace").splitlines():
        words = line.strip().removeprefix("#").split()
        if line.strip() and not "".join(line.split()).startswith("#@"):
            break
        if words[:1] == ["@package"] and len(words) == 2:
            return words[1]
    return ""
