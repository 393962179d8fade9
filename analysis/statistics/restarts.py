"""Whether giving up early and starting again would lower the expected effort."""

import numpy as np
import pandas as pd

from ..data.rivals import is_ranked
from ..data.samples import Sample
from ..data.study import IDENTITY, Study, statistic
from ..data.totals import Totals
from .compare import ratios

LEAST_SOLVED = 10  # a cutoff is a candidate only if this many of the choosing runs were solved within it
CANDIDATES = 200
COLUMNS = [*IDENTITY, "unit", "cutoff", "ert", "ert_restarted", "gain", "gain_low", "gain_high", "p_value"]


def _best_cutoff(sample: Sample) -> float:
    """The cutoff with the least ERT, or infinity if none beats the runs' own budget."""
    solved = sample.successes()[LEAST_SOLVED - 1 :]
    solved = solved[(solved > 0) & (solved <= sample.observed)]
    if not len(solved):
        return np.inf
    candidates = solved[np.unique(np.geomspace(1, len(solved), CANDIDATES).round().astype(int)) - 1]
    erts = sample.ert_at(candidates)
    return float(candidates[erts.argmin()]) if erts.min() < sample.totals.ert * (1 - 1e-9) else np.inf


@statistic
def restart_cutoffs(study: Study, unit: str = "evaluations") -> pd.DataFrame:
    """For each configuration with enough successes: the restart `cutoff` of least ERT, and its `gain`.

    Every other seed chooses the cutoff (infinite: keep the budget). The remaining seeds give `ert` at the budget,
    `ert_restarted` at the cutoff, and `gain`, the first over the second. `p_value` is corrected for the number of rows.
    """
    samples, indices, cutoffs, whole, cut = study.samples(unit), [], [], [], []
    for index in study.active:
        choosing, judging = samples[index].take(slice(0, None, 2)), samples[index].take(slice(1, None, 2))
        if choosing.solved.sum() >= LEAST_SOLVED and is_ranked(study, index, unit):
            indices.append(index)
            cutoffs.append(_best_cutoff(choosing))
            whole.append(judging.totals)
            cut.append(judging.cut(cutoffs[-1]).totals)
    if not indices:
        return pd.DataFrame(columns=COLUMNS)
    at_budget, restarted = Totals.stack(whole), Totals.stack(cut)
    gain, p_value = ratios(at_budget, restarted, 1)
    found = gain.columns("gain") | {"p_value": np.minimum(p_value * len(indices), 1.0)}
    table = {"unit": unit, "cutoff": cutoffs, "ert": at_budget.ert, "ert_restarted": restarted.ert}
    table |= {name: np.where(np.isfinite(cutoffs), values, 1.0) for name, values in found.items()}
    return pd.DataFrame(study.describe(indices) | table).loc[:, COLUMNS]
