"""Which findings are believed."""
