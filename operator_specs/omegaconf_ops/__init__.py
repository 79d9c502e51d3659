"""OmegaConf: configs, their merges and their interpolations."""

from shape_engine.rules import Library

LIBRARY = Library("omegaconf", version="2.3.1")
