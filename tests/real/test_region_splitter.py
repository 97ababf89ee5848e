"""The rules that promise RegionSplitter's bytes, against the real one."""

import random

import pytest

from support.outcomes import JSON
from support.specs import escaped, splits_of, table, tables

COUNTS = [*range(2, 40), 63, 64, 100, 255, 256, 257, 1000]


def random_ends(rule, chance):
    """Two ends of any width, far enough apart for 50 regions."""
    if rule == "uniform":
        width = chance.randint(1, 12)
        first = chance.randrange(256**width - 100)
        last = chance.randrange(first + 99, 256**width)
        return escaped(first.to_bytes(width)), escaped(last.to_bytes(width))
    base, letter = (16, "x") if rule == "hex" else (10, "d")
    width = chance.randint(3, 32)
    first = chance.randrange(base**width - 100)
    last = chance.randrange(first + 99, base**width)
    return f"{first:0{width}{letter}}", f"{last:0{width}{letter}}"


@pytest.mark.parametrize("rule", ["hex", "decimal", "uniform"])
def test_same_bytes(presplit, oracle, spec, rule):
    chance = random.Random(rule)
    cases = [(count, None, None) for count in COUNTS]
    cases += [(chance.randint(2, 50), *random_ends(rule, chance)) for _ in range(200)]
    if rule == "uniform":
        cases += [(count, r"\x00", r"\x02") for count in (2, 3, 4, 7)]  # too narrow, so widened
        cases += [(5, "a", "zzz"), (5, "aaa", "z")]
    entries = []
    for index, (count, first, last) in enumerate(cases):
        ends = f'first = "{first}"; last = "{last}";' if first else ""
        entries.append(table(f"t{index}", f'by = "{rule}"; regions = {count}; {ends}'))

    result = presplit("plan", spec(tables(*entries)), *JSON)

    assert result.status == 0, result
    for index, case in enumerate(cases):
        assert splits_of(result, index) == oracle.region_splitter(rule, *case), case
