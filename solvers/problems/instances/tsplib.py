"""Reads a symmetric travelling salesman's instance in the TSPLIB95 format (.tsp)."""

import re
from array import array
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from .cities import METRICS, Cities
from .instance_file import InstanceFile, quoted

MAX_CITIES = 100_000
"""TSPLIB's largest instance has 85,900."""
MAX_MATRIX_CITIES = 3_000
"""For EXPLICIT distances. TSPLIB's largest matrix has 1,032 cities."""
MAX_NUMBER = 1e10
"""The largest coordinate or distance. Up to here a float holds the length of any tour exactly."""

_KEYWORD = re.compile(r"([A-Za-z]\w{2,}) ?:? ?(.*)")
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION")

# Each format's cells in the order that the file lists them. The matrix is symmetric, so one triangle by columns is the
# other by rows.
_CELLS = {
    "FULL_MATRIX": lambda n: np.divmod(np.arange(n * n), n),
    "UPPER_ROW": lambda n: np.triu_indices(n, 1),
    "LOWER_ROW": lambda n: np.tril_indices(n, -1),
    "UPPER_DIAG_ROW": np.triu_indices,
    "LOWER_DIAG_ROW": np.tril_indices,
    "UPPER_COL": lambda n: np.tril_indices(n, -1),
    "LOWER_COL": lambda n: np.triu_indices(n, 1),
    "UPPER_DIAG_COL": np.tril_indices,
    "LOWER_DIAG_COL": np.triu_indices,
}


@dataclass
class _Entry:
    """A keyword with its value or, if it starts a section, with the numbers below it."""

    line: int
    value: str
    numbers: array = field(default_factory=lambda: array("d"))
    number_lines: array = field(default_factory=lambda: array("i"))
    """The line of each number."""

    @property
    def last_line(self) -> int:
        return self.number_lines[-1] if self.number_lines else self.line


def read_tsplib(file: InstanceFile) -> Cities:
    """The cities in a file. Raises ValueError, with the line, if it is short, asymmetric or contradicts itself."""
    return _Reader(file).cities()


class _Reader:
    def __init__(self, file: InstanceFile) -> None:
        self.file = file
        self.entries: dict[str, _Entry] = {}
        self.line = 1
        section = None
        for self.line, words in file.lines():
            keyword = _KEYWORD.fullmatch(" ".join(words)) if words[0][0].isalpha() else None
            if keyword and keyword[1].upper() == "EOF":
                break
            if keyword:
                section = self._add_keyword(keyword[1].upper(), keyword[2])
            elif section:
                self._add_numbers(section, words)
            else:
                raise file.error(self.line, f"expected a TSPLIB keyword such as DIMENSION, not {quoted(*words)}")

    def cities(self) -> Cities:
        n = self._dimension()
        kind = self._choice("EDGE_WEIGHT_TYPE", (*METRICS, "EXPLICIT"))
        name = self.entries["NAME"].value if "NAME" in self.entries else self.file.name
        display = self._points("DISPLAY_DATA_SECTION", n) if "DISPLAY_DATA_SECTION" in self.entries else None
        if kind == "EXPLICIT":
            if display is None and "NODE_COORD_SECTION" in self.entries:
                display = self._points("NODE_COORD_SECTION", n)
            return Cities(name, n, kind, matrix=self._matrix(n), display=display)
        if weights := self.entries.get("EDGE_WEIGHT_SECTION"):
            raise self.file.error(weights.line, f"distances are listed, but EDGE_WEIGHT_TYPE is {kind}, not EXPLICIT")
        return Cities(name, n, kind, coordinates=self._points("NODE_COORD_SECTION", n), display=display)

    def _add_keyword(self, keyword: str, value: str) -> _Entry | None:
        """Records a keyword, and returns its entry if it starts a section."""
        if keyword == "COMMENT":
            return None
        if keyword.startswith("FIXED_EDGES"):
            raise self.file.error(self.line, "fixed edges are not supported: a solver may choose any tour")
        if keyword.endswith("_SECTION") and keyword not in _SECTIONS:
            raise self.file.error(self.line, f"{quoted(keyword)} is not supported; sections are {', '.join(_SECTIONS)}")
        earlier = self.entries.get(keyword)
        if earlier and (keyword in _SECTIONS or earlier.value != value):
            raise self.file.error(self.line, f"{quoted(keyword)} was given already, on line {earlier.line}")
        entry = self.entries[keyword] = _Entry(self.line, value)
        # These two are checked here so that a large file is refused before its numbers are read.
        if keyword == "TYPE":
            self._choice("TYPE", ("TSP",))
        if keyword == "DIMENSION":
            self._dimension()
        if keyword not in _SECTIONS:
            return None
        self._add_numbers(entry, value.split())
        return entry

    def _add_numbers(self, section: _Entry, words: list[str]) -> None:
        for word in words:
            try:
                number = float(word)
            except ValueError:
                raise self.file.error(self.line, f"{quoted(word)} is not a number") from None
            if not abs(number) <= MAX_NUMBER:
                raise self.file.error(self.line, f"{quoted(word)} is not a number within ±{MAX_NUMBER:,.0f}")
            section.numbers.append(number)
            section.number_lines.append(self.line)

    def _required(self, keyword: str) -> _Entry:
        if keyword not in self.entries:
            raise self.file.error(self.line, f"the file ends without {keyword}, which this TSPLIB file needs")
        return self.entries[keyword]

    def _choice(self, keyword: str, choices: Collection[str]) -> str:
        """The first word of a keyword's value: published files add remarks, as in "TSP (M.~Hofmeister)"."""
        entry = self._required(keyword)
        choice = entry.value.partition(" ")[0].upper()
        if choice not in choices:
            raise self.file.error(entry.line, f"{keyword} is {quoted(entry.value)}; supported: {', '.join(choices)}")
        return choice

    def _dimension(self) -> int:
        entry = self._required("DIMENSION")
        if not (re.fullmatch(r"\d{1,9}", entry.value) and 2 <= int(entry.value) <= MAX_CITIES):
            raise self.file.error(entry.line, f"DIMENSION must be from 2 to {MAX_CITIES:,}, not {quoted(entry.value)}")
        return int(entry.value)

    def _check_count(self, keyword: str, lines: np.ndarray, needed: int, things: str) -> None:
        """Refuses a section with too few or too many things. `lines` has the line of each."""
        if len(lines) != needed:
            line = lines[needed] if len(lines) > needed else self.entries[keyword].last_line
            raise self.file.error(
                line, f"{keyword} has {len(lines):,} {things}, but DIMENSION {self._dimension()} needs {needed:,}"
            )

    def _points(self, keyword: str, n: int) -> np.ndarray:
        """A section's coordinates, in the order of the cities' numbers."""
        section = self._required(keyword)
        lines, counts = np.unique(section.number_lines, return_counts=True)
        if (counts != 3).any():
            raise self.file.error(lines[counts != 3][0], "expected three numbers: the city's own, then x and y")
        self._check_count(keyword, lines, n, "cities")
        rows = np.array(section.numbers).reshape(n, 3)
        line_of: dict[float, int] = {}
        for line, city in zip(lines.tolist(), rows[:, 0].tolist(), strict=True):
            if not (city.is_integer() and 1 <= city <= n):
                raise self.file.error(line, f"cities are numbered from 1 to {n:,}, and this is {city:g}")
            if line_of.setdefault(city, line) != line:
                raise self.file.error(line, f"city {city:g} was given already, on line {line_of[city]}")
        return rows[np.argsort(rows[:, 0]), 1:]

    def _matrix(self, n: int) -> np.ndarray:
        if n > MAX_MATRIX_CITIES:
            message = f"a matrix of distances may have at most {MAX_MATRIX_CITIES:,} cities, not {n:,}"
            raise self.file.error(self.entries["DIMENSION"].line, message)
        layout = self._choice("EDGE_WEIGHT_FORMAT", _CELLS)
        section = self._required("EDGE_WEIGHT_SECTION")
        weights, lines = np.array(section.numbers), np.array(section.number_lines)
        rows, columns = _CELLS[layout](n)
        self._check_count("EDGE_WEIGHT_SECTION", lines, len(rows), f"distances as {layout}")
        fractional = weights % 1 != 0
        if fractional.any():
            first = int(fractional.argmax())
            message = f"TSPLIB's distances are whole numbers, and this is {weights[first]}; scale and round them"
            raise self.file.error(lines[first], message)

        matrix = np.zeros((n, n))
        matrix[columns, rows] = weights
        matrix[rows, columns] = weights
        asymmetric = (rows > columns) & (weights != matrix[columns, rows])
        if asymmetric.any():
            first = int(asymmetric.argmax())
            i, j = rows[first], columns[first]
            message = f"city {i + 1} to {j + 1} is {matrix[i, j]:.0f}, but the way back is {matrix[j, i]:.0f}"
            raise self.file.error(lines[first], f"the matrix is asymmetric: {message}")
        np.fill_diagonal(matrix, 0)
        return matrix
