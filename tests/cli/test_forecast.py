"""Forecasts, cuts by load and planned UIDs. The loads are made up."""

import random
from bisect import bisect_right

import pytest

from support.planner import split_by

SKEWED = [50, 10, 10, 10, 5, 5, 5, 5]


def write_loads(plan, loads, fixed=None):
    """Metrics m1, m2 and so on, of which the first `fixed`, or all, have their number as UID."""
    rows = [
        f"m{n},{load}," + (f"0x{n:06X}" if fixed is None or n <= fixed else "")
        for n, load in enumerate(loads, 1)
    ]
    plan.write("metrics.csv", "\n".join(["metric,load,uid", *rows]))


def group(settings=""):
    return f'opentsdb = {{ inventory = "metrics.csv"; {settings} }};'


def count_shares(result, loads, salts=(b"",)):
    """Puts a row of each metric, in each bucket, into the region that its planned UID gives."""
    cuts = [bytes.fromhex(cut) for cut in result.splits]
    shares = [0.0] * (len(cuts) + 1)
    total = sum(loads) * len(salts)
    for name, uid in result.uids.items():
        for salt in salts:
            row = salt + uid.to_bytes(3, "big") + b"hour"
            shares[bisect_right(cuts, row)] += loads[int(name[1:]) - 1] / total
    return shares


def test_regions_sized_by_write_rate(plan):
    write_loads(plan, SKEWED)
    result = plan(group() + split_by("load", "regions = 2;"))
    assert (result.splits, result.forecast["shares"]) == (["000002"], [0.5, 0.5])


@pytest.mark.parametrize(
    ("rule", "settings", "shares"),
    [
        ("uid", "regions = 2;", [0.8, 0.2]),
        ("keys", r'keys = ["\x00\x00\x03"];', [0.6, 0.4]),
        ("uniform", "regions = 2;", [1, 0]),
        ("hex", "regions = 2;", [1, 0]),
        ("decimal", "regions = 2;", [1, 0]),
        ("sample", 'regions = 2; file = "sample.txt";', [0.95, 0.05]),
    ],
)
def test_any_rule_gets_a_forecast(plan, rule, settings, shares):
    write_loads(plan, SKEWED)
    plan.write("sample.txt", "\\x00\\x00\\x01\n\\x00\\x00\\x08\n")
    forecast = plan(group() + split_by(rule, settings)).forecast
    assert forecast["shares"] == shares
    assert (forecast["imbalance"], forecast["best_possible"]) == (2 * shares[0], 1)


def test_whole_buckets_share_unevenly(plan):
    write_loads(plan, SKEWED)
    forecast = plan(group("salt_width = 1;") + split_by("salt", "regions = 16;")).forecast
    assert (forecast["imbalance"], sorted(set(forecast["shares"]))) == (1.6, [0.05, 0.1])


def test_the_text_has_bars_and_names(plan):
    write_loads(plan, SKEWED)
    text = plan.run(group() + split_by("uid", "regions = 2;")).stdout.replace("█", "#")
    bars = [(line.count("#"), line.split()[-1]) for line in text.splitlines() if "#" in line]
    assert bars == [(20, "80.0%"), (5, "20.0%")]
    assert "imbalance 1.60" in text
    assert "best possible 1.00" in text
    assert "m1 50.0%, m2 10.0%, m3 10.0% and 1 more" in text


def test_which_metrics_are_in_a_region(plan):
    write_loads(plan, [1, 1, 1, 1, 90, 80, 70, 60, 1])
    cuts = r'keys = ["\x01", "\x02", "\x03\x00\x00\x05", "\x03\x00\x00\x09"];'
    spec = group("salt_width = 1; salt_buckets = 4;") + split_by("keys", cuts)
    assert "bucket 3, UIDs 5 to 8" in plan.run(spec).stdout
    spec = spec.replace(r'"\x01", "\x02", ', "")
    region = plan(spec).forecast["hottest"][1]
    assert [metric["metric"] for metric in region["metrics"]] == ["m5", "m6", "m7", "m8"]


@pytest.mark.parametrize("fixed", [None, 0], ids=["fixed UIDs", "free UIDs"])
def test_the_advice_for_a_hot_metric_cures_it(plan, fixed):
    write_loads(plan, [2] * 30 + [60] + [2] * 40, fixed)
    hot = plan(group("regions = 16; assign_uids = true;"))
    metric = hot.forecast["hot_metric"]
    assert (metric["metric"], metric["share"], hot.forecast["imbalance"]) == ("m31", 0.3, 4.8)
    buckets = metric["curing_buckets"]
    assert "m31 takes 30.0%" in hot.warnings["hot-metric"]
    assert f"{buckets} salt buckets would cure it" in hot.warnings["hot-metric"]

    salt = f"salt_width = 1; salt_buckets = {buckets};"
    assert plan(group(f"regions = 16; assign_uids = true; {salt}")).forecast["imbalance"] <= 1.1


@pytest.mark.parametrize(("buckets", "margin"), [(0, 1.01), (20, 1.02)])
def test_zipf_load_with_pinned_uids(plan, buckets, margin):
    loads = [round(1e9 / rank**0.8) for rank in range(1, 4001)]
    random.Random(1).shuffle(loads)
    write_loads(plan, loads, fixed=0)
    result = plan(group(f"regions = 16; assign_uids = true; salt_width = {min(buckets, 1)};"))
    assert sorted(result.uids.values()) == list(range(1, 4001))
    shares = count_shares(result, loads, [bytes([bucket]) for bucket in range(buckets)] or [b""])
    assert len(shares) == 16
    assert max(shares) * 16 <= margin
    assert result.forecast["shares"] == pytest.approx(shares, abs=1e-4)


def test_known_uids_stay_and_new_ones_follow(plan):
    loads = [4, 4, 1, 3, 3, 1]
    write_loads(plan, loads, fixed=2)
    result = plan(group("regions = 4; assign_uids = true;"))
    assert (result.uids["m1"], result.uids["m2"]) == (1, 2)
    assert sorted(result.uids.values()) == [1, 2, 3, 4, 5, 6]
    assert count_shares(result, loads) == [0.25] * 4


def test_a_list_of_names_with_even_cuts(plan):
    plan.write("metrics.csv", "d\nc\nb\na\n")
    result = plan(group("assign_uids = true;") + split_by("uid", "regions = 2;"))
    assert (result.splits, result.uids) == (["000003"], {"d": 1, "c": 2, "b": 3, "a": 4})
    assert list(result.tables) == ["t", "tsdb-uid"]


@pytest.mark.parametrize(
    ("default", "own", "splits"),
    [
        ("", "growth = 8;", ["000005", "000009", "00000D"]),
        ('growth = "100%";', "", ["000005", "000009", "00000D"]),
        ('growth = "100%";', "growth = 0;", ["000003", "000005", "000007"]),
    ],
)
def test_growth_leaves_regions_for_metrics_to_come(plan, default, own, splits):
    write_loads(plan, [7] * 8)
    assert plan(group(default) + split_by("load", f"regions = 4; {own}")).splits == splits


def test_random_uids_are_forecast_from_one_repeatable_draw(plan):
    write_loads(plan, [1] * 400, fixed=0)
    result = plan(group("random_metrics = true; regions = 4;"))
    assert result.splits == ["400000", "800000", "C00000"]
    assert result.forecast["shares"] == pytest.approx([0.25] * 4, abs=0.07)
    assert "one random draw" in result.notes["uids-assumed"]
    assert plan(group("random_metrics = true; regions = 4;")).forecast == result.forecast


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (split_by("load", "regions = 2;"), "needs an inventory"),
        ("opentsdb = { range = 9; regions = 2; assign_uids = true; };", "needs an inventory"),
        (group("regions = 9;"), "more regions than metrics"),
        (group("regions = 2; growth = 0.5;"), "a whole percentage"),
        (group("regions = 2; range = 7; assign_uids = true;"), "would need UIDs past 7"),
        (group("regions = 2; metric_width = 1; growth = 248;"), "past the UID width"),
        (group("regions = 2; random_metrics = true; assign_uids = true;"), "contradicts random"),
        (group("random_metrics = true;") + split_by("load", "regions = 2;"), "cannot be foreseen"),
    ],
    ids=lambda value: "" if "=" in value else None,
)
def test_refusals(plan, spec, cause):
    write_loads(plan, SKEWED, fixed=0)
    plan.refuses(spec, cause)
