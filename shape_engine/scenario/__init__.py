"""What happens when a program runs: the exact policy, and a record of its calls of models."""
