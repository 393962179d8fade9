"""Small samples of a large sweep of real runs, whose own statistics are taken as the truth."""

from dataclasses import replace

import numpy as np
import pandas as pd

from queensweep import analysis
from queensweep.analysis.data.timing import time_drift
from queensweep.analysis.statistics.compare import ratios, standings, usually_faster
from queensweep.analysis.statistics.estimates import ALPHA, ert_interval
from queensweep.solvers.contract import Traits
from queensweep.sweeps.planning.plan import Configuration
from queensweep.sweeps.running import stopping

KEPT = ["config", "solver", "version", "n", "params", "traits", "machine", "release", "status"]
KEPT += ["iterations", "evaluations", "seconds", "cpu_seconds"]


def blocks(pool, seeds, count, columns=KEPT):
    """`count` samples of each configuration, numbered in a column `block`, each with its own `config` and `version`.

    They are consecutive blocks of its runs for as long as those last, and then draws with replacement. The draws are
    the same for configurations with equally many runs, so a sample keeps whatever a shared seed has in common.
    """
    parts = []
    for _, runs in pool.groupby("config", observed=True):
        consecutive = np.arange(min(len(runs) // seeds, count) * seeds)
        drawn = np.random.default_rng(seeds).integers(len(runs), size=seeds * count - len(consecutive))
        block, seed = np.divmod(np.arange(seeds * count), seeds)
        part = runs[columns].iloc[np.append(consecutive, drawn)].assign(seed=seed, block=block)
        for name in ("config", "version"):
            part[name] = pd.Categorical.from_codes(block, [f"{runs[name].iloc[0]}-{k:05}" for k in range(count)])
        parts.append(part)
    return pd.concat(parts, ignore_index=True)


def covers(low, high, truth):
    return (low <= truth) & (truth <= high)


class Sampled:
    """One configuration's true ERT and median in a unit, and its samples."""

    def __init__(self, pool, sampled, unit):
        (truth,) = analysis.summarize(pool).to_dict("records")
        self.ert, self.median = truth[f"ert_{unit}"], truth[f"median_{unit}"]
        self.samples = sampled.samples(unit)

    @staticmethod
    def of(pool, seeds, count, unit):
        return Sampled(pool, analysis.Study(blocks(pool, seeds, count)), unit)


def ert_coverage(sampled):
    _, low, high = ert_interval(sampled.samples.totals)
    return covers(low, high, sampled.ert).mean()


def pair_rates(first, second):
    """Of their samples, taken in pairs: the share whose ratio covers, that name the wrong winner, and the right one."""
    slower, faster = sorted((first, second), key=lambda sampled: -sampled.ert)
    ratio, p_value = ratios(slower.samples.totals, faster.samples.totals, 1)
    decided = p_value < ALPHA
    covered = covers(ratio.low, ratio.high, slower.ert / faster.ert)
    return covered.mean(), np.mean(decided & (ratio.value < 1)), np.mean(decided & (ratio.value > 1))


def told_apart_rate(quick, slow):
    """How often a sample of each names a winner, or the one of lower median as usually faster."""
    usually = [usually_faster(quick.samples[k], slow.samples[k], 1) for k in range(len(quick.samples))]
    return np.mean(usually | (ratios(quick.samples.totals, slow.samples.totals, 1)[1] < ALPHA))


def greatest_power(quick, slow, seeds, trials=100_000):
    """How often, at most, any test could find that one pool has the lower median, by Neyman and Pearson's lemma.

    The test must find so in no more than ALPHA of samples where the medians are equal. One such case is these very
    pools, each reweighted to have half its runs on either side of some effort. Only the counts on each side tell it
    from the truth.
    """
    efforts = [runs["evaluations"].where(runs["status"] == "solved", np.inf) for runs in (quick, slow)]
    rng, powers = np.random.default_rng(0), []
    for effort in np.geomspace(*(each.median() for each in efforts), 20):
        shares = np.array([(each <= effort).mean() for each in efforts])
        if_true, if_equal = (rng.binomial(seeds, p, (trials, 2)) @ np.log(shares / (1 - shares)) for p in (shares, 0.5))
        powers.append(np.mean(if_true >= np.quantile(if_equal, 1 - ALPHA, method="higher")))
    return min(powers)


def with_default_seeds(pools, rng):
    """The totals, in evaluations and in time, of each configuration of one sweep whose seeds are `auto`.

    The product's own rule says how many runs each gets. They are drawn from its pool, with replacement.
    """
    units = [(each.samples("evaluations")[0], each.samples("seconds")[0]) for each in pools]

    def draw(place, count):
        rows = rng.integers(len(units[place][0]), size=count)
        return [sample.take(rows).totals for sample in units[place]]

    infos = [each.configurations[0] for each in pools]
    asked = [Configuration(c.solver, c.version, c.n, "{}", traits=Traits(counts=c.counts)) for c in infos]
    totals = [draw(place, 100) for place in range(len(pools))]
    first_seconds = sum(timed.effort for _, timed in totals)
    while True:
        added_seconds = sum(timed.effort for _, timed in totals) - first_seconds
        left = stopping.allowance_left(first_seconds, added_seconds, sum(timed.runs - 100 for _, timed in totals))
        solving = [place for place, (counted, _) in enumerate(totals) if counted.solved]
        prospects = stopping.outlooks(
            [stopping.Standing(totals[place][0], totals[place][1].effort) for place in solving]
        )
        by_configuration = {asked[place]: outlook for place, outlook in zip(solving, prospects, strict=True)}
        prospects = list((by_configuration | stopping.in_doubt(by_configuration)).values())
        due = [place for place, more in zip(solving, stopping.share_out(prospects, left), strict=True) if more]
        if not due:
            return [[counted, replace(timed, drift=time_drift(timed.effort))] for counted, timed in totals]
        for place in due:
            totals[place] = [
                old + new for old, new in zip(totals[place], draw(place, totals[place][0].runs), strict=True)
            ]


def leader_coverage(sampled, rivals):
    """How often the interval of the leader of so many equal rivals holds their ERT."""
    totals, covered = sampled.samples.totals, []
    for start in range(0, len(totals.runs) - rivals + 1, rivals):
        leader, columns = standings(totals.take(slice(start, start + rivals)))
        covered.append(covers(columns["ert_low"][leader], columns["ert_high"][leader], sampled.ert))
    return np.mean(covered)


def growth_rates(pool, seeds, count):
    """Of one setting at several sizes: the coverage of the exponent, and how often a false law is named."""
    fits, covered = analysis.fit_growth(blocks(pool, seeds, count)), []
    for sizes, rows in fits.groupby(fits["fitted_n"].map(tuple)):
        if len(sizes) >= 3:
            truth = analysis.fit_growth(pool[pool["n"].isin(sizes)])["exponent"].item()
            covered += covers(rows["exponent_low"], rows["exponent_high"], truth).tolist()
    true_law = analysis.fit_growth(pool)["better"].item()
    return np.mean(covered) if covered else np.nan, np.mean(~fits["better"].isin([true_law, "cannot tell"]))


def effect_coverage(pool, seeds, count):
    """Of a grid at one n: the least coverage of any parameter value's ERT, and of any parameter's effect.

    The first configuration has four times the seeds of the others.
    """
    truth = analysis.parameter_values(pool).set_index(["parameter", "value"])["ert"]
    first = pool["config"] == pool["config"].iloc[0]
    sampled = pd.concat([blocks(pool[first], 4 * seeds, count), blocks(pool[~first], seeds, count)])
    values = analysis.parameter_values(sampled)
    values["truth"] = truth.loc[list(zip(values["parameter"], values["value"], strict=True))].to_numpy()
    leaders = values["truth"].where(values["verdict"] == "leader")
    true_ratio = values["truth"] / leaders.groupby([values["label"], values["parameter"]]).transform("first")
    values["ert_covered"] = covers(values["ert_low"], values["ert_high"], values["truth"])
    values["ratio_covered"] = covers(values["ratio_low"], values["ratio_high"], true_ratio) | true_ratio.isna()
    by_value = values.groupby(["parameter", "truth"])["ert_covered"].mean()
    by_parameter = values.groupby(["parameter", "label"])["ratio_covered"].all().groupby("parameter").mean()
    return by_value.min(), by_parameter.min()
