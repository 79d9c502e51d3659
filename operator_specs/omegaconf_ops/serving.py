"""OmegaConf is written out in Python, but for its reader."""

from functools import partial
from pathlib import Path

from operator_specs.common.yaml_text import parse_yaml
from shape_engine.rules import Context, Registry, Value

specs = Registry()
_WRITTEN = Path(__file__).parent / "written"
specs.written_file(_WRITTEN / "omegaconf.py", "omegaconf", "omegaconf.omegaconf", for_programs=True)
specs.written_file(_WRITTEN / "configs.py", "omegaconf.base", for_programs=True)
for _module, _name in (("base", "Container"), ("dictconfig", "DictConfig"), ("listconfig", "ListConfig")):
    specs.alias(f"omegaconf.{_name}", f"omegaconf.base.{_name}")
    specs.alias(f"omegaconf.{_module}.{_name}", f"omegaconf.base.{_name}")
specs.constant("omegaconf.MISSING", "???")


@specs.rule("omegaconf._read")
def read(ctx: Context, source: Value) -> Value:
    return ctx.read_options(source, partial(parse_yaml, has_exponents=True))
