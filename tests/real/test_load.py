"""A real TSD writes a skewed load, and the rows in each region are counted.

Run with -s for the figures in docs/load.md.
"""

import random
import re
from itertools import islice

import pytest

from support.outcomes import JSON

METRICS = 4000
REGIONS = 16
TIME = 1_700_000_000
SETTINGS = {"tsd.http.request.enable_chunked": True, "tsd.http.request.max_chunk": 1 << 24}
AUTO_CREATE = {"tsd.core.auto_create_metrics": True}


@pytest.fixture(scope="module")
def points():
    """One point for each series. Series per metric follow Zipf's law with exponent 0.8."""
    ranks = random.Random(1).sample(range(1, METRICS + 1), METRICS)
    return [
        (f"metric.{number}", TIME, 1, {"host": f"host{host}"})
        for number, rank in enumerate(ranks)
        for host in range(round(2000 / rank**0.8))
    ]


def write(tsdb, points):
    remaining = iter(points)
    tsdb.start()
    while batch := list(islice(remaining, 2000)):
        tsdb.put(batch)
    tsdb.stop()


def compare(label, forecast, rows):
    """Hold each region to its forecast, and return the real imbalance."""
    total = sum(rows)
    expected = [share * total for share in forecast["shares"]]
    imbalance = max(rows) * REGIONS / total
    error = max(abs(got - due) / due for got, due in zip(rows, expected, strict=True) if due or got)
    print(
        f"\n{label}: {total} rows, {min(rows)} to {max(rows)} a region; imbalance {imbalance:.3f}, "
        f"forecast {forecast['imbalance']:.3f}; worst error {error:.2%}"
    )
    assert error <= 0.02
    return imbalance


@pytest.mark.route("rpc")
@pytest.mark.parametrize(("salt_width", "bound"), [(0, 1.01), (1, 1.02)], ids=["plain", "salted"])
@pytest.mark.long
def test_pinned_uids(presplit, online, opentsdb, oracle, spec, points, salt_width, bound):
    tsdb = opentsdb(SETTINGS | {"tsd.storage.salt.width": salt_width})
    lines = "".join(
        f"put {name} {at} {value} host={tags['host']}\n" for name, at, value, tags in points
    )
    inventory = spec(presplit("inventory", "-", stdin=lines).stdout, "metrics.csv")
    flags = ("--opentsdb-conf", tsdb.config, "--inventory", inventory, "--assign-uids")

    result = online("create", *flags, "--regions", REGIONS)
    assert (result.status, result.json["uids"]["written"]) == (0, METRICS), result
    write(tsdb, points)  # this TSD makes no metric UIDs, so it must find ours

    rows = oracle.rows_per_region(tsdb.data_table)
    assert sum(rows) == len(points)
    label = "pinned UIDs, 20 salt buckets" if salt_width else "pinned UIDs"
    assert compare(label, result.json["tables"][0]["forecast"], rows) <= bound
    log = tsdb.uid("--verbose", "fsck").stdout
    assert "No errors found" in log
    assert not re.search(r" (WARN|ERROR) .* UidManager: ", log), log
    assert online("verify", *flags, "--regions", REGIONS, "--strict").status == 0


@pytest.mark.long
@pytest.mark.route("thrift")
@pytest.mark.parametrize("is_random", [True, False], ids=["random", "sequential"])
def test_even_cuts(presplit, online, server, opentsdb, oracle, spec, points, is_random):
    """The TSD picks the UIDs, so the forecast comes afterwards, from the live table's inventory."""
    tsdb = opentsdb(SETTINGS | AUTO_CREATE | {"tsd.core.uid.random_metrics": is_random})
    conf = ("--opentsdb-conf", tsdb.config)
    flags = (*conf, "--regions", REGIONS, *(() if is_random else ("--uid-range", 5000)))
    assert online("create", *flags).status == 0
    write(tsdb, points)

    inventory = presplit("inventory", *conf, "--server", server).stdout
    assert len(inventory.splitlines()) == 1 + METRICS
    table = f'{{ name = "{tsdb.data_table}"; split = {{ by = "uid"; }}; }}'
    path = spec(f"tables = ({table});")
    plan = presplit("plan", path, *flags, "--inventory", spec(inventory, "metrics.csv"), *JSON)

    rows = oracle.rows_per_region(tsdb.data_table)
    assert sum(rows) == len(points)
    label = "random UIDs, even cuts" if is_random else "sequential UIDs, even cuts of 1 to 5,000"
    assert compare(label, plan.json["tables"][0]["forecast"], rows) > 1.1
