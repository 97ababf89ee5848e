"""The cases that need HBase."""

import itertools
import json
import statistics
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from localhbase import OpenTsdb
from localhbase.tools import tied_to_caller
from support import ROOT

from .bench import Bench
from .far_link import FarLink
from .inputs import metric_name, write_inventory
from .measure import Sample, Series, in_turn, require, run_program
from .report import OURS, duration
from .rivals import ADMIN, MASTER, MKMETRIC, SHELL, TUNED_SHELL, as_shipped, master_time, run_shell

# Without these words, hbase-presplit takes the direct route.
GATEWAY = f"{OURS} through a gateway"

_PINNED_UIDS = 4000
_FAR_TABLES = 200
_FAR_ROUND_TRIP = 0.05
_WARM_UP_READS = 300
_serial_numbers = itertools.count(1)


def _ours(bench: Bench, contestant: str, *arguments: object) -> Sample:
    server = bench.cluster.server if contestant == GATEWAY else bench.cluster.zk_url
    return bench.offline(*arguments, "--server", server)


def _against_gateway(bench: Bench, work: str, results: dict[str, Series], allowed: float) -> None:
    extra = results[OURS].seconds - results[GATEWAY].seconds
    target = f"At most {duration(allowed)} slower" if allowed else "No slower"
    measured = f"{duration(abs(extra))} {'slower' if extra > 0 else 'faster'}"
    bench.report.target(work, f"{target} than through a gateway", measured, met=extra <= allowed)


def _create(bench: Bench, contestant: str, spec: Path) -> Sample:
    """Whoever makes the tables, they must pass `verify --strict`."""
    tables = bench.planned_tables(spec)
    if contestant in (SHELL, TUNED_SHELL):
        statements = bench.offline("plan", spec, "--format=shell").output
        sample = run_shell(bench.cluster, contestant, statements)
    elif contestant == ADMIN:
        sample = bench.admin.create(tables)
    else:
        sample = _ours(bench, contestant, "create", spec)
    bench.online("verify", spec, "--strict")
    return sample


def _contest(runs: int, run: Callable[[str], Sample], *rivals: str) -> dict[str, Series]:
    return in_turn(runs, {name: partial(run, name) for name in (OURS, GATEWAY, *rivals)})


def opentsdb_tables(bench: Bench) -> None:
    def run(contestant: str) -> Sample:
        sample = _create(bench, contestant, ROOT / "conf" / "opentsdb.cfg")
        bench.oracle.drop_containing("tsdb")
        return sample

    work = "Create OpenTSDB's four tables"
    results = _contest(bench.runs, run, SHELL, TUNED_SHELL, ADMIN)
    bench.report.measured(work, results)
    bench.report.speedup(work, results, SHELL, 8)
    bench.report.speedup(work, results, ADMIN, 2.5)
    _against_gateway(bench, work, results, 0)


def _one_table(bench: Bench, regions: int, runs: int) -> None:
    master = Series()

    def run(contestant: str) -> Sample:
        name = f"regions_{next(_serial_numbers)}"
        sample = _create(bench, contestant, bench.hex_table(name, regions))
        if contestant == OURS:
            master.samples.append(master_time(bench.cluster, name))
        bench.oracle.drop(name)
        return sample

    work = f"Create a table of {regions:,} regions"
    results = _contest(runs, run, SHELL, ADMIN)
    bench.report.measured(work, {**results, MASTER: master})
    # Each run is held against the master's time for that same run.
    pairs = zip(results[OURS].times, master.times, strict=True)
    extra = statistics.median(ours - masters for ours, masters in pairs)
    allowed = master.seconds / 10 + 0.1
    target = f"At most 10% plus 100 ms over the master's time: {duration(allowed)}"
    bench.report.target(work, target, f"{duration(extra)} over", met=extra <= allowed)


def large_tables(bench: Bench) -> None:
    _one_table(bench, 16, bench.runs)
    # Making and dropping these takes most of the benchmark's time.
    for regions in (256, 1000):
        _one_table(bench, regions, bench.runs // 2 + 1)


def nothing_to_do(bench: Bench) -> None:
    name, regions = "in_place", 30
    spec = bench.hex_table(name, regions)
    bench.online("create", spec)
    last_split = bytes.fromhex(bench.planned_tables(spec)[0]["splits"][-1]).decode()

    def look_by(shell: str) -> Sample:
        sample = run_shell(bench.cluster, shell, f"describe '{name}'\nget_splits '{name}'\n")
        require(last_split in sample.output, f"the shell has not listed the splits of {name}")
        return sample

    # Only the direct route makes some of the master's calls.
    for _ in range(_WARM_UP_READS):
        _ours(bench, OURS, "verify", spec)
    works = {"verify": "Verify a table", "create": "Create a table that is in place"}
    rivals = {
        SHELL: partial(look_by, SHELL),
        TUNED_SHELL: partial(look_by, TUNED_SHELL),
        ADMIN: partial(bench.admin.read, name),
    }
    ours = {
        f"{verb} {route}": partial(_ours, bench, route, verb, spec)
        for verb in works
        for route in (OURS, GATEWAY)
    }
    results = in_turn(bench.runs, ours | rivals)
    bench.oracle.drop(name)
    for verb, work in works.items():
        compared = {route: results[f"{verb} {route}"] for route in (OURS, GATEWAY)}
        compared |= {rival: results[rival] for rival in rivals}
        bench.report.measured(work, compared)
        bench.report.speedup(work, compared, SHELL, 150)
        _against_gateway(bench, work, compared, 0.02)
        ratio = results[SHELL].megabytes / compared[OURS].megabytes
        bench.report.target(work, "1/12 of the shell's memory", f"1/{ratio:.1f}", met=ratio >= 12)


def pinned_uids(bench: Bench) -> None:
    inventory = write_inventory(bench.folder / "pins.csv", _PINNED_UIDS, with_uids=False)
    names = [metric_name(number) for number in range(_PINNED_UIDS)]
    tsdb = OpenTsdb(bench.cluster)
    flags = ["--opentsdb-conf", tsdb.config, "--inventory", inventory, "--regions=16"]

    def run(contestant: str) -> Sample:
        bench.online("create", *flags, "--table", tsdb.uid_table)
        if contestant != MKMETRIC:
            sample = _ours(bench, contestant, "create", *flags, "--assign-uids", "--format=json")
            written = json.loads(sample.output)["uids"]["written"]
            require(written == len(names), f"only {written} UIDs were written")
        else:
            command = tsdb.command("UidManager", "assign", "metrics", *names)
            sample = run_program(tied_to_caller(as_shipped(command)))
        cells = bench.oracle.scan(tsdb.uid_table)
        forward = {cell.row.decode() for cell in cells if cell.family == "id"} - {"\0"}
        reverse = {cell.value.decode() for cell in cells if cell.family == "name"}
        require(forward == reverse == set(names), f"{contestant} has not registered every name")
        bench.oracle.drop(tsdb.uid_table)
        return sample

    bench.online("create", *flags)
    work = f"Pin {_PINNED_UIDS:,} UIDs"
    results = _contest(bench.runs, run, MKMETRIC)
    bench.oracle.drop_containing("tsdb")
    bench.report.measured(work, results)
    bench.report.speedup(work, results, MKMETRIC, 8)
    ratio = results[MKMETRIC].seconds / results[GATEWAY].seconds
    target = f"Through a gateway, 3 times as fast as {MKMETRIC}"
    bench.report.target(work, target, f"{ratio:.1f} times", met=ratio >= 3)


def far_tables(bench: Bench) -> None:
    spec = bench.folder / "far.cfg"
    entries = (f'{{ name = "far_{number}"; families = ("d"); }}' for number in range(_FAR_TABLES))
    spec.write_text(f"tables = ({', '.join(entries)});\n")
    _ours(bench, OURS, "create", spec)

    cluster = bench.cluster
    with closing(FarLink(_FAR_ROUND_TRIP)) as link:
        servers = [*cluster.masters, *bench.oracle.servers()]
        flags = {
            OURS: [
                f"--server=hbase+zk://{link.to(cluster.zookeeper)}",
                *(f"--resolve={server}={link.to(server)}" for server in servers),
            ],
            GATEWAY: [f"--server={link.to(cluster.server)}"],
        }
        results = _contest(bench.runs, lambda route: bench.offline("verify", spec, *flags[route]))
    bench.oracle.drop_containing("far_")

    work = f"Verify {_FAR_TABLES} tables over a link with {duration(_FAR_ROUND_TRIP)} of delay"
    bench.report.measured(work, results)
    for route, target in ((OURS, "3 s or less"), (GATEWAY, "Through a gateway, 3 s or less")):
        seconds = results[route].seconds
        bench.report.target(work, target, duration(seconds), met=seconds <= 3)
