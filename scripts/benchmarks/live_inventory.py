"""Live inventories of tables with a long history, and with very many series."""

from functools import partial
from pathlib import Path

from localhbase import OpenTsdb
from support.installation import HOUR, Installation, row_key
from support.loaded import this_hour, uid_cuts

from .bench import Bench
from .measure import Sample, in_turn, require, run_program
from .report import OURS
from .rivals import RELEASE_1

_HOURS = 130
_REGIONS = 16
_WARM_UP_RUNS = 10


def _fill(bench: Bench, metrics: int, hours: int, series: int = 1) -> OpenTsdb:
    """An installation whose metrics all have rows in each hour up to now, in compacted files."""
    name = f"history_{metrics}_{hours}"
    tables = {f"tsd.storage.hbase.{kind}_table": f"{name}-{kind}" for kind in ("data", "uid")}
    tsdb = OpenTsdb(bench.cluster, tables, name=name)
    site = Installation(tsdb, bench.oracle)
    site.create_tables(uid_cuts(metrics, min(metrics, _REGIONS)))
    uids, latest = range(1, metrics + 1), this_hour()
    site.register({f"metric.{uid}": uid for uid in uids})
    times = range(latest - (hours - 1) * HOUR, latest + 1, HOUR)
    keys = (row_key(uid, time, n) for uid in uids for time in times for n in range(series))
    bench.oracle.put_rows(tsdb.data_table, keys)
    bench.oracle.major_compact(tsdb.data_table)
    return tsdb


def _take(bench: Bench, binary: Path, tsdb: OpenTsdb, loads: list[int]) -> Sample:
    flags = ["--opentsdb-conf", tsdb.config, "--server", bench.cluster.server]
    sample = run_program([binary, "inventory", *flags])
    found = [int(line.split(",")[1]) for line in sample.output.splitlines()[1:]]
    require(found == loads, f"{binary} has miscounted the series of {tsdb.data_table}")
    return sample


def long_history(bench: Bench) -> None:
    metrics = 2000
    short, long = _fill(bench, metrics, _HOURS), _fill(bench, metrics, 10 * _HOURS)
    ours = partial(_take, bench, bench.binary, loads=[1] * metrics)
    theirs = partial(_take, bench, bench.release_1, short, [1] * metrics)
    # Release 1.0 warms the server's code by its thousands of calls in one run.
    for _ in range(_WARM_UP_RUNS):
        ours(short)
    theirs()

    results = in_turn(
        bench.runs, {OURS: partial(ours, short), RELEASE_1: theirs, "long": partial(ours, long)}
    )
    bench.oracle.drop_containing("history_")
    longer = results.pop("long")
    work = f"A live inventory of {metrics:,} metrics with {_HOURS} hours of history"
    bench.report.measured(work, results)
    bench.report.speedup(work, results, RELEASE_1, 10)
    work = f"The same with {10 * _HOURS:,} hours"
    ratio = longer.seconds / results[OURS].seconds
    bench.report.measured(work, {OURS: longer})
    bench.report.target(work, "At most twice as long", f"{ratio:.2f} times", met=ratio <= 2)


def many_metrics(bench: Bench) -> None:
    """It has no target but to work under the default limits, which each run checks."""
    metrics = 40_000
    take = partial(_take, bench, bench.binary, _fill(bench, metrics, _HOURS), [1] * metrics)
    results = in_turn(bench.runs, {OURS: take})
    bench.oracle.drop_containing("history_")
    work = f"A live inventory of {metrics:,} metrics with {_HOURS} hours of history"
    bench.report.measured(work, results)


def many_series(bench: Bench) -> None:
    series = 2_400_000
    take = partial(_take, bench, bench.binary, _fill(bench, 1, 1, series), [series])
    results = in_turn(1, {OURS: take})
    bench.oracle.drop_containing("history_")
    work, megabytes = (
        f"A live inventory of a metric with {series:,} series",
        results[OURS].megabytes,
    )
    bench.report.measured(work, results)
    bench.report.target(work, "At most 256 MB", f"{megabytes:.0f} MB", met=megabytes <= 256)
