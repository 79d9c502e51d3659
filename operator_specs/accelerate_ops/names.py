"""The modules under which the written class is found."""

from pathlib import Path

from shape_engine.rules import Registry

specs = Registry()
specs.written_file(Path(__file__).parent / "written" / "accelerator.py", "accelerate", "accelerate.accelerator")
