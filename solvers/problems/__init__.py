"""The problems that solvers search."""
