"""The modules under which the written classes are found."""

from pathlib import Path

from operator_specs.common.names import under
from shape_engine.rules import Context, Registry, Value

specs = Registry()
_HOME = "lightning.pytorch"
_WRITTEN = Path(__file__).parent / "written"
_MEMBERS = {
    "core": "LightningModule LightningDataModule Callback",
    "trainer": "Trainer",
}

specs.alias("pytorch_lightning", _HOME)
specs.alias("lightning_fabric", "lightning.fabric")
specs.written_file(_WRITTEN / "core.py", f"{_HOME}.core", *under(_HOME, "utilities utilities.parsing callbacks"))
specs.written_file(_WRITTEN / "trainer.py", *under(_HOME, "trainer cli"))
specs.written_file(_WRITTEN / "fabric.py", "lightning.fabric")
specs.alias("lightning.Fabric", "lightning.fabric.Fabric")
for _package in ("lightning", _HOME, "pytorch_lightning"):
    for _module, _names in _MEMBERS.items():
        for _name in _names.split():
            specs.alias(f"{_package}.{_name}", f"{_HOME}.{_module}.{_name}")
for _inner in under(_HOME, "core.module core.lightning core.datamodule trainer.trainer callbacks.callback"):
    specs.alias(_inner, _inner.rpartition(".")[0])


@specs.rule(*(f"{package}.seed_everything" for package in ("lightning", _HOME, "lightning.fabric")))
def seed_everything(ctx: Context, *args: Value, **options: Value) -> Value:
    return ctx.number("this is a seed")
