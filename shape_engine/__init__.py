"""Shape analysis of Python source. Knows neither LSP nor any operator."""
