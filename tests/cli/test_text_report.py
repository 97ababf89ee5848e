"""The text of a plan: folding, colour, bars, and users' text kept as text."""

import os
import pty
import re

import pytest

from support.planner import one_table

HUNDRED = ("plan", "--uid-range", 5000, "--regions", 100)
ESCAPE = "\033"


def region_numbers(text):
    return [int(number) for number in re.findall(r"(?m)^ +(\d+)  ", text)]


def on_terminal(presplit, *arguments, **env):
    screen, terminal = pty.openpty()
    try:
        assert presplit(*arguments, stdout=terminal, env={"TERM": "xterm"} | env).status == 0
        return os.read(screen, 1 << 16).decode()
    finally:
        os.close(screen)
        os.close(terminal)


def test_a_long_list_folds_unless_verbose(presplit):
    folded = presplit(*HUNDRED).stdout

    assert region_numbers(folded) == [1, 2, 3, 98, 99, 100]
    assert "94 more" in folded
    assert region_numbers(presplit(*HUNDRED, "-v").stdout) == list(range(1, 101))


def test_quiet_keeps_only_the_warnings(plan):
    result = plan.run(one_table(family="versions = 500;"), "-q")

    assert (result.status, result.stdout) == (0, "")
    assert "many-versions" in result.stderr


def test_colour_needs_a_terminal_or_the_flag(presplit):
    assert ESCAPE not in presplit(*HUNDRED).stdout
    assert ESCAPE in presplit(*HUNDRED, "--color", "always", env={"NO_COLOR": 1}).stdout
    assert ESCAPE in on_terminal(presplit, *HUNDRED)
    assert ESCAPE not in on_terminal(presplit, *HUNDRED, NO_COLOR=1)
    assert ESCAPE not in on_terminal(presplit, *HUNDRED, TERM="dumb")
    assert ESCAPE not in on_terminal(presplit, *HUNDRED, "--color", "never")


@pytest.mark.parametrize(("locale", "is_ascii"), [("C", True), ("C.UTF-8", False)])
def test_bars_suit_the_locale(presplit, locale, is_ascii):
    text = presplit("plan", "conf/balanced.cfg", env={"LC_ALL": locale}).stdout

    assert text.count("12.5%") == 8
    assert text.isascii() == is_ascii


def test_control_characters_never_reach_the_terminal(plan):
    shown = plan.run(one_table(r'attributes = [ "a=\x1B[2J\r" ]; split = { keys = "\x1B[1m"; };'))
    refused = plan.verb("plan", f"{ESCAPE}[2J\n.cfg")

    assert (shown.status, refused.status) == (0, 2), shown
    assert r"\x1B[2J" in shown.stdout
    assert r"\x1B[1m" in shown.stdout
    assert refused.stderr.count("\n") == 1
    assert not {ESCAPE, "\r"} & set(shown.stdout + shown.stderr + refused.stderr)
