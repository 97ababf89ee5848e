"""Made-up metrics and points, the same in every run."""

import math
import random
from pathlib import Path

# Mild enough that no single metric of a million fills one region of a thousand.
_ZIPF_EXPONENT = 0.5
_POINTS_IN_BLOCK = 100_000


def metric_name(number: int) -> str:
    return f"service{number % 997}.component{number % 31}.metric{number}"


def _load(number: int) -> int:
    return round(1e9 / math.pow(number + 1, _ZIPF_EXPONENT))


def write_inventory(path: Path, metrics: int, *, with_uids: bool) -> Path:
    """Neither the loads nor the UIDs are in order."""
    draws = random.Random(1)
    numbers = draws.sample(range(metrics), metrics)
    uids = draws.sample(range(1, metrics + 1), metrics)
    with path.open("w") as file:
        file.write("metric,load,uid\n")
        file.writelines(
            f"{metric_name(number)},{_load(number)},{f'0x{uid:06X}' if with_uids else ''}\n"
            for number, uid in zip(numbers, uids, strict=True)
        )
    return path


def write_put_lines(path: Path, metrics: int, blocks: int) -> int:
    """Returns the number of points."""
    draws = random.Random(1)
    numbers = draws.choices(range(metrics), [_load(n) for n in range(metrics)], k=_POINTS_IN_BLOCK)
    block = "".join(
        f"put {metric_name(number)} {1_700_000_000 + i} {draws.uniform(0, 100):.2f} "
        f"host=web{i % 200} dc=east\n"
        for i, number in enumerate(numbers)
    )
    with path.open("w") as file:
        file.writelines([block] * blocks)
    return blocks * _POINTS_IN_BLOCK
