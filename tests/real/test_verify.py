"""`verify` on tables that HBase's own client made and changed."""

from collections import Counter

import pytest

from support.specs import findings_of, states_of, table, tables

CUTS = [b"\x00\x00\xd3", b"\x00\x01\xa5", b"\x00\x02\x77"]


@pytest.fixture
def name(table_name):
    return table_name()


@pytest.fixture
def path(spec, name):
    split = 'by = "uid"; range = [1, 840]; regions = 4;'
    return spec(tables(table(name, split, 'ttl = "90d";', 'settings = { max_filesize = "20G"; };')))


@pytest.fixture
def make(oracle, name):
    def create(cuts=CUTS):
        oracle.create_table(name, {"t": {"TTL": 90 * 86400}}, cuts, {"MAX_FILESIZE": 20 << 30})

    return create


def assert_drift(result, code, *words):
    assert (result.status, result.json["status"]) == (3, "drift"), result
    findings = findings_of(result, "drift")
    assert list(findings) == [code], result
    for word in words:
        assert word in findings[code], result


def test_a_match_reports_regions_per_server(online, oracle, make, name, path):
    make()

    result = online("verify", path, "--strict")

    assert (result.status, states_of(result)) == (0, ["unchanged"])
    servers = {each["name"]: each["regions"] for each in result.json["tables"][0]["servers"]}
    assert servers == Counter(region.server for region in oracle.regions(name))


def test_a_missing_table(online, path):
    result = online("verify", path)

    assert_drift(result, "table-missing")
    assert states_of(result) == ["missing"]


@pytest.mark.parametrize("wrong", [b"\x00\x01\xa6", b"\x00\x01\xa5\x00"])
def test_the_right_count_with_one_wrong_boundary(online, make, path, wrong):
    make([CUTS[0], wrong, CUTS[2]])

    result = online("verify", path)

    assert_drift(result, "boundary-missing", r"\x00\x01\xA5")
    live = result.json["tables"][0]
    assert live["regions"] == {"planned": 4, "live": 4}
    assert live["boundaries"] == {"missing": ["0001A5"], "extra": [wrong.hex().upper()]}


def test_a_merged_region(online_once, oracle, make, name, path):
    make()
    oracle.merge(name, CUTS[2])

    assert_drift(online_once("verify", path), "boundary-missing", r"\x00\x02\x77")


def test_a_region_that_split_since(online_once, oracle, make, name, path):
    make()
    oracle.split(name, b"\x00\x00\x10")

    result = online_once("verify", path)
    assert result.status == 0
    assert list(findings_of(result, "note")) == ["boundary-extra"]
    assert online_once("create", path).status == 0
    assert_drift(online_once("verify", path, "--strict"), "boundary-extra", r"\x00\x00\x10")


def test_changed_settings(online_once, oracle, make, name, path):
    make()
    oracle.alter_family(name, "t", {"TTL": 86400, "VERSIONS": 3})
    assert_drift(online_once("verify", path), "setting-differs", "ttl is 1d", "90d")

    oracle.alter_family(name, "t", {"TTL": 90 * 86400})
    assert online_once("verify", path, "--strict").status == 0  # versions were not declared

    oracle.alter_table(name, {"MAX_FILESIZE": 10 << 30})
    assert_drift(online_once("verify", path), "setting-differs", "max_filesize is 10G", "20G")


def test_families(online, oracle, spec, name):
    oracle.create_table(name, ["t", "extra"])
    fewer = spec(tables(table(name)))
    more = spec(f'tables = ({{ name = "{name}"; families = ["t", "extra", "x"]; }});', "more.cfg")

    assert online("verify", fewer).status == 0
    assert_drift(online("verify", fewer, "--strict"), "family-extra", "extra")
    assert_drift(online("verify", more), "family-missing", "family x")


def test_a_disabled_table(online, oracle, make, name, path):
    make()
    oracle.disable(name)

    assert_drift(online("verify", path), "table-disabled")
    assert_drift(online("create", path), "table-disabled")
    assert not oracle.is_enabled(name)


def test_a_region_that_no_server_holds(online_once, oracle, make, name, path):
    make()
    oracle.unassign(name, CUTS[0])

    assert_drift(online_once("verify", path, "--timeout", "2s"), "region-unassigned")

    oracle.assign(name, CUTS[0])
    assert online_once("verify", path).status == 0


def test_salt_on_a_table_that_was_never_split(presplit, cluster, oracle, spec, name):
    oracle.create_table(name)
    text = "opentsdb = { salt_width = 1; salt_buckets = 4; };" + tables(table(name, 'by = "salt";'))

    result = presplit("verify", spec(text), "--server", cluster.server)

    assert result.status == 3
    assert result.stdout.startswith(f"! {name} ")
    assert r"\x01, \x02, \x03" in result.stdout
