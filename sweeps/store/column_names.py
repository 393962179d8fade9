"""The stored columns, in order, each with its kind. This needs no Arrow, so any module can ask for the names."""

COUNTERS = ("iterations", "evaluations", "restarts")

RUNS = {
    "config": "text",
    "problem": "text",
    "problem_version": "text",
    "problem_params": "text",
    "solver": "text",
    "version": "text",
    "n": "whole",
    "seed": "whole",
    "machine": "text",
    "release": "text",
    "params": "text",
    "traits": "text",
    "status": "text",
    "solved": "boolean",
    **dict.fromkeys(COUNTERS, "whole"),
    "best_cost": "real",
    "seconds": "real",
    "cpu_seconds": "real",
    "solution": "solution",
    "metrics": "metrics",
}
TRACES = {"config": "text", "seed": "whole", "iteration": "whole", "evaluations": "whole", "best_cost": "real"}

_NOT_OF_FAILURES = ("status", "solved", "restarts", "best_cost", "cpu_seconds", "solution", "metrics")
FAILURES = {name: kind for name, kind in RUNS.items() if name not in _NOT_OF_FAILURES} | {
    "error": "text",
    "traceback": "text",
}

MAY_BE_EMPTY = ("cpu_seconds", "solution")
NEW_IN_FORMAT_2 = ("problem", "problem_version", "problem_params", "release", "traits", "cpu_seconds")

WAITING = "waiting"
"""Not stored: readers add this column."""
OWN_EVALUATIONS = "own_evaluations"
"""The metric that holds the evaluations which a user's solver counted for itself."""
