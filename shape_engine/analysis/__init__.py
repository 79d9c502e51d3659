"""Running the interpreter over each function of a file, and turning what it saw into plain results."""
