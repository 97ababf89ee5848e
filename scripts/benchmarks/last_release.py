"""The same work by this build and by release 1.0, in turn."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from .bench import Bench
from .inputs import write_inventory, write_put_lines
from .measure import Sample, in_turn, run_program
from .report import OURS
from .rivals import RELEASE_1

# Runs of one binary differ by about this much.
_NOISE = 1.1


def _compare(bench: Bench, work: str, arguments: Callable[[], Sequence[object]], runs: int) -> None:
    def run(binary: Path) -> Sample:
        return run_program([binary, *arguments()])

    binaries = {OURS: bench.binary, RELEASE_1: bench.release_1}
    results = in_turn(runs, {name: partial(run, path) for name, path in binaries.items()})
    ours, theirs = results[OURS], results[RELEASE_1]
    time, memory = ours.seconds / theirs.seconds, ours.megabytes / theirs.megabytes
    bench.report.target(
        work,
        f"At most {_NOISE} times the time and memory of {RELEASE_1}",
        f"{time:.2f} and {memory:.2f} times",
        met=max(time, memory) <= _NOISE,
    )


def beside_release_1(bench: Bench) -> None:
    inventory = write_inventory(bench.folder / "many.csv", 1_000_000, with_uids=False)
    points = bench.folder / "many.txt"
    write_put_lines(points, metrics=4000, blocks=30)
    offline: dict[str, list[object]] = {
        "Plan 100,000 regions": [
            "plan",
            "--uid-range=16000000",
            "--regions=100000",
            "--format=json",
        ],
        "Choose the UIDs of 1,000,000 metrics": [
            "plan",
            "--inventory",
            inventory,
            "--regions=1000",
            "--assign-uids",
        ],
        "Count `put` lines": ["inventory", points],
    }
    for work, words in offline.items():
        _compare(bench, work, words.copy, 3 * bench.runs)
    points.unlink()

    server = ["--server", bench.cluster.server]
    specs = (bench.hex_table(f"beside_{number}", 30) for number in count())
    _compare(bench, "Create a table", lambda: ["create", next(specs), *server], 3 * bench.runs)
    made = bench.hex_table("beside_0", 30)
    _compare(bench, "Verify a table", lambda: ["verify", made, *server], 20 * bench.runs)
    bench.oracle.drop_containing("beside_")
