"""scikit-learn: its data sets, splits and transformers."""

from shape_engine.rules import Library

LIBRARY = Library("sklearn", version="1.9.1")
