"""tyro is written out in Python, on top of argparse."""

from pathlib import Path

from shape_engine.rules import Registry

specs = Registry()
specs.written_file(Path(__file__).parent / "written" / "tyro.py", "tyro", for_programs=True)
