"""typer: commands that are made from signatures."""

from shape_engine.rules import Library

LIBRARY = Library("typer", version="0.29.5")
