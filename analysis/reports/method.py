"""The account of the method, at the end of a report."""

from .parts import Remark

METHOD = (
    Remark(
        "Effort",
        "An evaluation is a whole candidate, a move's change in cost or a square that the solver examines. Those "
        "differ a hundredfold in time, so evaluations decide only between solvers that count the same thing. An "
        "iteration means something else in each solver. k, M and G stand for thousand, million and billion.",
    ),
    Remark(
        "Time",
        "Time is processor time, unless a note says otherwise. It is compared only within one machine and release, and "
        "its intervals allow for the 15% by which identical work can differ.",
    ),
    Remark(
        "Unsolved runs",
        "None is dropped, and none counts as solved at its cap. A stuck or failed run is unsolved at any effort. Past "
        "a run that was cut short, curves and quantiles are Kaplan-Meier estimates. They stop where half of the runs "
        "that got so far were cut short, and a quantile beyond that is not reached.",
    ),
    Remark(
        "ERT",
        "Expected running time is the effort of all runs over the number solved: the mean cost of a solution to "
        "someone who restarts at the budget. With no success it has only a lower bound.",
    ),
    Remark(
        "Intervals",
        "All are 95% intervals, and none resamples: Wilson's for shares, order statistics for quantiles, and for ERT "
        "Gaffke's bound, which allows for a rare run that takes the whole budget even if the sample holds none. Where "
        "nothing bounds a run, ERT has a gamma interval, which does not allow for that.",
    ),
    Remark(
        "Rankings",
        "At each n the least ERT leads, each configuration at its own budget. A rival is behind if the interval of "
        "its ERT over the leader's leaves out 1. Because the data chose the leader, that interval is "
        "Bonferroni-corrected for every pair at that n, and the leader's own for its close rivals. No clear difference "
        "does not mean equal. Usually faster is Brunner and Munzel's rank test. The win probability is the share of "
        "shared seeds on which one needs less than the other, with ties counting half; the likelier winner can still "
        "have the higher ERT.",
    ),
    Remark(
        "Best cost",
        "Where no configuration solves a tenth of its runs, they are ranked by their mean best cost at equal "
        "evaluations. Differences take Student's test, paired by seed and Bonferroni-corrected for every pair.",
    ),
    Remark(
        "Overall",
        "Across instances, solvers are compared by mean rank, with Friedman's test and Nemenyi's critical difference. "
        "No winner is named on fewer than six instances.",
    ),
    Remark(
        "Parameters",
        "A value's ERT pools the settings of the other parameters with which every value was run, so it is the cost "
        "of drawing those at random. The best single setting may lie elsewhere when parameters interact. Sampled "
        "values are grouped into bins.",
    ),
    Remark(
        "Growth",
        "Log ERT is fitted against log n and against n by least squares. A law is named only if ERT clearly grows, the "
        "law explains 97% of its variance, and it is clearly the closer. A fit describes the sizes that were run, at "
        "their budget.",
    ),
    Remark("Restarts", "Every other seed chooses the cutoff of least ERT, and the remaining seeds measure its gain."),
)
