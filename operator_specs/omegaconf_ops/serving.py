"""OmegaConf is written out in Python, but for its reader."""

from functools import partial
from pathlib import Path

from operator_specs.common.yaml_text import parse_yaml
from shape_engine.rules import Context, Registry, Value

specs = Registry()
specs.written_file(
    Path(__file__).parent / "written" / "omegaconf.py",
    "omegaconf",
    "omegaconf.omegaconf",
    "omegaconf.dictconfig",
    "omegaconf.listconfig",
    for_programs=True,
)
specs.constant("omegaconf.MISSING", "???")


@specs.rule("omegaconf._read")
def read(ctx: Context, source: Value) -> Value:
    return ctx.read_options(source, partial(parse_yaml, has_exponents=True))
