"""The sizing's bytes per point, against what a real TSD stores.

Run the `long` test with -s for the figures in src/plan/sizing.c and docs/sizing.md.
"""

import random
import time
from itertools import islice

import pytest

from support.outcomes import JSON

START = 1_699_999_200
SETTINGS = {
    "tsd.http.request.enable_chunked": True,
    "tsd.http.request.max_chunk": 1 << 24,
    "tsd.core.auto_create_metrics": True,
}
DAY = 86400


def host_agents(draw):
    """What collectors report of 60 hosts every 15 s for an hour."""
    for host in range(60):
        for number in range(12):
            tags = {"host": f"web{host}", "dc": f"dc{host % 3}", "device": f"d{number % 2}"}
            level = draw.uniform(5, 90)
            counter = draw.randrange(10 ** draw.randrange(4, 12))
            for at in range(START + host % 15, START + 3600, 15):
                counter += draw.randrange(20000)
                percentage = round(level + draw.gauss(0, 2), 1)
                gauge = draw.randrange(int(level))
                yield f"host.m{number}", at, (counter, percentage, gauge)[number % 3], tags


def services(draw):
    """Latencies, request counts and errors of 30 services, every minute for two hours."""
    for service in range(30):
        for number, kind in enumerate(["p50", "p99", "requests", "bytes", "errors"] * 2):
            tags = {"service": f"s{service}", "pod": f"p{number}", "zone": "a", "build": "7"}
            for at in range(START, START + 7200, 60):
                value = {
                    "p50": round(draw.lognormvariate(2, 0.3), 2),
                    "p99": round(draw.lognormvariate(5, 0.6), 2),
                    "requests": int(draw.expovariate(1 / 3000)),
                    "bytes": int(draw.expovariate(1 / 4e7)),
                    "errors": int(draw.expovariate(2)),
                }[kind]
                yield f"service.{kind}", at, value, tags


def meters(draw):
    """A building's sensors, every 30 s for an hour. No figure comes from this load."""
    for room in range(60):
        tags = {"building": f"b{room % 4}", "room": f"r{room}"}
        degrees, watt_hours = draw.uniform(18, 24), draw.randrange(10**8)
        for at in range(START, START + 3600, 30):
            degrees += draw.gauss(0, 0.1)
            watts = draw.uniform(50, 3000)
            watt_hours += int(watts / 120)
            yield "room.degrees", at, round(degrees, 2), tags
            yield "room.watts", at, round(watts, 1), tags
            yield "room.watt_hours", at, watt_hours, tags
            yield "room.co2", at, int(draw.gauss(600, 80)), tags
            yield "room.people", at, draw.randrange(12), tags


def write(online, opentsdb, load, *, compacts):
    tsdb = opentsdb(SETTINGS | {"tsd.storage.enable_compaction": compacts})
    flags = ("--opentsdb-conf", tsdb.config, "--uid-range", 100, "--regions", 1)
    assert online("create", *flags).status == 0
    points, count = load(random.Random(1)), 0
    tsdb.start()
    while batch := list(islice(points, 2000)):
        tsdb.put(batch)
        count += len(batch)
    # A TSD compacts the rows that it wrote in its own time, and a query does it at once.
    for metric in {point[0] for point in load(random.Random(1))}:
        tsdb.query(metric, START, START + DAY)
    return tsdb, count


def stored_bytes(cluster, oracle, table, encoding, compression):
    """The size of the table's one file, after a major compaction under these settings."""
    oracle.alter_family(table, "t", {"DATA_BLOCK_ENCODING": encoding, "COMPRESSION": compression})
    folder = next(cluster.workspace.folder.glob(f"*/*/data/default/{table}"))
    before = set(folder.glob("*/t/*"))
    oracle.major_compact(table)
    for _ in range(600):
        files = list(folder.glob("*/t/*"))
        if len(files) == 1 and files[0] not in before:
            return files[0].stat().st_size
        time.sleep(0.1)
    pytest.fail(f"{table} was not compacted into one file")


def wait_for_one_cell_a_row(oracle, table):
    for _ in range(120):
        cells = oracle.scan(table)
        if len(cells) == len({cell.row for cell in cells}):
            return
        time.sleep(0.5)
    pytest.fail("the TSD has not compacted its rows")


def forecast(presplit, spec, tsdb, encoding, compression):
    """Bytes a point."""
    path = spec(f"""opentsdb = {{ conf = "{tsdb.config}"; range = 100; regions = 4; ttl = "1d";
                                  encoding = "{encoding}"; compression = "{compression}"; }};""")
    run = presplit("plan", path, "--servers", 2, "--points-per-second", 1000, *JSON)
    return run.json["sizing"]["stored_bytes"] / (1000 * DAY)


@pytest.fixture
def measure(online, opentsdb, cluster, oracle):
    """measure(load, formats, compacts=) gives the installation, and bytes a point by format."""

    def run(load, formats, *, compacts=True):
        tsdb, points = write(online, opentsdb, load, compacts=compacts)
        if compacts:
            wait_for_one_cell_a_row(oracle, tsdb.data_table)
        tsdb.stop()
        oracle.flush(tsdb.data_table)
        sizes = [stored_bytes(cluster, oracle, tsdb.data_table, *each) / points for each in formats]
        print(f"\n{load.__name__}, {points} points:", *zip(formats, sizes, strict=True), sep="\n")
        return tsdb, sizes

    return run


@pytest.mark.route("thrift")
@pytest.mark.long
def test_the_forecast_holds_for_another_load(presplit, spec, measure):
    tsdb, (plain, compressed) = measure(meters, [("DIFF", "NONE"), ("DIFF", "GZ")])

    assert forecast(presplit, spec, tsdb, "DIFF", "NONE") == pytest.approx(plain, rel=0.25)
    # What a codec saves depends on the values. The manual says that this load is forecast too high.
    assert 1 < forecast(presplit, spec, tsdb, "DIFF", "GZ") / compressed < 1.6


@pytest.mark.long
@pytest.mark.route("thrift")
@pytest.mark.parametrize("compacts", [True, False])
def test_the_figures_are_the_means_of_two_loads(presplit, spec, measure, compacts):
    formats = [(encoding, codec) for encoding in ("DIFF", "NONE") for codec in ("NONE", "GZ")]
    _, first = measure(host_agents, formats, compacts=compacts)
    tsdb, second = measure(services, formats, compacts=compacts)

    forecasts = [forecast(presplit, spec, tsdb, *each) for each in formats]

    means = [(a + b) / 2 for a, b in zip(first, second, strict=True)]
    assert forecasts == pytest.approx(means, rel=0.03)
