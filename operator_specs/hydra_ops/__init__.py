"""Hydra: defaults lists, overrides and `_target_`."""

from shape_engine.rules import Library

LIBRARY = Library("hydra", version="1.3.8")
