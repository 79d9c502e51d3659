"""Operators whose whole rule is a typed signature. They are in `operator_specs/stubs/`."""

from pathlib import Path

from shape_engine.rules import Registry

specs = Registry()

_STUBS = Path(__file__).parents[1] / "stubs"
specs.stub_file(_STUBS / "functions.pyi", "torch")
specs.stub_file(_STUBS / "functions_and_methods.pyi", "torch", "torch.Tensor")
specs.stub_file(_STUBS / "methods.pyi", "torch.Tensor")
