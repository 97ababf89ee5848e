"""Namespaces with properties, MOB and coprocessors, through every verb."""

import pytest

from support.applying import COPROCESSOR, changes_of
from support.outcomes import assert_failed
from support.specs import findings_of, states_of, table, tables

MAX_TABLES = "hbase.namespace.quota.maxtables"


@pytest.fixture
def space(table_name):
    return table_name()


def namespace(name, *properties, rest=""):
    listed = ", ".join(f'"{each}"' for each in properties)
    return f'namespaces = ({{ name = "{name}"; properties = [{listed}]; {rest} }});'


def test_properties_are_created_verified_and_applied(online, oracle, spec, space):
    entry = tables(table(f"{space}:t"))
    path = spec(namespace(space, f"{MAX_TABLES}=20", "owner=a") + entry)
    assert "namespace-missing" in findings_of(online("verify", path), "drift")

    created = online("create", path)
    assert changes_of(created, "kind", "namespace", "done", index=None) == [
        ("create-namespace", space, True)
    ]
    assert oracle.namespace_properties(space) == {MAX_TABLES: "20", "owner": "a"}
    assert online("verify", path, "--strict").status == 0

    oracle.alter_namespace(space, {MAX_TABLES: "5", "theirs": "x"})
    for verb in ("verify", "create"):
        drifted = online(verb, path)
        assert (drifted.status, drifted.json["changed"]) == (3, False), drifted
        assert MAX_TABLES in findings_of(drifted, "drift")["setting-differs"]
    applied = online("apply", path)
    assert (applied.status, applied.json["changed"]) == (0, True), applied
    assert changes_of(applied, "kind", "from", "to", "done", index=None) == [
        ("set", "5", "20", True)
    ]
    assert oracle.namespace_properties(space) == {MAX_TABLES: "20", "owner": "a", "theirs": "x"}

    exact = spec(namespace(space, "owner=a", rest="exact = true;") + entry)
    assert list(findings_of(online("verify", exact), "drift")) == ["setting-extra"]
    assert online("apply", exact).status == 0
    assert oracle.namespace_properties(space) == {"owner": "a"}
    assert not online("apply", exact).json["changed"]


def test_the_export_of_a_namespace_makes_the_same_elsewhere(online, oracle, spec, table_name):
    space, copy, outside = table_name(), table_name(), table_name()
    oracle.create_namespace(space, {MAX_TABLES: 20, "owner": 'a "b" é'})
    mob = {"t": {"IS_MOB": True, "MOB_THRESHOLD": 2048}}
    oracle.create_table(f"{space}:a", mob, [b"m"], {"coprocessor$1": f"|{COPROCESSOR}|1001|"})
    oracle.create_table(f"{space}:b")
    oracle.create_table(outside)

    exported = online("export", f"{space}:*")
    assert [each["name"] for each in exported.json["tables"]] == [f"{space}:a", f"{space}:b"]
    assert MAX_TABLES in online("export", f"{space}:b").json["spec"]
    result = online("apply", spec(exported.json["spec"].replace(space, copy)))

    assert (result.status, states_of(result)) == (0, ["created"] * 2), result
    assert oracle.namespace_properties(copy) == oracle.namespace_properties(space)
    for name in "ab":
        assert oracle.describe(f"{copy}:{name}") == oracle.describe(f"{space}:{name}")


def test_a_namespace_without_tables(online, oracle, spec, space):
    assert_failed(online("export", f"{space}:*"), 1, "table-not-found", f"no namespace {space}")

    assert online("create", spec(namespace(space, "owner=a"))).status == 0
    assert oracle.namespace_properties(space) == {"owner": "a"}

    exported = online("export", f"{space}:*")
    assert list(findings_of(exported, "warning")) == ["table-unreadable"]
    assert online("verify", spec(exported.json["spec"]), "--strict").status == 0


def test_mob_is_turned_on_freely_and_off_only_with_the_flag(online, oracle, spec, table_name):
    name = table_name()
    oracle.create_table(name)

    on = online("apply", spec(tables(table(name, family='mob = true; mob_threshold = "1K";'))))
    assert on.status == 0, on
    effective = oracle.describe(name).families["t"].effective
    assert (effective["mob_enabled"], effective["mob_threshold"]) == (True, 1024)

    off = online("apply", spec(tables(table(name, family="mob = false;"))))
    assert (off.status, changes_of(off, "needs")) == (3, [("data-loss",)])
