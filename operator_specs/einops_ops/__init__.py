"""einops: its functions, its layers and the patterns that they read."""

from shape_engine.rules import Library

LIBRARY = Library("einops", version="0.8.2")
