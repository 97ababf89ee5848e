"""The case that alters live tables."""

import itertools
from functools import partial
from pathlib import Path

from .bench import Bench
from .measure import Sample, in_turn, require
from .report import OURS
from .rivals import SHELL, run_shell

_NAMES = [f"longer_ttl_{number}" for number in range(20)]
_DAY = 86400


def _write_spec(bench: Bench, days: int) -> Path:
    rest = (
        f'families = ({{ name = "d"; ttl = "{days}d"; }}); split = {{ by = "hex"; regions = 4; }};'
    )
    entries = ",\n".join(f'{{ name = "{name}"; {rest} }}' for name in _NAMES)
    path = bench.folder / "longer_ttl.cfg"
    path.write_text(f"tables = (\n{entries}\n);\n")
    return path


def longer_ttl(bench: Bench) -> None:
    """Both alter one table after another, and wait until its regions have reopened."""
    lengths = itertools.count(1)
    bench.online("create", _write_spec(bench, next(lengths)))

    def run(contestant: str) -> Sample:
        days = next(lengths)
        spec = _write_spec(bench, days)
        if contestant == OURS:
            sample = bench.online("apply", spec)
        else:
            lines = (f"alter '{name}', NAME => 'd', TTL => {days * _DAY}\n" for name in _NAMES)
            sample = run_shell(bench.cluster, contestant, "".join(lines))
        found = {bench.oracle.describe(name).families["d"].values["TTL"] for name in _NAMES}
        require(found == {str(days * _DAY)}, f"{contestant} has not altered every table")
        return sample

    work = f"Lengthen the TTL of {len(_NAMES)} tables"
    results = in_turn(bench.runs // 2 + 1, {name: partial(run, name) for name in (OURS, SHELL)})
    bench.oracle.drop_containing("longer_ttl_")
    bench.report.measured(work, results)
    bench.report.speedup(work, results, SHELL, 3)
