"""`queensweep status`."""

from ..notes import note
from . import options
from .output import print_table


def status(folder: options.Folder, all_versions: options.AllVersions = False, format: options.Format = "table") -> None:
    """Show how many runs are done, missing and failed."""
    options.require_results(folder)
    from ..reading.reporting import describe_failures
    from ..reading.results import read

    found = read([folder], (), all_versions)
    table = found.status()
    if format == "table":
        hidden = ["config"] if all_versions else ["config", "version", "problem_version"]
        print_table(table.drop(columns=hidden), format)
        print("{done:,} done, {missing:,} missing, {failed:,} failed".format(**table.sum(numeric_only=True)))
    else:
        print_table(table, format)
    for text in found.notes:
        note(text)
    if len(found.failed):
        note(describe_failures(found))
