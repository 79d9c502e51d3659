"""Pillow: images, whose `size` is the width and then the height."""

from shape_engine.rules import Library

LIBRARY = Library("PIL", version="13.0.0")
