"""NumPy, as it appears around a model."""
