"""Write a report's files without touching anybody else's."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from boltons.fileutils import atomic_save

LEDGER = ".queensweep-report.json"  # the digests of the files that a report wrote, by name


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_ledger(out: Path) -> dict[str, list[str]]:
    try:
        ledger = json.loads((out / LEDGER).read_text(encoding="utf-8"))
        return {name: list(digests) for name, digests in ledger.items() if _inside(out, name)}
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, AttributeError):
        return {}


def _inside(out: Path, name: str) -> bool:
    return (out / name).resolve().is_relative_to(out.resolve())


def _is_ours(path: Path, digests: list[str]) -> bool:
    return path.is_file() and not path.is_symlink() and _digest(path.read_bytes()) in digests


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_save(str(path), part_file=f".{path.name}.{os.getpid()}.tmp", overwrite_part=True) as file:
        file.write(content)  # pyright: ignore[reportOptionalMemberAccess]


def check_ours(out: Path, name: str) -> None:
    """Raise FileExistsError if writing `out/name` would destroy something that no report wrote."""
    path = out / name
    taken = [folder for folder in path.parents if folder.exists() and not folder.is_dir()]
    if os.path.lexists(path) and not _is_ours(path, _read_ledger(out).get(name, [])):
        taken.append(path)
    if taken:
        raise FileExistsError(
            f"{taken[0]} was not written by a queensweep report, or has been edited since; "
            "move it away, or write the report to another folder"
        )


def write_files(out: Path, files: Mapping[str, bytes]) -> None:
    """Make `files` the report in `out`, and remove what an earlier report wrote besides."""
    for name in files:
        check_ours(out, name)
    before, after = _read_ledger(out), {name: [_digest(content)] for name, content in files.items()}
    # Claim both versions first, so that an interrupted report still knows its own files.
    both = {name: before.get(name, []) + after.get(name, []) for name in before | after}
    _replace(out / LEDGER, json.dumps(both).encode())
    for name, content in files.items():
        _replace(out / name, content)
    for name in before.keys() - after.keys():
        if _is_ours(out / name, before[name]):
            (out / name).unlink()
            with suppress(OSError):
                (out / name).parent.rmdir()
    _replace(out / LEDGER, json.dumps(after, indent=1).encode())
