"""Text from users, made inert for each place that shows it."""

import re

# Control characters, line separators, marks that reorder text, and halves of surrogate pairs.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a row's end, a bare [ or * would be read as its argument
    "]": "{]}",
    "*": "{*}",
    "–": "--",
    "µ": r"\textmu{}",
    "×": r"\texttimes{}",
    "±": r"\textpm{}",
    "∞": r"$\infty$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
}


def terminal(text: object) -> str:
    """One line, with every control character spelled out (`\\x1b`) instead of obeyed."""
    return _INVISIBLE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def csv(text: object) -> str:
    """A cell that no spreadsheet runs as a formula. The CSV writer still has to quote it."""
    plain = terminal(text)
    return "'" + plain if plain.lstrip().startswith(("=", "+", "-", "@")) else plain


def markdown(text: object) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", terminal(text))


def latex(text: object) -> str:
    return "".join(_LATEX.get(character, character) for character in terminal(text))


def mathtext(text: object) -> str:
    """For Matplotlib, which typesets whatever stands between dollar signs. Line breaks are kept."""
    return "\n".join(terminal(line) for line in str(text).split("\n")).replace("$", r"\$")
