"""tiktoken: a text becomes a list of integers."""

from shape_engine.rules import Library

LIBRARY = Library("tiktoken")
