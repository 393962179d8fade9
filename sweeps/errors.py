"""What can go wrong, each with the exit status that the commands give it."""

from collections.abc import Iterable
from difflib import get_close_matches


class SweepError(Exception):
    """Work could not be done, or a check did not hold."""

    exit_status = 1


class BadInput(SweepError, ValueError):
    """What was asked is refused; nothing was run or written."""

    exit_status = 2


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped a sweep; what had finished is stored."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, and all of them."""
    known = list(known)
    nearest = get_close_matches(word, known, n=1)
    start = f"did you mean {nearest[0]!r}? Allowed" if nearest else "allowed"
    return f"{start}: {', '.join(known) or 'nothing'}"
