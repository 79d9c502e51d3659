"""The modules under which the written text is found."""

from pathlib import Path

from shape_engine.rules import Registry

specs = Registry()
specs.written_file(Path(__file__).parent / "written" / "tables.py", "datasets")
