"""tqdm: a progress bar yields what it wraps."""

from shape_engine.rules import Library

LIBRARY = Library("tqdm", version="4.70.2")
