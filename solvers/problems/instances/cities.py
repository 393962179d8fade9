"""The cities of a travelling salesman's instance, and their distances as TSPLIB95 defines them."""

from dataclasses import dataclass

import numpy as np

GEO_PI = 3.141592
"""TSPLIB95's own value. Published tour lengths depend on it."""
EARTH_RADIUS = 6378.388
"""In kilometres."""


@dataclass(frozen=True, eq=False)
class Cities:
    name: str
    n: int
    kind: str
    """The EDGE_WEIGHT_TYPE: EUC_2D, CEIL_2D, ATT, GEO or EXPLICIT."""
    coordinates: np.ndarray | None = None
    """A row for each city, as the file has it. None for EXPLICIT."""
    matrix: np.ndarray | None = None
    """Every distance, with zeros on the diagonal. Only for EXPLICIT."""
    display: np.ndarray | None = None
    """Where the file says to draw each city, if it does."""

    def distances(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        """The distances between two arrays of cities, numbered from 0, which broadcast. They are whole floats."""
        if self.coordinates is None:
            assert self.matrix is not None
            return self.matrix[i, j]
        one, other = self.coordinates.take(i, axis=0), self.coordinates.take(j, axis=0)
        return np.where(i == j, 0.0, METRICS[self.kind](one, other))

    def places(self) -> np.ndarray:
        """An (x, y) at which to draw each city. Cities that have only distances are placed by those."""
        if self.display is not None:
            return self.display
        if self.coordinates is None:
            assert self.matrix is not None
            return _classical_scaling(self.matrix)
        if self.kind == "GEO":
            return np.degrees(geo_radians(self.coordinates))[:, ::-1]
        return self.coordinates


def geo_radians(coordinates: np.ndarray) -> np.ndarray:
    """Angles written as degrees.minutes, in radians.

    TSPLIB95's text rounds the degrees, but its published tour lengths come from truncating them.
    """
    degrees = np.trunc(coordinates)
    return GEO_PI * (degrees + 5.0 * (coordinates - degrees) / 3.0) / 180.0


def _squared(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    squares = (a - b) ** 2
    return squares[..., 0] + squares[..., 1]


def _rounded(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.floor(np.sqrt(_squared(a, b)) + 0.5)


def _rounded_up(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.ceil(np.sqrt(_squared(a, b)))


def _pseudo_euclidean(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.ceil(np.sqrt(_squared(a, b) / 10.0))


def _geographical(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    a, b = geo_radians(a), geo_radians(b)
    q1 = np.cos(a[..., 1] - b[..., 1])
    q2 = np.cos(a[..., 0] - b[..., 0])
    q3 = np.cos(a[..., 0] + b[..., 0])
    cosine = np.clip(0.5 * ((1.0 + q1) * q2 - (1.0 - q1) * q3), -1.0, 1.0)
    return np.floor(EARTH_RADIUS * np.arccos(cosine) + 1.0)


METRICS = {"EUC_2D": _rounded, "CEIL_2D": _rounded_up, "ATT": _pseudo_euclidean, "GEO": _geographical}


def _classical_scaling(matrix: np.ndarray) -> np.ndarray:
    """Points in a plane whose distances are near to the matrix's (Torgerson's multidimensional scaling)."""
    squares = matrix**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    return vectors[:, [-1, -2]] * np.sqrt(np.abs(values[[-1, -2]]))
