"""Lightning: modules, data modules, and the `Trainer` and `Fabric` that drive them."""

from shape_engine.rules import Library

LIBRARY = Library(
    "lightning", "pytorch_lightning", "lightning_fabric", "lightning_utilities.core.rank_zero", version="2.6.6"
)
