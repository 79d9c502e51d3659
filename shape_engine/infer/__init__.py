"""The view: what is true of one function for every caller."""
