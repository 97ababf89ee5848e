"""Made-up inventories whose loads follow Zipf's law."""

import random
from collections.abc import Mapping


def zipf_loads(count: int, exponent: float = 0.8, top: int = 2000, seed: int = 1) -> dict[str, int]:
    """Loads by name, in a seeded random order."""
    ranks = random.Random(seed).sample(range(1, count + 1), count)
    return {f"metric.{n}": max(round(top / rank**exponent), 1) for n, rank in enumerate(ranks)}


def newcomers(
    loads: Mapping[str, int], count: int, from_rank: int, seed: int = 2
) -> dict[str, int]:
    """New metrics as heavy as a sample of the old ones, and one as heavy as that of `from_rank`."""
    lighter = sorted(loads.values(), reverse=True)[from_rank - 1 :]
    chosen = [lighter[0], *random.Random(seed).sample(lighter, count - 1)]
    return {f"new.{seed}.{n}": load for n, load in enumerate(chosen)}


def as_csv(loads: Mapping[str, int]) -> str:
    return "metric,load\n" + "".join(f"{name},{load}\n" for name, load in loads.items())
