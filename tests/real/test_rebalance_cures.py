"""Hot tables are cured while they are written, with HBase's own timers and its balancer on."""

import pytest

from support.cures import (
    CURE_TIMEOUT,
    TSD_SETTINGS,
    UNIFORM_SPLITS,
    USERS,
    TsdLoad,
    assert_idle,
    hot_table,
    imbalance,
    steps_of,
)
from support.specs import findings_of

LONG = pytest.mark.long


def mangle(uid):
    """What HBase's shell stores for a UID that is typed with lower-case escapes."""
    parts = [(byte, b"%02x" % byte) for byte in uid.to_bytes(3)]
    return b"".join(bytes([byte]) if text.isdigit() else b"x" + text for byte, text in parts)


def check_cure(stand, presplit, table, flags, result):
    oracle = stand.oracle
    assert (result.status, result.json["changed"]) == (0, True), result
    assert all(change["done"] for change in result.json["tables"][0]["changes"])
    regions = oracle.regions(table)
    after = result.json["tables"][0]["rebalance"]["after"]["regions"]
    assert [(bytes.fromhex(each["start"]), each["server"]) for each in after] == [
        (region.start, region.server) for region in regions
    ]
    counts = {[region.server for region in regions].count(name) for name in oracle.servers()}
    assert len(counts) == 1
    assert counts.pop() >= 2
    cured = imbalance(oracle, table)
    assert cured <= 1.05

    audit = stand.run(presplit, "audit", *flags)
    assert audit.status == 0, audit
    assert_idle(stand.run(presplit, "rebalance", *flags))
    oracle.run_balancer()
    balanced = imbalance(oracle, table)
    print(f"\n{len(regions)} regions in {result.seconds:.1f} s: {cured:.3f}, then {balanced:.3f}")
    assert balanced <= 1.1


@pytest.mark.parametrize(
    ("splits", "salt_width", "needs_leave"),
    [
        pytest.param(UNIFORM_SPLITS, 0, False, id="uniform"),
        pytest.param([], 0, False, id="one-region", marks=LONG),
        pytest.param(
            sorted({mangle(uid) for uid in range(62, 496, 62)}), 0, True, id="mangled", marks=LONG
        ),
        pytest.param([], 1, False, id="salted", marks=LONG),
    ],
)
def test_under_a_real_tsd(presplit, default_timers, splits, salt_width, needs_leave):
    stand, oracle = default_timers, default_timers.oracle
    with stand.opentsdb(TSD_SETTINGS | {"tsd.storage.salt.width": salt_width}) as tsdb:
        table, flags = tsdb.data_table, ("--opentsdb-conf", tsdb.config)
        oracle.create_table(table, splits=splits)
        oracle.create_table(tsdb.uid_table, ["id", "name"])
        load = TsdLoad(tsdb)
        try:
            oracle.flush(table)
            oracle.run_balancer()
            audit = stand.run(presplit, "audit", *flags)
            assert audit.status == 3, audit
            if needs_leave:
                refused = stand.run(presplit, "rebalance", *flags)
                assert (refused.status, oracle.splits(table)) == (3, splits), refused
            before = len(load.acknowledged)
            leave = ("--allow", "merge") if needs_leave else ()
            result = stand.run(presplit, "rebalance", *flags, *leave, timeout=CURE_TIMEOUT)
            assert len(load.acknowledged) > before
            check_cure(stand, presplit, table, flags, result)
            load.stop()
            assert load.unanswered() == set()
            assert sum(oracle.rows_per_region(table)) == len(load.series)
        finally:
            load.stop()
            tsdb.stop()
            oracle.drop(table)
            oracle.drop(tsdb.uid_table)


@pytest.mark.parametrize(
    "splits",
    [
        pytest.param([b"user0002", b"user0700", b"v", b"w", b"x", b"y"], id="bad-cuts"),
        pytest.param([], id="one-region", marks=LONG),
        pytest.param(UNIFORM_SPLITS, id="uniform", marks=LONG),
    ],
)
def test_under_a_writer_of_plain_keys(presplit, default_timers, splits):
    stand, oracle = default_timers, default_timers.oracle
    with hot_table(stand, 30_000, splits=splits) as table:
        flags = ("--table", table)
        with oracle.writing(table, USERS, rows_per_second=200) as writer:
            writer.wait_for(100)
            oracle.run_balancer()
            if splits:
                refused = stand.run(presplit, "rebalance", *flags)
                assert (refused.status, refused.json["changed"]) == (3, False), refused
                assert "--allow merge" in findings_of(refused, "drift")["change-not-allowed"]
                assert oracle.splits(table) == splits
            result = stand.run(
                presplit, "rebalance", *flags, "--allow", "merge", timeout=CURE_TIMEOUT
            )
            writer.wait_for(100)
            check_cure(stand, presplit, table, flags, result)
        assert bool(steps_of(result, "merge")) == bool(splits)
        assert ("spec-outdated" in findings_of(result, "warning")) == bool(splits)
        assert writer.lost() == []
        assert sum(oracle.rows_per_region(table)) == 30_000 + writer.acknowledged
