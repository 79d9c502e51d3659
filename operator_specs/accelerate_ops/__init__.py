"""accelerate: an `Accelerator` in one process. The rest of the package is read."""

from shape_engine.rules import Library

LIBRARY = Library("accelerate.Accelerator", "accelerate.accelerator")
