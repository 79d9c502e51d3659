"""Every loader is taken for the safe one. What only another could build is not known."""

from operator_specs.common.yaml_text import parse_yaml
from shape_engine.rules import Context, Registry, Value

specs = Registry()


@specs.rule("yaml.safe_load", "yaml.load", "yaml.full_load", "yaml.unsafe_load")
def load(ctx: Context, stream: Value, Loader: Value = None) -> Value:
    if getattr(Loader, "name", "").endswith("BaseLoader"):
        return ctx.unknown("`BaseLoader` gives only strings")
    return ctx.read_options(stream, parse_yaml)


@specs.rule("yaml.dump", "yaml.safe_dump")
def dump(ctx: Context, data: Value, stream: Value = None, **style: Value) -> Value:
    return None if stream is not None else ctx.unknown("this string is not known")
