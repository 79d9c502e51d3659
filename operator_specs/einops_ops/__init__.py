"""einops: its functions, its layers and the patterns that they read."""
