"""One file for each solver, always in the same order: source, parameters, search."""
