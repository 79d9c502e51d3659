"""PyYAML: files of settings."""

from shape_engine.rules import Library

LIBRARY = Library("yaml", version="6.0.5")
