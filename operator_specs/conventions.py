"""What is usually so in model code, and which packages the rules stand for."""

from shape_engine.rules import Conventions, Registry

specs = Registry()
specs.library("torch", "numpy", "einops")

CONVENTIONS = Conventions(
    inputs={
        "input_ids": "batch seq",
        "decoder_input_ids": "batch target_seq",
        "token_type_ids": "batch seq",
    },
    axis_names={1: "N", 2: "B D", 3: "B T C", 4: "B C H W", 5: "B C D H W"},
    entry_points=("forward", "__call__"),
)
