"""Hugging Face's datasets: the columns that a program adds to a data set."""

from shape_engine.rules import Library

LIBRARY = Library("datasets")
