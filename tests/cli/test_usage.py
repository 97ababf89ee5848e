"""A mistake on the command line is exit status 2 and one line that names it, in text and JSON."""

import re

import pytest

from support.outcomes import JSON, assert_failed

SIZE = ("--uid-range", 9, "--regions", 2)

MISTAKES = [
    ((), "no verb given"),
    (("crate",), 'did you mean "create"?'),
    (("plan",), "hbase-presplit init"),
    (("plan", "--regoins", 3), "did you mean --regions?"),
    (("plan", "a", "b"), '"b" is one argument too many'),
    (("plan", *SIZE, "--dry-run"), "plan takes no --dry-run"),
    (("create", *SIZE, "--dry-run=false"), "--dry-run takes no value"),
    (("plan", *SIZE, "--assign-uids=no"), "--assign-uids takes no value"),
    (("plan", *SIZE, "-q", "-v"), "either --quiet or --verbose"),
    (("plan", *SIZE, "--color", "sometimes"), "--color"),
    (("plan", "--uid-range", "9-1", "--regions", 2), "runs backwards"),
    (("plan", "--uid-range", 9, "--regions", "two"), "--regions"),
    (("verify", *SIZE), "no gateway given"),
    (("verify", *SIZE, "--server", "127.0.0.1:1", "--timeout", 0), "--timeout"),
    (("verify", *SIZE, "--server", "127.0.0.1:1", "--wait", "31d"), "at most 30 days"),
]


@pytest.mark.parametrize(("arguments", "words"), MISTAKES)
def test_a_mistake_is_named(presplit, arguments, words):
    text = presplit(*arguments)

    assert (text.status, text.stdout) == (2, ""), text
    assert re.fullmatch(r"error: .*\n", text.stderr), text
    assert words in text.stderr
    assert_failed(presplit(*arguments, *JSON), 2, "usage", words)


def test_the_value_of_an_unknown_flag_is_not_repeated(presplit):
    result = presplit("plan", "--password=hunter2", *JSON)

    assert_failed(result, 2, "usage", "--password")
    assert "hunter2" not in result.stdout + result.stderr


def test_flags_may_stand_anywhere_and_two_dashes_end_them(plan):
    plan.write("-q", "opentsdb = { range = 9; };")

    result = plan.verb("--regions=3", "--format", "JSON", "plan", "--", "-q")

    assert result.json["tables"][0]["splits"] == ["000004", "000007"]


def test_help_and_version_go_to_standard_output(presplit):
    assert presplit("help", "audit").stdout == presplit("audit", "-h").stdout
    assert "--jmx" in presplit("audit", "--help").stdout
    assert re.match(r"hbase-presplit \d+\.\d+\.\d+", presplit("--version").stdout)
