"""The words that a newcomer would not know, each explained in a few words where it first appears."""

import re
from typing import NamedTuple


class Definition(NamedTuple):
    pattern: str
    sentence: str
    brief: bool = False
    """Whether the terminal explains it too."""


TERMS = (
    Definition(r"\bn = \d|size n\b|^n$", "n is the size of the problem."),
    Definition(r"\bruns?\b|\bseeds?\b", "A run is one attempt by a solver; its seed fixes its random choices."),
    Definition(r"\bevaluations?\b", "An evaluation is one look at how good a candidate, or a change to it, is.", True),
    Definition(r"\biterations?\b", "An iteration is one step of a solver.", True),
    Definition(r"\bbudgets?\b", "The budget is the most that a run may spend before it gives up."),
    Definition(
        r"\bERTs?\b", "ERT, the expected running time, is the effort of all runs, unsolved too, per solution.", True
    ),
    Definition(r"per solution", "Effort per solution counts the unsolved runs too."),
    Definition(
        r"\bcosts?\b", "Cost is what the solvers try to lower; a run's best cost is the least that it found.", True
    ),
    Definition(r"\btarget\b", "A run is solved once its cost is down to the target."),
    Definition(r"\binstances?\b", "An instance is one problem at one size, with its own data.", True),
    Definition(r"mean rank", "The mean rank is a solver's average place over the instances: 1 is best.", True),
    Definition(r"\bleader\b", "The leader is the one that did best in these runs."),
    Definition(r"\bsettings?\b", "A setting is a choice of values for a solver's parameters."),
    Definition(r"\bconfigurations?\b", "A configuration is one solver, with one setting, on one size of a problem."),
    Definition(r"\bmedian\b", "The median run is the middle one: half need less."),
    Definition(r"\btraced\b", "Traced runs are the first seeds, whose progress was recorded."),
    Definition(
        r"\(-?\d[^()=]*(–| to )[^()=]*\)",
        "Brackets hold 95% confidence intervals, where the true value likely lies.",
        True,
    ),
    Definition(r"95% interval", "A 95% interval is where the true value likely lies, given the luck of the runs."),
    Definition(r"\d[kMG]\b", "k, M and G are thousand, million and billion."),
    Definition(r"\d [mµn]s\b", "ms, µs and ns are a thousandth, a millionth and a billionth of a second."),
    Definition(r"^p$", "p is the chance that luck alone would make so large a gap; under 0.05 counts as clear."),
)


class Glossary:
    """Gives each explanation once, so ask it about texts in the order in which they are read."""

    def __init__(self, *, brief: bool = False) -> None:
        self._left = [term for term in TERMS if term.brief or not brief]

    def explain(self, *texts: str) -> str:
        """The sentences for the terms that are new in these texts."""
        new = [term for term in self._left if any(re.search(term.pattern, text) for text in texts)]
        self._left = [term for term in self._left if term not in new]
        return " ".join(term.sentence for term in new)
