"""`shapelens summary`: the layers, parameters, FLOPs and memory of a model."""
