"""How fast shapelens is, and whether its cost grows in step with its input. See `__main__.py`."""
