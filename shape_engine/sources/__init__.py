"""Source files, their top-level names, and finding them by import name."""
