"""Installs a plugin, whose rules let a test hold an analysis, or disturb it, at a known point."""

import os
from pathlib import Path

RULES = """
import os
import time
from pathlib import Path

from shape_engine.rules import Registry, Tensor

print("noise on import")
specs = Registry()
specs.library("probe")
HERE = Path(__file__).parent


@specs.rule("probe.wait")
def wait(ctx, input: Tensor):
    (HERE / "reached").touch()
    while not (HERE / "released").exists():
        time.sleep(0.01)
    return input


@specs.rule("probe.shout")
def shout(ctx, input: Tensor):
    print("noise from a rule")
    return input


@specs.rule("probe.die")
def die(ctx, input: Tensor):
    os._exit(9)
"""


def install_plugin(folder: Path, source: str = RULES) -> dict[str, str]:
    """Gives the environment in which the plugin is installed."""
    metadata = folder / "probe_rules-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: probe-rules\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[shapelens.rules]\nprobe = probe_rules:specs\n")
    (folder / "probe_rules.py").write_text(source)
    return os.environ | {"PYTHONPATH": str(folder)}
