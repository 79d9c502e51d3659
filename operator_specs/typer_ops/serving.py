"""typer is written out in Python, on top of click."""

from pathlib import Path

from shape_engine.rules import Registry

specs = Registry()
specs.written_file(Path(__file__).parent / "written" / "typer.py", "typer", "typer.main", for_programs=True)
