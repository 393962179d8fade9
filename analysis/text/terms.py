"""The words that a newcomer would not know, each explained in a few words where it first appears."""

import re
from typing import NamedTuple


class Term(NamedTuple):
    pattern: str
    sentence: str
    brief: bool = False
    """Whether the terminal explains it too."""


TERMS = (
    Term(r"\bn = \d|size n\b|^n$", "n is the size of the problem."),
    Term(r"\bruns?\b|\bseeds?\b", "A run is one attempt by a solver; its seed fixes its random choices."),
    Term(r"\bevaluations?\b", "An evaluation is one look at how good a candidate, or a change to it, is.", True),
    Term(r"\biterations?\b", "An iteration is one step of a solver.", True),
    Term(r"\bbudgets?\b", "The budget is the most that a run may spend before it gives up."),
    Term(r"\bERTs?\b", "ERT, the expected running time, is the effort of all runs, unsolved too, per solution.", True),
    Term(r"per solution", "Effort per solution counts the unsolved runs too."),
    Term(r"\bcosts?\b", "Cost is what the solvers try to lower; a run's best cost is the least that it found.", True),
    Term(r"\btarget\b", "A run is solved once its cost is down to the target."),
    Term(r"\binstances?\b", "An instance is one problem at one size, with its own data.", True),
    Term(r"mean rank", "The mean rank is a solver's average place over the instances: 1 is best.", True),
    Term(r"\bleader\b", "The leader is the one that did best in these runs."),
    Term(r"\bsettings?\b", "A setting is a choice of values for a solver's parameters."),
    Term(r"\bconfigurations?\b", "A configuration is one solver, with one setting, on one size of a problem."),
    Term(r"\bmedian\b", "The median run is the middle one: half need less."),
    Term(r"\btraced\b", "Traced runs are the first seeds, whose progress was recorded."),
    Term(
        r"\(-?\d[^()=]*(–| to )[^()=]*\)",
        "Brackets hold 95% confidence intervals, where the true value likely lies.",
        True,
    ),
    Term(r"95% interval", "A 95% interval is where the true value likely lies, given the luck of the runs."),
    Term(r"\d[kMG]\b", "k, M and G are thousand, million and billion."),
    Term(r"\d [mµn]s\b", "ms, µs and ns are a thousandth, a millionth and a billionth of a second."),
    Term(r"^p$", "p is the chance that luck alone would make so large a gap; under 0.05 counts as clear."),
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
