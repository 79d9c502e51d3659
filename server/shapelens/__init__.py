"""The shape of every PyTorch tensor, without running the code.

This module imports nothing, because annotated models import `shapelens.typing` through it.
"""
