"""Frames, the state of a path, and the interfaces that the evaluator works through. Knows no syntax."""
