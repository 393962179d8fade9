"""Arguments that several commands share."""

import os
import re
from collections import Counter
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option
from typer.core import TyperCommand

from ..notes import note

Folder = Annotated[Path, Argument(metavar="DIR", help="A results folder.")]
Folders = Annotated[list[Path], Argument(metavar="DIR", help="Results folders; a run that two hold counts once.")]
Format = Annotated[
    Literal["table", "csv", "json", "markdown", "latex"], Option(case_sensitive=False, help="How to print.")
]
Where = Annotated[
    list[str] | None,
    Option(metavar="CONDITION", help="Keep only these, as in n=8..20, problem=trap or 'population>=100'. Repeatable."),
]
AllVersions = Annotated[bool, Option("--all", help="Show every version of each solver and problem, not only the last.")]
Solvers = Annotated[
    list[str] | None, Option(metavar="NAMES", help="Solvers, as in steady-ga,row-climb or climb.py:climb.")
]
Problems = Annotated[
    list[str] | None, Option(metavar="NAMES", help="Problems, as in trap,onemax or pack.py:pack. Default: queens.")
]
Sizes = Annotated[str | None, Option("--n", "-n", metavar="VALUES", help="Problem sizes.")]
Precision = Annotated[
    str | None,
    Option(metavar="SHARE", help="Add seeds until each ERT, or mean cost, is known to this share, as in 0.02."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="[NAME.]KEY=VALUES", help="A parameter of any solver or problem that has it. Repeatable."),
]
MaxIterations = Annotated[str | None, Option(metavar="VALUES", help="A run's budget in iterations.")]
MaxEvaluations = Annotated[str | None, Option(metavar="VALUES", help="A run's budget in evaluations.")]
MaxSeconds = Annotated[str | None, Option(metavar="VALUES", help="A run's budget in seconds.")]
Engine = Annotated[
    Literal["auto", "local", "ray"],
    Option(case_sensitive=False, help="Threads of this process, or Ray; auto moves to Ray in a long sweep."),
]
Workers = Annotated[int | None, Option(metavar="COUNT", help="Runs at a time. Default: every core that may be used.")]
Address = Annotated[str | None, Option(metavar="HOST:PORT", help="An existing Ray cluster. Default: RAY_ADDRESS.")]


class Command(TyperCommand):
    """When an option is repeated the last counts, as scripts expect; a note tells whoever meant them to add up."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        known = {flag for option in self.get_params(ctx) for flag in (*option.opts, *option.secondary_opts)}
        for flag in (arg.partition("=")[0] for arg in args if re.match(r"--\w", arg)):
            if flag not in known and "--set" in known and not get_close_matches(flag, known, cutoff=0.8):
                note(f"If {flag[2:]} is a solver's or a problem's parameter, write --set {flag[2:]}=VALUES.")
        for option, times in Counter(self.make_parser(ctx).parse_args(list(args))[2]).items():
            if times > 1 and not option.multiple:
                hint = " To sweep several values, put commas between them." if option.metavar == "VALUES" else ""
                note(f"{option.opts[0]} is repeated, and only the last counts.{hint}")
        return super().parse_args(ctx, args)


def require_results(*folders: Path) -> None:
    """Refuse a mistyped folder before the libraries that would read it are imported."""
    from ..store.manifest import MANIFEST, has_runs, not_results

    for folder in (Path(os.path.expanduser(folder)) for folder in folders):
        if not (folder / MANIFEST).is_file() and not has_runs(folder):
            raise not_results(folder)
