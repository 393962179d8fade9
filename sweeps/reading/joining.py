"""Runs that several folders hold: each counts once."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa

from ..errors import SweepError
from ..planning.plan import Configuration
from ..store.folder import Folder
from .frames import to_frame

KEYS = ["config", "seed"]


def surplus_rows(table: pa.Table, shared: Collection[Configuration], folders: Sequence[Folder]) -> np.ndarray:
    """Which rows to leave out, given each row's `hash` and the index of its `folder`.

    A finished run outranks a timeout, and a longer timeout a shorter one. Finished runs must agree.
    """
    configurations = {c.id: c for c in shared}
    rows = to_frame(table.select([*KEYS, "status", "evaluations", "hash", "folder"]))
    rows = rows.loc[rows["config"].isin(list(configurations))]
    rows = rows.assign(timeout=rows["status"] == "timeout")
    rows = rows.sort_values(["timeout", "evaluations", "folder"], ascending=[True, False, True])

    finished = rows.loc[~rows["timeout"]].drop_duplicates([*KEYS, "hash"])
    clashes = finished.loc[finished.duplicated(KEYS)]
    if len(clashes):
        config, seed = clashes.iloc[0][KEYS]
        holders = finished.loc[(finished["config"] == config) & (finished["seed"] == seed), "folder"]
        names = " and ".join(str(folders[k].path) for k in sorted(holders))
        raise SweepError(f"{names} disagree on seed {seed} of {configurations[config]}; `verify` each of them")

    surplus = np.zeros(len(table), bool)
    surplus[rows.index[rows.duplicated(KEYS)]] = True
    return surplus
