"""Commands that are suggested to a user of Windows."""

import pytest

from queensweep.sweeps.machine import quote_for_windows


@pytest.mark.parametrize(
    ("argument", "quoted"),
    [
        (r"C:\results\ga-2", r"C:\results\ga-2"),
        ("", '""'),
        ("my results\\", r'"my results\\"'),
        ("R&D", '"R&D"'),
        ("population>=100", '"population>=100"'),
        ("steady-ga,row-climb", '"steady-ga,row-climb"'),
        ("Ann's", '"Ann\'s"'),
        ('a "b"', '"a ""b"""'),
        (r"\\host\c$\out", r'"\\host\c$\out"'),
        ("Ann's $(date)", "'Ann''s $(date)'"),
    ],
)
def test_an_argument_is_quoted_for_cmd_and_powershell(argument, quoted):
    assert quote_for_windows(argument) == quoted
