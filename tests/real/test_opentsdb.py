"""A real OpenTSDB on tables made from its own opentsdb.conf."""

import bisect
import json
from collections import Counter

import pytest

from support.specs import findings_of, splits_of

TIME = 1_700_000_000
METRICS = [f"metric.{number}" for number in range(12)]
HOSTS = [f"host{number}" for number in range(8)]
AUTO_CREATE = {"tsd.core.auto_create_metrics": True}


def write_and_read_back(tsdb):
    for number, metric in enumerate(METRICS):  # one by one, so that their UIDs are in this order
        tsdb.put((metric, TIME, number * 10 + at, {"host": host}) for at, host in enumerate(HOSTS))
    for number, metric in enumerate(METRICS):
        series = tsdb.query(metric, TIME - 1, TIME + 1)
        assert {each["tags"]["host"]: each["dps"] for each in series} == {
            host: {str(TIME): number * 10 + at} for at, host in enumerate(HOSTS)
        }


def test_unsalted_with_rollups(online, opentsdb, oracle, table_name):
    hourly, hourly_sums, sums = (table_name(label) for label in ("1h", "1h_sums", "sums"))
    data = table_name("data")
    intervals = [
        {"table": data, "preAggregationTable": sums, "interval": "1m", "rowSpan": "1h"}
        | {"defaultInterval": True},
        {"table": hourly, "preAggregationTable": hourly_sums, "interval": "1h", "rowSpan": "1d"},
    ]
    tsdb = opentsdb(
        AUTO_CREATE
        | {
            "tsd.storage.hbase.data_table": data,
            "tsd.core.meta.enable_tsuid_tracking": True,
            "tsd.rollups.enable": True,
            "tsd.rollups.config": json.dumps(
                {"aggregationIds": {"sum": 0}, "intervals": intervals}
            ),
        }
    )

    result = online("create", "--opentsdb-conf", tsdb.config, "--uid-range", 12, "--regions", 3)

    assert result.status == 0, result
    cuts = [b"\0\0\x05", b"\0\0\x09"]
    assert {each["name"]: oracle.splits(each["name"]) for each in result.json["tables"]} == {
        **dict.fromkeys([data, sums, hourly, hourly_sums, tsdb.meta_table], cuts),
        **{name: [] for name in (tsdb.uid_table, tsdb.tree_table)},
    }
    write_and_read_back(tsdb.start())
    assert oracle.rows_per_region(data) == [4 * len(HOSTS)] * 3
    assert oracle.rows_per_region(tsdb.meta_table) == [4 * len(HOSTS)] * 3

    point = {"timestamp": TIME - TIME % 3600, "value": 1, "tags": {"host": HOSTS[0]}}
    rollup = {"metric": METRICS[5], "interval": "1h", "aggregator": "sum"}
    tsdb.request("/api/rollup?sync", [point | rollup])
    assert oracle.rows_per_region(hourly) == [0, 1, 0]


@pytest.mark.parametrize(("salt_width", "metric_width"), [(1, 3), (2, 4), (5, 3)])
@pytest.mark.long_on("rpc")
def test_salted(online, opentsdb, oracle, salt_width, metric_width):
    tsdb = opentsdb(
        AUTO_CREATE
        | {
            "tsd.storage.salt.width": salt_width,
            "tsd.storage.salt.buckets": 4,
            "tsd.storage.uid.width.metric": metric_width,
            # In OpenTSDB 2.4.1 a bucket's scanner counts itself done before it hands in its rows,
            # so with several threads a query now and then loses a bucket.
            "hbase.workers.size": 1,
        }
    )
    conf = ("--opentsdb-conf", tsdb.config)

    result = online("create", *conf, "--uid-range", 12, "--regions", 8)

    assert result.status == 0, result
    write_and_read_back(tsdb.start())
    # Each bucket has a region for UIDs 1 to 6, and one for 7 to 12.
    rows = [cell.row for cell in oracle.scan(tsdb.data_table)]
    named = [
        2 * row[salt_width - 1] + (int.from_bytes(row[salt_width:][:metric_width]) > 6)
        for row in rows
    ]
    assert [bisect.bisect(splits_of(result), row) for row in rows] == named
    counts = Counter(named)
    assert oracle.rows_per_region(tsdb.data_table) == [counts[region] for region in range(8)]
    assert len(counts) == 8

    audit = online("audit", *conf)
    assert (audit.status, findings_of(audit, "warning")) == (0, {}), audit
    assert audit.json["tables"][0]["forecast"]["shares"] == pytest.approx(
        [counts[region] / len(rows) for region in range(8)], abs=1e-4
    )
