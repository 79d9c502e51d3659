"""click is written out in Python, on top of argparse."""

from pathlib import Path

from shape_engine.rules import Registry

specs = Registry()
specs.written_file(Path(__file__).parent / "written" / "click.py", "click", "click.core", for_programs=True)
for _name, _kind in {"INT": "int", "FLOAT": "float", "STRING": "str", "BOOL": "bool"}.items():
    specs.alias(f"click.{_name}", f"builtins.{_kind}")
