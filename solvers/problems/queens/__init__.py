"""N-Queens: its board, its checker, and the three solvers that take no other problem."""
