"""A table on real HDFS is cured while it is written, and a region server dies on the way."""

from itertools import repeat

from support.cures import CURE_TIMEOUT, USERS, assert_idle, hot_table, imbalance, wait_until_open
from support.loaded import place

ROWS = 100_000
PATIENT = ("--wait", "5m")


def locality(oracle, table):
    """The mean of the regions that have files, as HBase's Java client reads it."""
    shares = [load.locality for load in oracle.region_loads(table) if load and load.store_files]
    return sum(shares) / len(shares)


def test_a_cure_outlives_a_server(presplit, hdfs):
    oracle = hdfs.oracle
    with hot_table(hdfs, ROWS) as table:
        flags = ("rebalance", "--table", table, "--allow", "merge", *PATIENT)
        before = locality(oracle, table)
        with oracle.writing(table, USERS, rows_per_second=200) as writer:
            writer.wait_for(100)
            process = hdfs.start(presplit, *flags)
            process.wait_until(
                lambda: len({region.server for region in oracle.regions(table)} - {None}) > 1,
                "a new region is on a second server",
                CURE_TIMEOUT,
            )
            doomed = next(region.server for region in oracle.regions(table) if region.server)
            hdfs.cluster.kill_region_server(doomed)
            result = process.wait(CURE_TIMEOUT)
            assert result.status == 0, result
            wait_until_open(oracle, table)
            writer.wait_for(100)

        assert writer.lost() == []
        assert sum(oracle.rows_per_region(table)) == ROWS + writer.acknowledged
        assert doomed not in {region.server for region in oracle.regions(table)}
        cured = imbalance(oracle, table, servers=2)
        assert cured <= 1.05
        assert_idle(hdfs.run(presplit, *flags))
        report = result.json["tables"][0]["rebalance"]
        assert report["before"]["locality"] == before == 1
        print(
            f"\ncured in {result.seconds:.1f} s to {cured:.3f}; none of {writer.acknowledged} "
            f"acknowledged rows lost; longest stall {writer.longest_stall:.1f} s\n"
            f"locality by the command: {report['before']['locality']:.2f} before, "
            f"{report['after']['locality']:.2f} after; by the Java client: {before:.2f} before, "
            f"{locality(oracle, table):.2f} now"
        )


def test_moves_cost_locality_and_the_advice_brings_it_back(presplit, hdfs):
    oracle = hdfs.oracle
    with hot_table(hdfs, splits=[b"user0020", b"user0200"]) as table:
        home = oracle.servers()[0]
        with oracle.switched("balancer", on=False):
            place(oracle, table, repeat(home))
            oracle.major_compact(table)
            result = hdfs.run(presplit, "rebalance", "--table", table, "--keep-cuts")

        report = result.json["tables"][0]["rebalance"]
        after = locality(oracle, table)
        print(
            f"\nmoves alone: locality {report['before']['locality']:.2f} before, {after:.2f} after"
        )
        assert report["before"]["locality"] == 1
        assert abs(report["after"]["locality"] - after) < 0.01
        assert after < 0.5
        codes = [finding["code"] for finding in result.json["tables"][0]["findings"]]
        assert "locality-lost" in codes
        oracle.major_compact(table)
        assert locality(oracle, table) == 1
