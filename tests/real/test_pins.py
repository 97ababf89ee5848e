"""Pinned UIDs, in a real UID table and beside a real TSD."""

import threading

import pytest

from support.installation import COUNTER_ROW, KIND, Installation
from support.outcomes import JSON, assert_failed
from support.proxy import WRITES
from support.specs import findings_of

NAMES = ["cpu", "disk", "température", "net/in-bytes_1"]
TIME = 1_700_000_000


@pytest.fixture
def site(opentsdb, oracle):
    return Installation(opentsdb({"tsd.core.auto_create_metrics": True}), oracle)


@pytest.fixture
def flags(site, spec):
    """A plain list of names, cut by UID. Only the two tables that matter are made."""
    names = spec("".join(f"{name}\n" for name in NAMES), "names.txt")
    only = ("--table", site.tsdb.data_table, "--table", site.tsdb.uid_table)
    return (
        *site.conf,
        *only,
        "--inventory",
        names,
        "--assign-uids",
        "--uid-range",
        4,
        "--regions",
        2,
    )


def planned(result):
    return {each["metric"]: int(each["uid"], 16) for each in result.json["uids"]["assignments"]}


def make_tables(online, site):
    assert online("create", *site.conf, "--uid-range", 4, "--regions", 2).status == 0


def test_the_dry_run_lists_what_create_registers(online, site, flags, oracle):
    dry = online("create", *flags, "--dry-run")
    assert (sorted(planned(dry)), sorted(planned(dry).values())) == (sorted(NAMES), [1, 2, 3, 4])
    assert not oracle.exists(site.tsdb.uid_table)

    result = online("create", *flags)

    assert (result.status, result.json["uids"]["written"]) == (0, 4)
    assert site.read_uids() == (4, planned(dry))
    assert online("verify", *flags).json["uids"]["present"] == 4
    assert online("create", *flags).json["changed"] is False


def test_the_write_order_is_opentsdbs(presplit, proxy, flags):
    watched = proxy()

    assert presplit("create", *flags, "--server", watched.url).status == 0

    writes = watched.delivered("increment", "checkAndPut")
    assert [call.method for call in writes] == ["increment"] + ["checkAndPut"] * 2 * len(NAMES)
    for name in NAMES:
        own = [call.request for call in writes if name.encode("latin-1") in call.request]
        assert [b"\0\0\0\4name" in request for request in own] == [True, False]


def test_verify_finds_what_create_then_mends(online, site, flags, oracle):
    uids = planned(online("create", *flags))
    oracle.delete(site.tsdb.uid_table, b"disk")  # as if cut off between its two cells
    assert "disk" in findings_of(online("verify", *flags), "drift")["uid-missing"]
    assert online("create", *flags).json["uids"]["written"] == 1

    oracle.increment(site.tsdb.uid_table, COUNTER_ROW, "id", KIND, -2)
    assert list(findings_of(online("verify", *flags), "drift")) == ["uid-counter"]
    assert online("create", *flags).json["changed"] is True

    assert site.read_uids() == (4, uids)


@pytest.mark.parametrize(("taken", "word"), [({"cpu": 9}, "0x000009"), ({"other": 2}, "other")])
def test_nothing_is_remapped(presplit, online, proxy, site, flags, taken, word):
    make_tables(online, site)
    site.register(taken)
    watched = proxy()

    result = presplit("create", *flags, "--server", watched.url, *JSON)

    assert result.status == 3
    assert word in findings_of(result, "drift")["uid-conflict"]
    assert not watched.delivered(*WRITES)


def test_a_uid_table_of_another_width(online, site, flags, oracle):
    make_tables(online, site)
    wide = (7).to_bytes(4)
    oracle.put(site.tsdb.uid_table, [(wide, "name", KIND, b"old"), (b"old", "id", KIND, wide)])

    assert_failed(online("create", *flags), 2, "input", "4 bytes")
    assert site.read_uids() == (0, {"old": 7})


def pause_at(method):
    """A proxy plan that holds the first such call until `resume` is set."""
    reached, resume = threading.Event(), threading.Event()

    def plan(call):
        if call.method == method:
            reached.set()
            resume.wait(60)

    return plan, reached, resume


@pytest.mark.parametrize("before", ["increment", "checkAndPut"])
def test_beside_a_running_tsd(presplit_once, online_once, proxy, site, flags, before):
    make_tables(online_once, site)
    site.tsdb.start()
    plan, reached, resume = pause_at(before)
    run = presplit_once.start("create", *flags, "--server", proxy(plan).url, *JSON)
    assert reached.wait(60)

    site.tsdb.put([("intruder", TIME, 1, {"host": "a"})])
    resume.set()
    result = run.wait()

    counter, uids = site.read_uids()
    assert counter >= max(uids.values())
    if before == "increment":  # the TSD took the first planned UID
        assert (result.status, uids["intruder"]) == (3, 1)
        assert "belongs to intruder" in findings_of(result, "drift")["uid-conflict"]
        assert uids.items() - {("intruder", 1)} < planned(result).items()
    else:  # ours were reserved by then
        assert (result.status, uids) == (0, planned(result) | {"intruder": 5})
        site.tsdb.put([(name, TIME, 1, {"host": "a"}) for name in NAMES])
        assert site.read_uids() == (5, uids)
