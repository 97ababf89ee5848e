"""The cases that need no HBase."""

import csv
import json
from functools import partial
from itertools import pairwise

from .bench import Bench
from .inputs import write_inventory, write_put_lines
from .measure import Sample, in_turn, require
from .report import OURS, duration


def many_regions(bench: Bench) -> None:
    def plan(regions: int) -> Sample:
        flags = ["--uid-range=16000000", f"--regions={regions}", "--format=json"]
        sample = bench.offline("plan", *flags)
        splits = json.loads(sample.output)["tables"][0]["splits"]
        require(len(splits) == regions - 1, f"a plan of {regions} regions has {len(splits)} keys")
        return sample

    sizes = {f"Plan {regions:,} regions": regions for regions in (10_000, 100_000, 1_000_000)}
    results = in_turn(bench.runs, {work: partial(plan, size) for work, size in sizes.items()})
    for work, series in results.items():
        bench.report.measured(work, {OURS: series})

    work = "Plan 100,000 regions"
    seconds = results[work].seconds
    bench.report.target(work, "Under 300 ms", duration(seconds), met=seconds < 0.3)
    for smaller, work in pairwise(results):
        ratio = results[work].seconds / results[smaller].seconds
        target = f"At most 12 times the time for {sizes[smaller]:,}"
        bench.report.target(work, target, f"{ratio:.1f} times", met=ratio <= 12)


def _plan_by_load(bench: Bench, work: str, *, with_uids: bool) -> None:
    inventory = write_inventory(bench.folder / "metrics.csv", 1_000_000, with_uids=with_uids)
    flags = ["--inventory", inventory, "--regions=1000", *([] if with_uids else ["--assign-uids"])]

    def plan() -> Sample:
        sample = bench.offline("plan", *flags)
        require("1000 regions by load" in sample.output, "the plan is not cut by load")
        return sample

    results = in_turn(bench.runs, {OURS: plan})
    bench.report.measured(work, results)
    seconds, megabytes = results[OURS].seconds, results[OURS].megabytes
    measured = f"{duration(seconds)} and {megabytes:.0f} MB"
    bench.report.target(work, "Under 2 s and 250 MB", measured, met=seconds < 2 and megabytes < 250)


def many_metrics(bench: Bench) -> None:
    _plan_by_load(bench, "Cut 1,000,000 metrics into 1,000 regions", with_uids=True)
    _plan_by_load(bench, "Choose their UIDs as well", with_uids=False)


def put_lines(bench: Bench) -> None:
    path = bench.folder / "points.txt"
    points = write_put_lines(path, metrics=4000, blocks=30)

    def count() -> Sample:
        sample = bench.offline("inventory", path)
        counted = sum(int(row["load"]) for row in csv.DictReader(sample.output.splitlines()))
        require(counted == points, f"{counted} of {points} points were counted")
        return sample

    megabytes = path.stat().st_size / 1e6
    work = f"Count {megabytes:.0f} MB of `put` lines"
    results = in_turn(bench.runs, {OURS: count})
    bench.report.measured(work, results)
    rate = megabytes / results[OURS].seconds
    bench.report.target(work, "100 MB/s", f"{rate:.0f} MB/s", met=rate >= 100)
    path.unlink()
