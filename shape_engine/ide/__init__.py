"""From what the runs saw to names, labels, messages and hovers, and what an edit invalidates."""
