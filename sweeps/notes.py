"""Telling the user something, on standard error."""

import sys

from ..analysis import escape


def note(text: object) -> None:
    """Line breaks are kept; any other control character in a user's text is spelled out."""
    print(*map(escape.terminal, str(text).split("\n")), sep="\n", file=sys.stderr)
