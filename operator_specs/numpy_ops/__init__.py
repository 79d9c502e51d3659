"""numpy_ops."""
