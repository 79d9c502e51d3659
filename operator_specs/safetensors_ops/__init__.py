"""safetensors: the shapes and dtypes in a file's header."""

from shape_engine.rules import Library

LIBRARY = Library("safetensors", version="0.8.0")
