"""A sweep as the user asks for it: in Python, in a TOML file or as a preset."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any

from ... import solvers
from ...solvers.parameters import Budget
from ..errors import BadInput, suggest
from .grammar import match_name, spelling
from .mistakes import OUR_SPELLING

PRESETS = Path(__file__).parents[1] / "presets"
PUBLISHED = Path(__file__).parents[1] / "published"
SHARED_KEYS = ("n", "seeds", *Budget._fields)
"""What a sweep sets for all its blocks, and a block may set for itself."""
SWEEP_KEYS = ("solver", "problem", "precision", "sample", *SHARED_KEYS)
"""The keys of a sweep that a flag of the same name overrides."""
OTHER_FORMATS = (".yaml", ".yml", ".json", ".ini", ".cfg", ".py")
TOML_EXAMPLE = 'n = "8..16:4" and solver = ["steady-ga", "row-climb"]'


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """The keys of a sweep file. A value is a number, a list, a `range` or text such as "8..32:8"."""

    solver: Any = ()
    """The blocks: each a solver's name, a function, or a dict of `name` and parameter values."""
    problem: Any = ()
    """Blocks as for `solver`; by default, queens. Every problem meets every solver."""
    name: str | None = None
    n: Any = None
    """By default 8, or the next size that the problem takes."""
    seeds: Any = "auto"
    precision: Any = None
    """Add seeds until each ERT or mean cost is known to this relative half-width, such as 0.02."""
    sample: Any = None
    """Draw this many settings of each solver's swept parameters, instead of listing them all."""
    max_iterations: Any = None
    max_evaluations: Any = None
    max_seconds: Any = None
    origin: str = field(default="sweep", compare=False, repr=False)
    """What messages call it."""
    base: Path = field(default=Path(), compare=False, repr=False)
    """The folder that the sweep's file names are relative to."""


SweepLike = Sweep | Mapping[str, Any] | str | Path


def as_sweep(source: SweepLike) -> Sweep:
    if isinstance(source, Sweep):
        return source
    if isinstance(source, Mapping):
        return from_table(source, "sweep", Path())
    if not isinstance(source, str | PathLike):
        raise BadInput(f'{source!r:.60} is not a sweep; give a file, a preset, or a dict such as {{"solver": [...]}}')
    path = find_file(source, PRESETS, "preset")
    table = read_toml(path)
    if not match_name("name", table):
        table["name"] = path.stem
    return from_table(table, str(source), path.parent)


def from_table(table: Mapping[str, Any], origin: str, base: Path) -> Sweep:
    keys = known_keys(table, ("name", *SWEEP_KEYS), origin)
    if not isinstance(keys.get("name", ""), str | int | None):
        raise BadInput(f"{origin}, name: {keys['name']} is not text; put it in quotes")
    return Sweep(**keys, origin=origin, base=base)


def known_keys(table: Mapping[str, Any], known: Iterable[str], place: str, noun: str = "key") -> dict[str, Any]:
    """The table under the proper spelling of each key."""
    found: dict[str, Any] = {}
    for key, value in table.items():
        name = match_name(str(key), known)
        if name is None:
            hint = " (a parameter goes in its solver's block, or its problem's)" if "solver" in known else ""
            raise BadInput(f"{place} has no {noun} {key!r}; {suggest(spelling(str(key)), known)}{hint}")
        if name in found:
            raise BadInput(f"{place}: {name} is given twice, the second time as {key!r}")
        found[name] = value
    return found


def shipped(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.toml"))


def find_file(source: str | Path, folder: Path, noun: str) -> Path:
    """The user's file, or else the one of that name in a folder of the package."""
    path = Path(source).expanduser()
    name = match_name(str(source), shipped(folder))
    if name and not path.is_file():
        return folder / f"{name}.toml"
    if path.suffix.lower() in OTHER_FORMATS and not _is_toml(path):
        raise BadInput(f"{source}: the file must be TOML, with lines such as {TOML_EXAMPLE}")
    if not path.exists():
        raise BadInput(f"{str(source)!r} is neither a file nor a {noun}; {_advice(str(source), folder)}")
    return path


def _is_toml(path: Path) -> bool:
    try:
        read_toml(path)
    except BadInput:
        return False
    return True


def _advice(word: str, folder: Path) -> str:
    """What was probably meant by a word that names no file."""
    if re.fullmatch(r"[\d.,]+n?", word):
        return "a list takes commas and no spaces: 8,10"
    if match_name(word, [*solvers.NAMES, *solvers.PROBLEMS]):
        flag = "--solver" if match_name(word, solvers.NAMES) else "--problem"
        return f"write {flag} {word}, and put commas, not spaces, between several"
    if setting := re.fullmatch(r"\+*(?P<key>[\w.-]+)=(?P<values>.*)", word):
        key, values = setting["key"], setting["values"]
        if spelling(key) in SWEEP_KEYS:
            return f"write --{spelling(key).replace('_', '-')} {values}"
        return f"to set a parameter, write --set {key}={values}"
    return suggest(word, shipped(folder))


def find_claim(source: str | Path) -> Path:
    return find_file(source, PUBLISHED, "shipped claim")


def read_toml(path: Path) -> dict[str, Any]:
    """Fractions are read as `Decimal`, so that 0.1 is exact."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text (is it UTF-16, or a Windows code page?); save it as UTF-8") from None
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except ValueError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
        raise BadInput(f"{path}: {error}: {line.strip()[:80]!r}\n{_toml_hint(line)}") from None


def _toml_hint(line: str) -> str:
    hints = {
        "\0": "The file seems to be UTF-16; save it as UTF-8.",
        "[“”‘’]": "Use straight quotes, not curly ones.",
        r"[^\S \t]": "The line holds a non-breaking or other special space; use plain spaces.",
        r"^\s*\[": "Give each of several blocks its own heading with double brackets: [[solver]] or [[problem]].",
        r"^\s*(- )?[\w-]+:(\s|$)": f"This looks like YAML; the file must be TOML, with lines such as {TOML_EXAMPLE}.",
        r"=\s*[\w.]+\(": f"TOML has no functions; in quotes, {OUR_SPELLING}.",
        r"\d,\d": "A decimal takes a point (0.8), a number has no thousands separator (1000), a list is [8, 10].",
        r"\d\s*-\s*\d": 'A range takes two dots, not a dash, and goes in quotes: "8..30".',
    }
    general = 'Each key stands once; text, ranges and multiples go in quotes: "steady-ga", "8..30", "4n", "none".'
    return next((hint for pattern, hint in hints.items() if re.search(pattern, line)), general)


def folder_name(name: str) -> str:
    """A sweep's name as one folder's name, on any system."""
    return re.sub(r"[^\w.+ -]+", "-", unicodedata.normalize("NFC", name)).strip(". -")[:80] or "sweep"
