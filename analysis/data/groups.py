"""Arrays that hold group after group: group i is `values[edges[i]:edges[i + 1]]`."""

import numpy as np


def edges_of(sizes: np.ndarray) -> np.ndarray:
    return np.append(0, np.cumsum(sizes, dtype=np.int64))


def reduce_groups(operation: np.ufunc, values: np.ndarray, edges: np.ndarray, empty: float) -> np.ndarray:
    """Reduce each group. An empty one gives `empty`, where `reduceat` alone would give its neighbour's first value."""
    filled = edges[1:] > edges[:-1]
    result = np.full(len(filled), empty)
    result[filled] = operation.reduceat(values, edges[:-1][filled], dtype=result.dtype)
    return result


def sum_groups(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return reduce_groups(np.add, values, edges, 0 if values.dtype == bool else 0.0)
