"""einops_ops."""
