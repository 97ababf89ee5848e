"""The Markdown tables that docs/benchmark.md holds."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from .measure import Series

OURS = "hbase-presplit"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def _machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores ({model[1] if model else os.uname().machine})"


class Report:
    def __init__(self) -> None:
        self._measurements: list[list[str]] = []
        self._targets: list[list[str]] = []
        self._load = os.getloadavg()[0]
        self.all_met = True

    def measured(self, work: str, results: Mapping[str, Series]) -> None:
        ours = results[OURS]
        for program, series in results.items():
            time, memory = duration(series.seconds), f"{series.megabytes:.0f} MB"
            if series is not ours:
                time += f" ({series.seconds / ours.seconds:.2f}x)"
            if series is not ours and ours.megabytes:
                memory += f" ({series.megabytes / ours.megabytes:.1f}x)"
            self._measurements.append(
                [
                    work if series is ours else "",
                    program,
                    time,
                    f"{duration(min(series.times))} to {duration(max(series.times))}",
                    memory if series.megabytes else "",
                    str(len(series.samples)),
                ]
            )

    def target(self, work: str, target: str, measured: str, *, met: bool) -> None:
        self._targets.append([work, target, measured, "Met" if met else "**Missed**"])
        self.all_met &= met

    def speedup(self, work: str, results: Mapping[str, Series], rival: str, times: float) -> None:
        ratio = results[rival].seconds / results[OURS].seconds
        target = f"{times:g} times as fast as {rival}"
        self.target(work, target, f"{ratio:.1f} times", met=ratio >= times)

    def __str__(self) -> str:
        columns = ["Work", "Program", "Median time", "Range", "Peak memory", "Runs"]
        return "\n\n".join(
            [
                f"Measured on {_machine()}, with a load average of {self._load:.1f} at the start.",
                _table(["Work", "Target", "Measured", "Result"], self._targets),
                _table(columns, self._measurements),
            ]
        )
