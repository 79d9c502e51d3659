"""peft: a model with low-rank adapters keeps its shapes. The rest of the package is read."""

from shape_engine.rules import Library

LIBRARY = Library("peft.get_peft_model", "peft.prepare_model_for_kbit_training")
