"""`plan --from` and `--output`: a plan that builds on the last one moves no cut."""

import itertools
import random
import re
from bisect import bisect_right

import pytest

from support.planner import in_hex
from support.specs import keys_split, table, tables
from support.zipf import as_csv, zipf_loads

FROM = ("--from", "frozen.cfg")
OUTPUT = ("--output", "frozen.cfg")
SAMPLE = sorted(f"{number:09}" for number in random.Random(1).sample(range(10**9), 3000))


def frozen(plan):
    return (plan.folder / "frozen.cfg").read_text()


def plain(split):
    return tables(table("t", split))


def installation(settings):
    return f"opentsdb = {{ {settings} }};"


def numbers(first, last, spell):
    """6,000 keys, evenly spread from `first` to `last`."""
    return [spell(first + (last - first) * step // 5999) for step in range(6000)]


def salted(buckets, uids):
    return [bytes([b]) + uid.to_bytes(3) + b"\xff" for b in range(buckets) for uid in uids]


# A spec for any count of regions, and keys that are spread as its rule expects.
RULES = {
    "hex": (plain('by = "hex"; regions = %d;'), numbers(0, 16**8 - 1, lambda n: b"%08x" % n)),
    "long hex": (
        plain(
            f'by = "hex"; first = "{"a" * 8}{"0" * 32}"; last = "{"a" * 8}{"f" * 32}"; '
            "regions = %d;"
        ),
        numbers(0, 16**32 - 1, lambda n: b"aaaaaaaa%032x" % n),
    ),
    "decimal": (
        plain(
            'by = "decimal"; prefix = "user"; suffix = "|"; first = "100"; last = "9999"; '
            "regions = %d;"
        ),
        numbers(100, 9999, lambda n: b"user%04d|" % n),
    ),
    "uniform": (
        plain('by = "uniform"; regions = %d;'),
        numbers(0, 2**64 - 1, lambda n: n.to_bytes(8)),
    ),
    "short uniform": (
        plain('by = "uniform"; first = "a"; last = "z"; regions = %d;'),
        numbers(ord("a") << 16, ord("z") << 16 | 0xFFFF, lambda n: n.to_bytes(3)),
    ),
    "alphabet": (
        plain('by = "alphabet"; chars = "a-t"; regions = %d;'),
        [bytes(key) for key in itertools.product(b"abcdefghijklmnopqrst", repeat=3)],
    ),
    "sample": (
        plain('by = "sample"; file = "sample.txt"; regions = %d;'),
        [key.encode() for key in SAMPLE],
    ),
    "uid": (
        installation("range = [1, 5000]; regions = %d;"),
        [uid.to_bytes(3) + b"\xff" for uid in range(1, 5001)],
    ),
    "salted uid": (
        installation("salt_width = 1; salt_buckets = 3; range = [1, 2000]; regions = %d;"),
        salted(3, range(1, 2001)),
    ),
    "random uid": (
        installation("random_metrics = true; regions = %d;"),
        numbers(0, 2**24 - 1, lambda n: n.to_bytes(3)),
    ),
    "salt": (installation("salt_width = 1; salt_buckets = 240; regions = %d;"), salted(240, [1])),
}


def sizes(splits, keys):
    cuts = [bytes.fromhex(key) for key in splits]
    counts = [0] * (len(cuts) + 1)
    for key in keys:
        counts[bisect_right(cuts, key)] += 1
    return counts


def least_peak(old_sizes, regions):
    """Of regions that can be cut anywhere."""
    parts = [1] * len(old_sizes)
    for _ in range(regions - len(parts)):
        parts[max(range(len(parts)), key=lambda i: old_sizes[i] / parts[i])] += 1
    return max(size / part for size, part in zip(old_sizes, parts, strict=True))


@pytest.mark.parametrize("rule", RULES)
def test_more_regions_are_cut_inside_the_old_ones(plan, rule):
    spec, keys = RULES[rule]
    plan.write("sample.txt", "\n".join(SAMPLE))
    before = plan(spec % 7, *OUTPUT).splits

    for regions in (7, 8, 19):
        after = plan(spec % regions, *FROM, *OUTPUT).splits
        assert (len(after), after) == (regions - 1, sorted(set(after) | set(before)))
        assert max(sizes(after, keys)) <= 1.03 * least_peak(sizes(before, keys), regions) + 1
        text = frozen(plan)
        assert plan.run(spec % regions, *FROM, "--format", "spec").stdout == text
        before = after

    plan.refuses(spec % 18, "has 19 regions", "at least 19", flags=(*FROM, *OUTPUT))
    assert frozen(plan) == text


@pytest.mark.parametrize("rule", RULES)
def test_cuts_that_hbase_made_stay(plan, rule):
    """As in an export: cuts of any length, some outside the keys that the rule expects."""
    spec, keys = RULES[rule]
    plan.write("sample.txt", "\n".join(SAMPLE))
    draws = random.Random(rule)
    cuts = {b"\0", b"\xff" * 12, *(key + draws.randbytes(5) for key in draws.sample(keys, 4))}
    name = "tsdb" if "opentsdb" in spec else "t"
    plan.write("frozen.cfg", tables(table(name, keys_split(sorted(cuts)))))

    result = plan(spec % 20, *FROM)

    assert (len(result.splits), result.splits) == (19, sorted({*result.splits, *in_hex(*cuts)}))
    best = least_peak(sizes(in_hex(*sorted(cuts)), keys), 20)
    assert max(sizes(result.splits, keys)) <= 1.03 * best + 1
    assert "cuts-kept" in result.notes


def test_a_wider_range_is_cut_where_it_grew(plan):
    before = plan(installation("range = [1, 1000]; regions = 10;"), *OUTPUT).splits
    after = plan(installation("range = [1, 2000]; regions = 20;"), *FROM).splits
    assert after[:9] == before
    assert [int(key, 16) for key in after] == list(range(101, 2000, 100))


def test_listed_keys(plan):
    plan(plain('keys = ["b", "d"];'), *OUTPUT)

    added = plan(plain('keys = ["b", "c", "d"];'), *FROM)
    assert (added.splits, added.warnings) == (in_hex("b", "c", "d"), {})
    moved = plan(plain('keys = ["b", "e"];'), *FROM)
    assert moved.splits == in_hex("b", "d")
    assert "1 listed key: e" in moved.warnings["cuts-kept"]
    plan.refuses(plain('keys = ["b"];'), "list keys for at least 3", flags=FROM)
    assert plan(plain(""), *FROM).splits == in_hex("b", "d")


@pytest.mark.parametrize("salt", ["", "tsd.storage.salt.width = 1"], ids=["plain", "salted"])
def test_more_regions_by_load_in_every_table_of_an_installation(plan, salt):
    interval = '{"table": "r", "preAggregationTable": "p", "interval": "1h", "rowSpan": "1d"}'
    rollups = f'tsd.rollups.enable = true\ntsd.rollups.config = {{"intervals": [{interval}]}}'
    plan.write("opentsdb.conf", f"{salt}\n{rollups}\n")
    plan.write("metrics.csv", as_csv(zipf_loads(2000, 0.5)))
    flags = ("--opentsdb-conf", "opentsdb.conf", "--inventory", "metrics.csv", "--assign-uids")
    before = plan(None, *flags, "--regions", 6, *OUTPUT)

    after = plan(None, *flags, "--regions", 18, *FROM)

    assert after.uids == before.uids
    for name in ("tsdb", "tsdb-meta", "r", "p"):
        assert len(after.all_splits[name]) == 17
        assert set(before.all_splits[name]) < set(after.all_splits[name])
    assert after.all_splits["r"] == after.splits
    assert after.forecast["imbalance"] <= 1.05


def test_no_other_cuts_inside_the_old_ones_have_a_lower_peak(plan):
    draws = random.Random(3)
    spec = installation('inventory = "metrics.csv"; regions = %d;')
    for _ in range(12):
        loads = [draws.choice([0, 1, 2, 5, 9, 40]) for _ in range(10)] + [1]
        rows = "".join(f"m{uid},{load},{uid:06X}\n" for uid, load in enumerate(loads, 1))
        plan.write("metrics.csv", "metric,load,uid\n" + rows)
        old = draws.sample(range(2, 12), 2)
        regions = draws.randint(4, 11)
        plan.write(
            "frozen.cfg", tables(table("tsdb", keys_split(u.to_bytes(3) for u in sorted(old))))
        )

        def peak(cuts, loads=loads):
            return max(
                sum(loads[a - 1 : b - 1]) for a, b in itertools.pairwise([1, *sorted(cuts), 12])
            )

        cuts = [int(key, 16) for key in plan(spec % regions, *FROM).splits]
        others = itertools.combinations(set(range(2, 12)) - set(old), regions - 3)
        assert len(set(cuts) | set(old)) == len(cuts) == regions - 1
        assert peak(cuts) == min(peak([*old, *more]) for more in others), (loads, old, regions)
    plan.refuses(spec % 12, "too few metrics", flags=FROM)


PINNED = installation('inventory = "metrics.csv"; assign_uids = true; regions = 2;')


def test_no_uid_moves_and_none_is_used_again(plan):
    plan.write("metrics.csv", as_csv({"a": 5, "b": 3, "c": 2, "d": 1}))
    before = plan(PINNED, *OUTPUT)
    plan.write("metrics.csv", as_csv({"new": 50, "c": 7, "a": 1}))

    after = plan(PINNED, *FROM, *OUTPUT)

    assert (after.uids, after.splits) == (before.uids | {"new": 5}, before.splits)
    assert re.search(r'"b 0x\w+ 0"', frozen(plan))
    assert plan(installation("regions = 2;"), *FROM).uids == after.uids


def test_the_last_plan_overrules_the_uids_of_an_inventory(plan):
    plan.write("metrics.csv", "a\nb\n")
    plan(PINNED, *OUTPUT)
    plan.write("metrics.csv", "metric,uid\na,0x000009\nc,0x000002\nd,0x000007\n")

    result = plan(PINNED, *FROM)

    assert result.uids == {"a": 1, "b": 2, "d": 7, "c": 8}
    assert "metrics.csv:3: --from overrules the UID of 2 metrics" in result.warnings["uid-adopted"]


def test_what_cannot_be_built_on(plan):
    spec = installation("range = [1, 100]; regions = 2;")
    plan.refuses(spec, "--from", "cannot read frozen.cfg", flags=(*FROM, *OUTPUT))
    plan.refuses(spec, "does not spell out its keys", flags=("--from", "spec.cfg"))
    plan(spec, *OUTPUT)
    salted_spec = installation("salt_width = 1; range = [1, 100]; regions = 2;")
    plan.refuses(salted_spec, "another salt width", flags=FROM)
    assert "from-unused" in plan(plain(""), *FROM).warnings


def test_output_is_the_frozen_plan_and_keeps_links_and_modes(plan):
    spec = plain('by = "hex"; regions = 3;')
    target = plan.folder / "target.cfg"
    target.write_text("old")
    target.chmod(0o600)
    (plan.folder / "frozen.cfg").symlink_to("target.cfg")

    with target.open() as reader:
        printed = plan.run(spec, *OUTPUT, "--format", "spec").stdout
        assert reader.read() == "old"

    assert (target.read_text(), target.stat().st_mode & 0o777) == (printed, 0o600)
    assert {path.name for path in plan.folder.iterdir()} == {"spec.cfg", "frozen.cfg", "target.cfg"}


def test_output_loses_nothing(plan):
    plan.write("metrics.csv", "a\nb\n")
    plan.write("more.csv", "a\nb\n")
    plan(PINNED, *OUTPUT)
    before = {path: path.read_bytes() for path in plan.folder.iterdir()}

    for status, *flags in [
        (2, *FROM, *OUTPUT, "--table", "tsdb"),
        (2, "--output", "./spec.cfg"),
        (2, "--output", "metrics.csv"),
        (2, "--output", "more.csv", "--inventory", "more.csv"),
        (2, "--output", "."),
        (2, *OUTPUT, "--regions", 1, "--strict", "--format", "shell"),
        (1, "--output", "absent/frozen.cfg"),
    ]:
        assert plan.run(PINNED, *flags).status == status, flags

    assert {path: path.read_bytes() for path in plan.folder.iterdir()} == before
