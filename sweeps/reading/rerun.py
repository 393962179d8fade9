"""The commands that run a recorded sweep again, with its seeds named, so that they give the same rows anywhere."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from .. import machine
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
    # Release 0.1.1 also recorded commands that relied on a default number of seeds.
    if entry.command and re.search("--seeds|--precision", entry.command):
        return entry.command
    out = f"results/{folder_name(entry.name)}"
    runs = [["queensweep", "run", *_flags(blocks), "--out", out] for blocks in _without_repeats(entry.solver)]
    if len(runs) > 1:
        runs = [*([*run, "--no-report"] for run in runs), ["queensweep", "report", out]]
    return "\n".join(map(machine.command_line, runs))


def _without_repeats(blocks: Sequence[Mapping[str, str | list[str]]]) -> list[list[BlockAsText]]:
    """Flags give each solver one block, so a solver's second block goes to a second command, and so on."""
    commands: list[list[BlockAsText]] = []
    seen: Counter[str] = Counter()
    for block in blocks:
        text = {key: value if isinstance(value, str) else as_list_text(value) for key, value in block.items()}
        text.setdefault("seeds", str(FIRST_SEEDS))
        if seen[text["name"]] == len(commands):
            commands.append([])
        commands[seen[text["name"]]].append(text)
        seen[text["name"]] += 1
    return commands


def _flags(blocks: list[BlockAsText]) -> list[str]:
    first = blocks[0]
    shared = [key for key in SHARED_KEYS if key in first and all(block.get(key) == first[key] for block in blocks)]
    flags = ["--solver", ",".join(block["name"] for block in blocks)]
    for key in shared:
        flags += ["--" + key.replace("_", "-"), first[key]]
    for block in blocks:
        prefix = f"{block['name']}." if len(blocks) > 1 else ""
        for key, value in block.items():
            if key != "name" and key not in shared:
                flags += ["--set", f"{prefix}{key}={value}"]
    return flags
