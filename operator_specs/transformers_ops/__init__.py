"""transformers: what it loads from files, and its `Trainer`. Models and configs are read from its source.

huggingface_hub is not read: it downloads, and checks the types of a config's fields.
"""

from shape_engine.rules import Library

TRAINING = ("Trainer", "Seq2SeqTrainer", "TrainingArguments", "Seq2SeqTrainingArguments")
_MEMBERS = ("_written", "AdamW", "HfArgumentParser", *TRAINING)
LIBRARY = Library("huggingface_hub", *(f"transformers.{name}" for name in _MEMBERS))
