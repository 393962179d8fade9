"""Writing a tuning's winners as an ordinary sweep file."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..planning import grammar
from ..planning.blocks import LABEL, OF_PROBLEM, Block
from ..planning.sweep import SHARED_KEYS

TUNED_FILE = "tuned.toml"
BARE = re.compile(r"true|false|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")
"""What TOML takes without quotes."""

Text = str | list[str]
Table = dict[str, Text]


def tuned_text(blocks: Sequence[Block], folder: Path, bases: Sequence[Path]) -> str:
    """The sweep is named after `folder`, and users' files are named relative to it, where they were to `bases`."""
    asked = [block.as_asked() for block in blocks]
    problems: dict[int, Table] = {}
    solvers: dict[int, Table] = {}
    for block, values in zip(blocks, asked, strict=True):
        own = {key: values[key] for key in sorted(block.given, key=LABEL.__ne__) if key not in SHARED_KEYS}
        of_problem = {key.removeprefix(OF_PROBLEM): own.pop(key) for key in list(own) if key.startswith(OF_PROBLEM)}
        for parameter in block.problem.parameters:
            if parameter.is_file and (given := block.given.get(OF_PROBLEM + parameter.name)):
                names = grammar.parse(given, parameter)
                of_problem[parameter.name] = [_moved_file(name, block.file_base, folder) for name in names]
        for key, value in own.items():
            if isinstance(value, str) and value in block.references.values():
                own[key] = _moved_code(value, bases, folder)
            elif isinstance(value, list) and block.references:
                own[key] = [_moved_code(one, bases, folder) for one in value]
        solvers[block.origins[0]] = {"name": _moved_code(block.reference, bases, folder)} | own
        problems[block.origins[1]] = {"name": _moved_code(block.problem_reference, bases, folder)} | of_problem

    top: Table = {"name": folder.resolve().name}
    for key in SHARED_KEYS:
        values = [(block.origins, each.get(key)) for block, each in zip(blocks, asked, strict=True)]
        values = _settle(key, values, lambda origins: top)
        values = _settle(key, values, lambda origins: problems[origins[1]])
        _settle(key, values, lambda origins: solvers[origins[0]])
    lines = ["# The winners of a tuning. `queensweep run` takes this file.", *_lines(top)]
    for heading, tables in (("problem", problems), ("solver", solvers)):
        for table in tables.values():
            lines += ["", f"[[{heading}]]", *_lines(table)]
    return "\n".join(lines) + "\n"


Values = list[tuple[tuple[int, int], Text | None]]


def _settle(key: str, values: Values, table_of: Callable[[tuple[int, int]], Table]) -> Values:
    """Put the key in each table whose blocks agree on its value, and return the values of the other blocks."""
    groups: dict[int, Values] = defaultdict(list)
    for origins, value in values:
        groups[id(table_of(origins))].append((origins, value))
    unsettled = []
    for group in groups.values():
        origins, first = group[0]
        if any(value != first for _, value in group):
            unsettled += group
        elif first is not None:
            table_of(origins)[key] = first
    return unsettled


def _moved_file(name: object, base: Path, folder: Path) -> str:
    if name is None:
        return "none"
    path = (base / Path(str(name)).expanduser()).resolve()
    if path.drive != folder.resolve().drive:
        return path.as_posix()
    return Path(os.path.relpath(path, folder.resolve())).as_posix()


def _moved_code(reference: str, bases: Iterable[Path], folder: Path) -> str:
    file, _, function = reference.rpartition(":")
    for base in bases:
        if (base / Path(file).expanduser()).is_file():
            return f"{_moved_file(file, base, folder)}:{function}"
    return reference


def _lines(table: Table) -> list[str]:
    return [f"{key if key.isascii() else _quoted(key)} = {_value(key, value)}" for key, value in table.items()]


def _value(key: str, value: Text) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_value(key, one) for one in value)}]"
    return value if BARE.fullmatch(value) and key not in (LABEL, "name") else _quoted(value)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
