"""Cuts for keys with a label, with padding, or in an alphabet of their own."""

import random
import string
from itertools import pairwise

import pytest

from support.planner import in_hex, split_by


def alphabet(chars, regions, more=""):
    return split_by("alphabet", f'chars = "{chars}"; regions = {regions}; {more}')


@pytest.mark.parametrize(
    ("spec", "keys"),
    [
        (
            split_by("decimal", 'prefix = "user"; first = "1000"; last = "9999"; regions = 3;'),
            ["user4000", "user7000"],
        ),
        (
            split_by(
                "uniform", r'first = "\x00"; last = "\x02"; suffix = "\x00\x00"; regions = 3;'
            ),
            [b"\1\0\0", b"\2\0\0"],
        ),
        (split_by("hex", 'prefix = "a/"; suffix = "|"; last = "ff"; regions = 2;'), ["a/80|"]),
        (split_by("hex", 'prefix = ""; last = "ff"; regions = 2;'), ["80"]),
        (split_by("hex", 'prefix = "a"; regions = 1;'), []),
        (alphabet("0-9A-Za-z", 4), ["F", "V", "k"]),
        (alphabet("a-zA-Z0-9a", 4), ["F", "V", "k"]),
        (alphabet("a-z", 4), ["gn", "na", "tn"]),
        (alphabet("TGCA", 2, 'prefix = "<"; suffix = ">";'), ["<G>"]),
        (alphabet("a-b_-", 4), ["_", "a", "b"]),
        (alphabet(r"\x00-\xFF", 2), [b"\x80"]),
        (alphabet("01", 1), []),
    ],
)
def test_cuts(plan, spec, keys):
    assert plan(spec, "--strict").splits == in_hex(*keys)
    assert plan(plan.run(spec, "--format", "spec").stdout, "--strict").splits == in_hex(*keys)


def is_even(positions, total):
    sizes = [end - start for start, end in pairwise([0, *positions, total])]
    return all(abs(size * len(sizes) - total) * 20 <= total for size in sizes)


@pytest.mark.parametrize("seed", range(12))
def test_an_alphabet_is_cut_evenly_and_no_longer_than_needed(plan, seed):
    chance = random.Random(seed)
    chars = chance.sample(string.ascii_letters + string.digits, chance.randint(2, 62))
    regions = chance.randint(2, 10 ** chance.randint(1, 3))
    cuts = [bytes.fromhex(key).decode() for key in plan(alphabet("".join(chars), regions)).splits]

    order, (width,) = sorted(chars), {len(cut) for cut in cuts}
    positions = [
        sum(order.index(char) * len(order) ** at for at, char in enumerate(reversed(cut)))
        for cut in cuts
    ]
    assert len(cuts) == regions - 1
    assert is_even(positions, len(order) ** width)
    fewer = len(order) ** (width - 1)
    assert not is_even([cut * fewer // regions for cut in range(1, regions)], fewer)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (split_by("alphabet", "regions = 2;"), "which characters"),
        (split_by("alphabet", 'chars = "a-z";'), "how many regions"),
        (alphabet("", 2), "at least two"),
        (alphabet("aa", 2), "at least two"),
        (alphabet("z-a", 2), "backwards"),
        (alphabet("[a-z]", 2), "without brackets"),
        (alphabet("0-9, a-f", 2), "without separators"),
        (alphabet("A,C,G,T", 2), "without separators"),
        (alphabet("äöü", 2), "one byte"),
        (split_by("hex", "regions = 2; prefix = 100;"), "in quotes"),
        (split_by("keys", 'keys = ["a"]; prefix = "p";'), "takes only"),
        (split_by("hex", 'regions = 2; chars = "a-z";'), "takes only"),
    ],
)
def test_mistakes(plan, spec, cause):
    plan.refuses(spec, "spec.cfg:1:", cause)


@pytest.mark.parametrize(("length", "regions"), [(8185, 2), (8000, 10000)])
def test_a_prefix_counts_towards_the_limits(plan, length, regions):
    spec = split_by("hex", f'regions = {regions}; prefix = "{"p" * length}";')
    plan.refuses(spec, "8192 bytes each or 64 MiB", code="limit")
