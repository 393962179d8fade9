"""A file for each general solver, in one order: its source, its parameters, its search, and what a run can spend."""
