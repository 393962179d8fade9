"""`queensweep summary`."""

from . import options
from .output import print_summary


def summary(
    folders: options.Folders,
    where: options.Where = None,
    all_versions: options.AllVersions = False,
    format: options.Format = "table",
) -> None:
    """Print a row per configuration: success, medians and expected running time."""
    options.require_results(*folders)
    from ..reading.results import read

    print_summary(read(folders, where or (), all_versions), format)
