"""`audit` of tables that someone else made."""

import time

import pytest

from support.installation import HOUR, Installation, row_key
from support.specs import findings_of

AN_HOUR = 1_700_000_000 // HOUR * HOUR
SALTED = {"tsd.storage.salt.width": 1, "tsd.storage.salt.buckets": 4}


@pytest.fixture
def install(opentsdb, oracle):
    return lambda splits, settings=None: Installation(opentsdb(settings), oracle).create_tables(
        splits
    )


def faults(result):
    assert result.status == 3, result
    return findings_of(result, "drift")


def test_a_uniform_split_under_sequential_uids(online_once, install, oracle):
    site = install(bytes([first]) for first in range(1, 256))

    result = online_once("audit", *site.conf, "--uid-range", "1-4000")

    assert "one region takes everything" in faults(result)["load-imbalanced"]
    oracle.drop(site.tsdb.data_table)


def test_regions_past_the_last_bucket(online, install):
    site = install([b"\1", b"\2", b"\3", b"\4", b"\5"], SALTED)

    assert list(faults(online("audit", *site.conf))) == ["region-unreachable"]


def test_salt_turned_on_over_old_data(online, install):
    site = install([b"\1", b"\2", b"\3"], SALTED)
    site.write_rows(row_key(uid, AN_HOUR, 1) for uid in range(1, 9))

    why = faults(online("audit", *site.conf))["salt-mismatch"]

    assert "13 bytes" in why
    assert "salt width of 0, but the setting is 1" in why


def test_the_metrics_in_a_region(online, install):
    site = install([b"\3\0\0\5", b"\3\0\0\x09"], SALTED)
    site.register({f"m{uid}": uid for uid in range(1, 11)})
    site.write_rows(
        row_key(uid, AN_HOUR, series, b"\3") for uid in range(1, 11) for series in range(uid)
    )

    region = online("audit", *site.conf).json["tables"][0]["audit"]["regions"][1]

    assert (region["start"], region["holds"]) == ("03000005", "bucket 3, UIDs 5 to 8")
    assert [each["metric"] for each in region["metrics"]] == ["m8", "m7", "m6", "m5"]
    assert region["share"] == pytest.approx((5 + 6 + 7 + 8) / 55, abs=1e-4)


def test_an_empty_table_is_judged_by_its_inventory(online, install, spec):
    site = install([b"\0\0\2"])
    site.register({f"m{uid}": uid for uid in range(1, 11)})
    rows = "".join(f"m{uid},{9 if uid == 1 else 1}\n" for uid in range(1, 11))

    result = online("audit", *site.conf, "--inventory", spec(f"metric,load\n{rows}", "load.csv"))

    assert (result.status, result.json["tables"][0]["forecast"]["shares"]) == (0, [0.5, 0.5])
    # Names alone prove no fault.
    guess = online("audit", *site.conf)
    assert guess.status == 0
    assert "equally busy" in findings_of(guess, "note")["load-imbalanced"]


def test_load_and_requests_per_region_and_server(online, cluster, install, oracle):
    site = install([b"\0\0\2", b"\0\0\3"])
    series = [30, 20, 10]
    site.write_rows(
        row_key(uid, AN_HOUR, one) for uid, count in enumerate(series, 1) for one in range(count)
    )
    jmx = ("--jmx", ",".join(cluster.jmx_addresses))

    deadline = time.monotonic() + 30
    while True:  # the servers refresh their counts in the background
        live = online("audit", *site.conf, *jmx).json["tables"][0]
        regions = live["audit"]["regions"]
        counted = all(each.get("reads") and each.get("writes") for each in regions)
        if counted or time.monotonic() > deadline:
            break
        time.sleep(0.2)

    assert counted
    assert [each["writes"] for each in regions] == series
    homes = [region.server for region in oracle.regions(site.tsdb.data_table)]
    for server in live["servers"]:
        own = sum(
            count for count, home in zip(series, homes, strict=True) if home == server["name"]
        )
        assert (server["writes"], server["share"]) == (own, pytest.approx(own / 60, abs=1e-4))
    assert {server["name"] for server in live["servers"]} == set(homes)


def test_mangled_cuts_and_their_cure_in_the_real_shell(
    presplit_once, online_once, cluster, opentsdb, oracle, hbase_shell
):
    site = Installation(opentsdb(), oracle)
    name = site.tsdb.data_table
    hbase_shell(rf"create '{name}', 't', SPLITS => ['\x00\x00\xa6']")
    site.write_rows(row_key(uid, AN_HOUR, 1) for uid in range(0xA0, 0xB0))
    flags = (*site.conf, "--regions", 2)

    found = faults(online_once("audit", *flags))
    assert r"meant as \x00\x00\xA6" in found["boundary-mangled"]
    assert "load-imbalanced" in found

    cure = presplit_once("audit", *flags, "--server", cluster.server, "--format", "shell")
    hbase_shell(cure.stdout)
    deadline = time.monotonic() + 60
    while len(oracle.splits(name)) < 2 and time.monotonic() < deadline:
        time.sleep(0.2)
    assert oracle.splits(name) == [b"\0\0xa6", b"\0\0\xa8"]
