"""Statements, expressions, calls and modules. Knows Python, and leaves every guess to the policy."""
