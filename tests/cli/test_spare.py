"""`spare`: UIDs that are reserved for the metrics of later plans."""

import re
from bisect import bisect_right
from collections import Counter

import pytest

from support.zipf import as_csv, newcomers, zipf_loads

AGAIN = ("--from", "frozen.cfg", "--output", "frozen.cfg")
LOADS = zipf_loads(4000)


def spec(settings='spare = "25%";', regions=16):
    pins = 'inventory = "metrics.csv"; assign_uids = true;'
    return f"opentsdb = {{ {pins} regions = {regions}; {settings} }};"


def freeze(plan, loads, text=None):
    plan.write("metrics.csv", as_csv(loads))
    return plan(text or spec(), "--output", "frozen.cfg")


def frozen(plan):
    return (plan.folder / "frozen.cfg").read_text()


def reserved(plan):
    runs = re.findall(r'"0x(\w+)(?:-0x(\w+))?"', frozen(plan))
    return {uid for a, b in runs for uid in range(int(a, 16), int(b or a, 16) + 1)}


def by_region(result, uids):
    cuts = [int(key, 16) for key in result.splits]
    return Counter(bisect_right(cuts, uid) for uid in uids)


def test_reserved_uids_lie_in_every_region_and_do_not_spoil_the_balance(plan):
    result = freeze(plan, LOADS)

    spare = reserved(plan)
    assert sorted([*spare, *result.uids.values()]) == list(range(1, 5001))
    assert result.json["uids"]["reserved"] == len(spare) == 1000
    assert all(54 <= by_region(result, spare)[region] <= 71 for region in range(16))
    assert result.forecast["imbalance"] == plan(spec("")).forecast["imbalance"]
    assert result.warnings == {}


@pytest.mark.parametrize(
    "settings",
    ["", "salt_width = 1;", "salt_width = 1; salt_buckets = 3;", "range = [1, 5000];"],
    ids=["by load", "20 buckets", "3 buckets", "by range"],
)
def test_500_new_metrics_keep_the_balance(plan, settings):
    text = spec(f'spare = "25%"; {settings}')
    before = freeze(plan, LOADS, text)
    first, spare = frozen(plan), reserved(plan)
    plan(text, *AGAIN)
    assert frozen(plan) == first
    new = newcomers(LOADS, 500, from_rank=30)
    plan.write("metrics.csv", as_csv(new | LOADS))

    after = plan(text, *AGAIN, "--strict")

    assert after.all_splits == before.all_splits
    assert before.uids.items() < after.uids.items()
    assert {after.uids[name] for name in new} == spare - reserved(plan)
    assert len(reserved(plan)) == 500
    assert after.forecast["imbalance"] <= max(1.02, before.forecast["imbalance"])
    second = frozen(plan)
    plan(text, *AGAIN)
    assert frozen(plan) == second == plan.verb("plan", "frozen.cfg", "--format", "spec").stdout


def test_a_new_metric_goes_to_the_lightest_region(plan):
    loads = {f"m{number}": 10 for number in range(40)}
    before = freeze(plan, loads, spec("spare = 8;", 4))
    quiet = next(name for name, uid in before.uids.items() if by_region(before, [uid])[2])
    plan.write("metrics.csv", as_csv(loads | {quiet: 1, "new": 5}))

    assert by_region(before, [plan(spec("spare = 8;", 4), *AGAIN).uids["new"]]) == {2: 1}


def test_a_hot_metric_gets_no_neighbours(plan):
    result = freeze(
        plan, {"hot": 900} | {f"m{number}": 10 for number in range(30)}, spec("spare = 12;", 4)
    )
    assert by_region(result, reserved(plan)) == {1: 4, 2: 4, 3: 4}


def test_regions_that_are_cut_later_have_reserved_uids_too(plan):
    freeze(plan, zipf_loads(4000, 0.4))
    result = plan(spec(regions=32), *AGAIN)
    assert len(by_region(result, reserved(plan))) == 32


def test_the_plan_says_when_they_run_low_and_then_out(plan):
    text = spec("spare = 40;", 4)
    loads = zipf_loads(200, 0.3)
    freeze(plan, loads, text)

    for seed, count, words in [(2, 30, None), (3, 1, "9 left"), (4, 12, "only 1 of the 4 regions")]:
        loads |= newcomers(loads, count, from_rank=20, seed=seed)
        plan.write("metrics.csv", as_csv(loads))
        result = plan(text, *AGAIN)
        assert words in result.warnings["spare-low"] if words else result.warnings == {}
        written = frozen(plan)
        assert (plan(text, *AGAIN).warnings, frozen(plan)) == (result.warnings, written)

    assert sorted([*result.uids.values(), *reserved(plan)]) == list(range(1, 284))


def test_other_gaps_are_never_used(plan):
    plan.write("metrics.csv", "metric,load,uid\na,5,0x000002\nb,5,0x000040\n")
    plan(spec("spare = 2;", 2), "--output", "frozen.cfg")
    plan.write("metrics.csv", as_csv({"b": 5, "c": 1, "d": 2, "e": 3}))

    uids = plan(spec("spare = 2;", 2), *AGAIN).uids

    assert (uids["a"], sorted(uids[name] for name in "cde")) == (2, [0x41, 0x42, 0x43])


def test_more_than_fits(plan):
    plan.write("metrics.csv", as_csv({"a": 1, "b": 1}))
    plan.refuses(spec("spare = 9; range = [1, 10];", 2), "`spare`", "past 10")
    plan.refuses(spec("spare = 254; metric_width = 1;", 2), "`spare`", "past 255")
    plan.refuses(spec("spare = 5000001;", 2), "5000000", code="limit")
