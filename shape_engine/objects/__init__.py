"""Python's data model: attributes, classes, iteration, operators and containers."""
