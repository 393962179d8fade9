"""The commands that run a recorded sweep again, with its seeds named, so that they give the same rows anywhere."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from .. import machine
from ..planning.blocks import OF_PROBLEM, PROBLEM_KEY, SAMPLE_KEY
from ..planning.grammar import as_list_text
from ..planning.seeds import FIRST_SEEDS
from ..planning.sweep import SHARED_KEYS, folder_name
from ..store.manifest import Entry

BlockAsText = dict[str, str]


def rerun_commands(sweeps: Sequence[Entry]) -> list[str]:
    """One text for each sweep, of one line or several. A sweep that a later one only added seeds to is left out."""
    commands = [
        _commands(entry)
        for k, entry in enumerate(sweeps)
        if not any(_continues(later, entry) for later in sweeps[k + 1 :])
    ]
    return list(dict.fromkeys(filter(None, commands)))


def _continues(later: Entry, earlier: Entry) -> bool:
    if set(later.ids) != set(earlier.ids):
        return False
    asked = later.asked()
    return not any(seeds - asked[config] for config, seeds in earlier.asked().items())


def _commands(entry: Entry) -> str:
    if entry.search:
        return entry.command or ""
    # Release 0.1.1 also recorded commands that relied on a default number of seeds.
    if entry.command and re.search("--seeds|--precision", entry.command):
        return entry.command
    out = f"results/{folder_name(entry.name)}"
    groups = [group for blocks in _by_problem(entry.solver) for group in _without_repeats(blocks)]
    runs = [["queensweep", "run", *_flags(blocks), "--out", out] for blocks in groups]
    if len(runs) > 1:
        runs = [*([*run, "--no-report"] for run in runs), ["queensweep", "report", out]]
    return "\n".join(map(machine.command_line, runs))


def _by_problem(blocks: Sequence[Mapping[str, str | list[str]]]) -> list[list[BlockAsText]]:
    """The blocks that share a problem and its values. Each such group gets commands of its own."""
    groups: dict[frozenset[tuple[str, str]], list[BlockAsText]] = {}
    for block in blocks:
        text = {key: value if isinstance(value, str) else as_list_text(value) for key, value in block.items()}
        text.setdefault("seeds", str(FIRST_SEEDS))
        problem = frozenset(item for item in text.items() if item[0] == PROBLEM_KEY or item[0].startswith(OF_PROBLEM))
        groups.setdefault(problem, []).append(text)
    return list(groups.values())


def _without_repeats(blocks: list[BlockAsText]) -> list[list[BlockAsText]]:
    """Flags give each solver one block, so a solver's second block goes to a second command, and so on."""
    commands: list[list[BlockAsText]] = []
    seen: Counter[str] = Counter()
    for block in blocks:
        if seen[block["name"]] == len(commands):
            commands.append([])
        commands[seen[block["name"]]].append(block)
        seen[block["name"]] += 1
    return commands


def _flags(blocks: list[BlockAsText]) -> list[str]:
    first = blocks[0]
    shared = [key for key in SHARED_KEYS if key in first and all(block.get(key) == first[key] for block in blocks)]
    flags = ["--solver", ",".join(block["name"] for block in blocks)]
    if PROBLEM_KEY in first:
        flags += ["--problem", first[PROBLEM_KEY]]
    for key in shared:
        flags += ["--" + key.replace("_", "-"), first[key]]
    if sampled := [block for block in blocks if SAMPLE_KEY in block]:
        flags += ["--sample", sampled[0][SAMPLE_KEY]]
    of_problem = [key for key in first if key.startswith(OF_PROBLEM)]
    for key in of_problem:
        flags += ["--set", f"{key}={first[key]}"]
    for block in blocks:
        prefix = _prefix(block, len(blocks))
        for key, value in block.items():
            if key not in ("name", PROBLEM_KEY, SAMPLE_KEY, *shared, *of_problem):
                flags += ["--set", f"{prefix}{key}={value}"]
    return flags


def _prefix(block: BlockAsText, solvers: int) -> str:
    """A solver is named before its keys wherever they might also be another solver's, or the problem's."""
    return f"{block['name']}." if solvers > 1 or PROBLEM_KEY in block else ""
