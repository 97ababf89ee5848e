"""MOB, coprocessors, namespaces, `exact` and `accept`, as read and as frozen."""

import pytest

from support.planner import one_table
from support.specs import table, tables

FOUR_FAMILIES = "{{ name = {}; families = [a, b, c, d]; {} }}"


def freeze(plan, spec):
    """Freezing again changes nothing."""
    frozen = plan.run(spec, "--format", "spec")
    assert frozen.status == 0, frozen
    assert plan.run(frozen.stdout, "--format", "spec").stdout == frozen.stdout
    return frozen.stdout


def test_mob(plan):
    spec = one_table(family='mob = yes; mob_threshold = "100K";')
    assert plan(spec, "--strict").family == {"IS_MOB": "true", "MOB_THRESHOLD": "102400"}
    assert 'mob = true; mob_threshold = "100K";' in freeze(plan, spec)


def test_coprocessors(plan):
    spec = one_table("""
        coprocessors = (
          "a.Plain",
          { class = "b.Full$Inner"; priority = 0; jar = "hdfs:///b.jar";
            properties = ["z=1", "k=a=b"]; }
        );
        attributes = ["coprocessor$2=|c.Raw||"];
    """)
    stored = {
        "coprocessor$1": "|a.Plain|1073741823|",
        "coprocessor$2": "|c.Raw||",
        "coprocessor$3": "hdfs:///b.jar|b.Full$Inner|0|k=a=b,z=1",
    }
    assert plan(spec, "--strict").settings == stored
    assert plan(freeze(plan, spec)).settings == stored

    all_named = freeze(plan, spec.replace('"coprocessor$2=|c.Raw||"', ""))
    assert "coprocessor$" not in all_named
    assert list(plan(all_named).settings.values()) == [stored[f"coprocessor${n}"] for n in (1, 3)]


@pytest.mark.parametrize(
    ("coprocessors", "cause"),
    [
        ("{ priority = 1; }", "no `class`"),
        ('"Observer"', "full name"),
        ('"|a.B|1001|"', "full name"),
        ('["a.B", "a.B"]', "listed twice"),
        ('{ class = "a.B"; priorty = 1; }', 'did you mean "priority"?'),
        ('{ class = "a.B"; priority = -1; }', "negative"),
        ('{ class = "a.B"; jar = "a|b"; }', "without |"),
        ('{ class = "a.B"; properties = "k=a,b"; }', "no comma"),
        ('{ class = "a.B"; properties = ["k=a", "k=b"]; }', "set twice"),
    ],
)
def test_mistakes_in_coprocessors(plan, coprocessors, cause):
    plan.refuses(one_table(f"coprocessors = {coprocessors};"), "spec.cfg:1:", cause)


def test_namespaces(plan):
    spec = 'namespaces = ("bare", { name = "n"; properties = ["b=2", "a=1"]; exact = true; });'
    frozen = freeze(plan, spec + one_table())
    assert '{ name = "bare"; }' in frozen
    assert '{ name = "n"; properties = [ "a=1", "b=2" ]; exact = true; }' in frozen
    assert freeze(plan, spec).endswith("tables = (\n);\n")


def test_a_plan_shows_its_namespaces(presplit, spec):
    namespaces = 'namespaces = ({ name = "n"; properties = "a=1"; }, "other");'
    listed = "+ namespace n\n    a=1\n"

    alone = presplit("plan", spec(namespaces)).stdout
    assert alone == listed + "+ namespace other\n2 namespaces planned.\n"
    both = spec(namespaces + tables(table("n:t"), table("other:t")))
    assert presplit("plan", both, "--table", "n:t").stdout.startswith(listed + "+ n:t")


@pytest.mark.parametrize(("quota", "enough"), [("maxtables", 2), ("maxregions", 5)])
def test_a_quota_that_the_plan_exceeds(plan, quota, enough):
    listed = tables(table("n:a", 'by = "hex"; regions = 4;'), table("n:b"), table("elsewhere"))

    def warnings(limit):
        key = f"hbase.namespace.quota.{quota}"
        return plan(
            f'namespaces = {{ name = "n"; properties = "{key}={limit}"; }};{listed}'
        ).warnings

    assert not warnings(enough)
    assert f"the plan gives it {enough};" in warnings(enough - 1)["quota-exceeded"]


@pytest.mark.parametrize(
    ("namespaces", "cause"),
    [
        ('["a", "a"]', "listed twice"),
        ('"a-b"', "only letters, digits and _"),
        ('{ properties = "a=1"; }', "no `name`"),
        ('{ name = "a"; propertes = "a=1"; }', 'did you mean "properties"?'),
        ('{ name = "a"; properties = ["k=1", "k=2"]; }', "set twice"),
    ],
)
def test_mistakes_in_namespaces(plan, namespaces, cause):
    plan.refuses(f"namespaces = {namespaces};" + one_table(), "spec.cfg:1:", cause)


def test_exact_is_frozen_where_it_was_said(plan):
    listed = tables(table("a"), table("b", rest="exact = false;"))
    assert "exact" not in freeze(plan, listed)
    frozen = freeze(plan, "exact = true;" + listed)
    assert frozen.count("exact") == 2
    assert '\nexact = true;\n\ntables = (\n  {\n    name = "a";\n    families' in frozen
    assert 'name = "b";\n    exact = false;' in frozen


def test_accept_on_a_table_is_for_that_table(plan):
    accepting = FOUR_FAMILIES.format("a", 'accept = ["many-families"];')
    assert list(plan(tables(accepting), "--strict").notes) == ["many-families"]

    both = plan(freeze(plan, tables(accepting, FOUR_FAMILIES.format("b", ""))))
    severities = [each["findings"][0]["severity"] for each in both.json["tables"]]
    assert severities == ["note", "warning"]


def test_accept_on_a_spec_is_for_all_of_it(plan):
    plan.write("opentsdb.conf", "tsd.storage.salt.width = 1\ntsd.rollups.enable = on")
    spec = 'accept = ["conf-misread", "many-families"]; opentsdb = { conf = "opentsdb.conf"; };'
    spec += tables(FOUR_FAMILIES.format("a", ""))
    assert {"conf-misread", "many-families"} < set(plan(spec, "--strict").notes)
    assert "many-families" in plan(freeze(plan, spec), "--strict").notes
    assert list(plan(spec.replace(', "many-families"', "")).warnings) == ["many-families"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [("many-familes", 'did you mean "many-families"?'), ("table-missing", "only warnings")],
)
def test_mistakes_in_accept(plan, code, cause):
    plan.refuses(f'accept = ["{code}"];' + one_table(), "spec.cfg:1: accept:", cause)


def test_every_byte_of_an_attribute_is_frozen(plan):
    every_byte = "".join(f"\\x{byte:02X}" for byte in range(256)) + r"\xC0\x80"
    pair = f'["{every_byte}={every_byte}"];'
    frozen = freeze(plan, one_table(f"attributes = {pair}", f"configuration = {pair}"))
    assert frozen.count(r"\x00\x01\x02") == frozen.count(r"\xFE\xFF\xC0\x80") == 4


class TestReservedUids:
    GROUP = """opentsdb = {{ assign_uids = true; regions = 2;
        metrics = ["a 0x000001 1", "b 0x000005 1"]; {} }};"""

    def test_they_are_frozen(self, plan):
        frozen = freeze(plan, self.GROUP.format('reserved = ["0x000002-0x000004", "0x000007"];'))
        assert '    "0x000002-0x000004",\n    "0x000007"\n' in frozen

    @pytest.mark.parametrize(
        ("settings", "cause"),
        [
            ('reserved = "0x000004-0x000006";', "belongs to the metric b"),
            ('reserved = ["0x000002-0x000003", "0x000003"];', "rising order"),
            ('reserved = "0x000003-0x000002";', "backwards"),
            ('spare = "a few";', "a whole percentage"),
        ],
    )
    def test_mistakes(self, plan, settings, cause):
        plan.refuses(self.GROUP.format(settings), "spec.cfg:2:", cause)

    def test_they_need_pins(self, plan):
        plan.refuses("opentsdb = { range = 9; regions = 2; spare = 5; };", "add assign_uids")
