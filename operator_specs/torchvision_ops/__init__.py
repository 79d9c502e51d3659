"""torchvision's data sets, transforms and image files. Its models are read from source."""

from shape_engine.rules import Library

LIBRARY = Library(
    "torchvision.datasets", "torchvision.transforms", "torchvision.io", "torchvision.utils", version="0.28.0"
)
