"""`variables` and --set."""

import pytest

from support.planner import in_hex, one_table, split_by

SPEC = """
    variables = { ns = "dev"; regions = 4; keep-for = "1d"; strict = false; };
    exact = "${strict}";
    namespaces = { name = "${ns}"; properties = "owner=${ns} team"; };
    tables = { name = "${ns}:events"; families = { name = "d"; ttl = "${KEEP_FOR}"; };
               split = { by = "hex"; regions = "${regions}"; }; };
"""
ODD_VALUES = ['"; exact = true; x = "', "${v}", r"\x41\n\\", "a=b", " padded ", "# /* é", "\n"]


def with_variable(spec, value="x"):
    return f'variables = {{ v = "{value}"; }};\n{spec}'


def test_defaults_and_overrides(plan):
    default = plan(SPEC)
    assert (list(default.tables), len(default.splits)) == (["dev:events"], 3)
    assert default.family == {"TTL": "86400"}

    live = plan(SPEC, "--set", "ns=live", "--set", "regions=2", "--set=Keep-For=1h")
    assert (live.all_splits, live.family) == ({"live:events": in_hex("80000000")}, {"TTL": "3600"})


def test_the_last_override_wins(plan):
    assert list(plan(SPEC, "--set", "ns=a", "--set", "ns=b").tables) == ["b:events"]


def test_a_frozen_plan_holds_the_values(plan):
    frozen = plan.run(SPEC, "--set", "ns=live", "--set", "strict=true", "--format", "spec").stdout
    assert "variables" not in frozen
    assert "${" not in frozen
    assert 'exact = true;\n\nnamespaces = (\n  { name = "live";' in frozen
    assert '"owner=live team"' in frozen


@pytest.mark.parametrize("value", ODD_VALUES)
def test_a_value_is_data(plan, value):
    spec = with_variable(
        one_table(r'attributes = ["${v}=${v}", "k=\\${v}"]; split = { keys = ["${v}"]; };')
    )
    result = plan(spec, "--set", f"v={value}")
    assert (result.settings, result.splits) == ({value: value, "k": "\\" + value}, in_hex(value))

    again = plan(plan.run(spec, "--set", f"v={value}", "--format", "spec").stdout)
    assert (again.settings, again.splits) == (result.settings, result.splits)


def test_a_value_completes_no_escape(plan):
    spec = with_variable(one_table(r'attributes = ["k=\x${v}"];'), "41")
    assert plan(spec).settings == {"k": r"\x41"}


def test_a_default_may_hold_any_bytes(plan):
    spec = split_by("decimal", 'regions = 2; last = "9"; prefix = "${v}";')
    assert plan(with_variable(spec, r"\x00\xC0\x80")).splits == ["00C08035"]


def test_a_value_is_one_value(plan):
    plan.refuses(with_variable(one_table('attributes = ["${v}"];'), "a=b"), "not KEY=VALUE")
    plan.refuses(SPEC, "only letters, digits", flags=("--set", 'ns=a"; x = "b'))


def test_without_the_group_it_is_plain_text(plan):
    spec = one_table('attributes = ["path=${hbase.rootdir}/x"];')
    assert plan(spec).settings == {"path": "${hbase.rootdir}/x"}
    escaped = with_variable(spec.replace("$", r"\$"))
    assert plan(escaped).settings == {"path": "${hbase.rootdir}/x"}


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (SPEC.replace("${regions}", "${region}"), ["spec.cfg:6: regions:", 'mean "regions"?']),
        (SPEC.replace("${regions}", "${regions"), ["spec.cfg:6:", "never closed"]),
        (SPEC.replace('"${regions}"', "${regions}"), ["spec.cfg:6:", "needs quotes"]),
        ("variables = {};" + one_table(name="${t}"), ['unknown variable "t"', "declare it"]),
        ("variables = { a = [1, 2]; };" + one_table(), ["expected one value"]),
        ('variables = "a=1";' + one_table(), ["between { and }"]),
    ],
)
def test_mistakes_in_a_spec(plan, spec, words):
    plan.refuses(spec, *words)


@pytest.mark.parametrize(
    ("spec", "assignment", "cause"),
    [
        (SPEC, "region=8", 'did you mean "regions"?'),
        (SPEC, "regions", "not NAME=VALUE"),
        (one_table(), "ns=a", "declare it in the spec's `variables`"),
    ],
)
def test_mistakes_in_an_override(plan, spec, assignment, cause):
    plan.refuses(spec, "--set", cause, flags=("--set", assignment), code="usage")


def test_an_override_needs_a_spec(plan):
    flags = ("--uid-range", 9, "--regions", 2, "--set", "a=b")
    plan.refuses(None, "give a spec", flags=flags, code="usage")


def test_variables_cannot_grow_a_spec_without_bound(plan):
    spec = with_variable(one_table(f'attributes = ["k={"${v}" * 70}"];'), "v" * (1 << 20))
    plan.refuses(spec, "64 MiB", code="limit")
