"""Each warning and note, beside the nearest input that deserves none."""

import pytest

from support import ROOT
from support.outcomes import JSON, assert_failed
from support.planner import in_hex, one_table, split_by

HEX = 'split = { by = "hex"; regions = 4; };'
SALT = "opentsdb = { salt_width = 1; salt_buckets = 20; };"
FILES = {
    "long.txt": ["b" * 17, "a" * 17],
    "short.txt": ["b" * 16, "a" * 16],
    "uneven.txt": ["b", "aa"],
    "repeated.txt": ["b", "a", "b"],
    "times.txt": ["1700000900-b", "1700000000-a"],
    "five.txt": list("abcde"),
    "even.csv": ["metric,load,uid"] + [f"m{n},5,0x00000{n}" for n in range(1, 9)],
    "hot.csv": ["metric,load,uid", "a,9,0x000001", "b,1,0x000002"],
    "new.csv": ["metric,load", "a,1", "b,1"],
    "names.txt": ["a", "b"],
    "opentsdb.conf": ["tsd.storage.salt.width = 1"],
    "misread.conf": ["tsd.storage.salt.width = 1", "tsd.rollups.enable = on"],
}


def with_families(*names):
    return f'tables = {{ name = "t"; families = {list(names)}; }};'


def with_attribute(pair):
    return one_table(f'attributes = ["{pair}"];')


def sample(file):
    return split_by("sample", f'file = "{file}"; regions = 2;')


def keys(*texts, name="t"):
    listed = ", ".join(f'"{text}"' for text in texts)
    return split_by("keys", f"keys = [{listed}];", name)


def group(settings):
    return f"opentsdb = {{ {settings}; }};"


WARNINGS = {
    "many-families": (with_families(*"abcd"), with_families(*"abc")),
    "long-family-name": (with_families("ninebytes"), with_families("8_bytes_")),
    "many-versions": (one_table(family="versions = 100"), one_table(family="versions = 99")),
    "server-wide-setting": (
        with_attribute("hbase.regionserver.handler.count=100"),
        with_attribute("hbase.hstore.blockingStoreFiles=100"),
    ),
    "attribute-ignored": (with_attribute("split_enabled=no"), with_attribute("SPLIT_ENABLED=no")),
    "normalizer-merges": (
        one_table(HEX + "settings = { normalizer = on; }"),
        one_table(HEX + "settings = { normalizer = on; merge_enabled = off; }"),
    ),
    "sample-keys-long": (sample("long.txt"), sample("short.txt")),
    "sample-keys-uneven": (sample("uneven.txt"), sample("short.txt")),
    "sample-keys-duplicated": (sample("repeated.txt"), sample("short.txt")),
    "sample-keys-rising": (sample("times.txt"), sample("short.txt")),
    "numeric-keys-uneven": (keys("id-20", "id-100"), keys("id-020", "id-100")),
    "hex-upper-case": (
        split_by("hex", 'regions = 4; last = "FFFF"'),
        split_by("hex", 'regions = 4; last = "ffff"'),
    ),
    "regions-lopsided": (
        split_by("hex", 'regions = 150; first = "00"; last = "ff"'),
        split_by("hex", 'regions = 150; first = "0000"; last = "ffff"'),
    ),
    "keys-spell-hex": (keys("0000A7", name="tsdb"), keys("0000A7", name="hashes")),
    "region-unreachable": (
        group("range = 4000") + split_by("uniform", "regions = 256", "tsdb"),
        group("random_metrics = true") + split_by("uniform", "regions = 256", "tsdb"),
    ),
    "salt-unsplit": (SALT + one_table(name="tsdb"), one_table(name="tsdb")),
    "buckets-uneven": (
        SALT + split_by("salt", "regions = 16"),
        SALT + split_by("uid", "regions = 16; range = 100"),
    ),
    "hot-metric": (
        group('inventory = "hot.csv"; regions = 2'),
        group('inventory = "hot.csv"; regions = 2; salt_width = 1'),
    ),
    "load-imbalanced": (
        group('inventory = "even.csv"; regions = 2; range = 12'),
        group('inventory = "even.csv"; regions = 2; range = 10'),
    ),
    "uids-not-pinned": (
        group('inventory = "new.csv"; regions = 2'),
        group('inventory = "new.csv"; regions = 2; assign_uids = true'),
    ),
    "table-unused": (
        group('conf = "opentsdb.conf"') + split_by("salt", name="tsbd"),
        group('conf = "opentsdb.conf"') + split_by("salt", name="tsdb"),
    ),
    "conf-misread": (group('conf = "misread.conf"'), group('conf = "opentsdb.conf"')),
}
NOTES = {
    "meta-unsplit": (SALT,),
    "uids-assumed": (group('inventory = "new.csv"; regions = 2; range = 2'),),
    "loads-assumed": (group('inventory = "names.txt"; regions = 2; assign_uids = true'),),
    "room-for-growth": (group('inventory = "even.csv"; regions = 2; growth = 8'),),
    "uids-left-out": (
        group('inventory = "new.csv"; regions = 2; assign_uids = true'),
        "--table",
        "tsdb",
    ),
}


@pytest.fixture(autouse=True)
def files(plan):
    for name, lines in FILES.items():
        plan.write(name, "\n".join(lines))


@pytest.mark.parametrize("code", WARNINGS)
def test_a_warning_is_given_only_when_deserved(plan, code):
    doubtful, sound = WARNINGS[code]
    assert list(plan(doubtful).warnings) == [code]
    assert plan(sound, "--strict").warnings == {}


@pytest.mark.parametrize("code", NOTES)
def test_a_note_passes_strict(plan, code):
    assert list(plan(*NOTES[code], "--strict").notes) == [code]


def test_the_manual_gives_each_code_this_severity():
    rows = [row.split("|") for row in (ROOT / "docs" / "findings.md").read_text().splitlines()]
    severities = {row[1].strip(" `"): row[2] for row in rows if len(row) > 3}
    assert [code for code in WARNINGS if "warning" not in severities[code]] == []
    assert [code for code in NOTES if "note" not in severities[code]] == []


def test_strict_fails_and_still_shows_why(plan):
    result = plan.run(WARNINGS["many-families"][0], "--strict", *JSON)
    assert_failed(result, 2, "warnings", "1 warning")
    assert result.json["tables"][0]["findings"][0]["code"] == "many-families"


@pytest.mark.parametrize("output", ["keys", "shell", "spec"])
def test_strict_gives_a_pipeline_nothing_to_apply(plan, output):
    result = plan.run(WARNINGS["numeric-keys-uneven"][0], "--strict", "--format", output)
    assert (result.status, result.stdout) == (2, "")
    assert "numeric-keys-uneven" in result.stderr


def test_rpc_timeout_does_nothing_on_a_table(plan):
    message = plan(with_attribute("hbase.rpc.timeout=60000")).warnings["server-wide-setting"]
    assert "hbase.rpc.timeout does nothing on a table" in message


def test_uneven_buckets_are_quantified(plan):
    assert "1.60 times the mean" in plan(WARNINGS["buckets-uneven"][0]).warnings["buckets-uneven"]


@pytest.mark.parametrize(("last", "warned"), [("FF", True), ("0xffff", True), ("9999", False)])
def test_a_uniform_end_that_spells_hex(plan, last, warned):
    result = plan(split_by("uniform", f'regions = 2; last = "{last}"'))
    assert ("keys-spell-hex" in result.warnings) == warned


def test_lopsided_cuts_stay_and_are_quantified(plan):
    result = plan(WARNINGS["regions-lopsided"][0])
    assert result.splits == in_hex(*(f"{n:02x}" for n in range(1, 150)))
    assert "42% of the keys" in result.warnings["regions-lopsided"]
    assert "use more digits" in result.warnings["regions-lopsided"]


@pytest.mark.parametrize(
    ("lopsided", "even"),
    [
        (
            split_by("decimal", 'regions = 30; last = "99"'),
            split_by("decimal", 'regions = 33; last = "99"'),
        ),
        (
            split_by("uniform", r'regions = 100; first = "\x00"; last = "\xFF"; prefix = "p"'),
            split_by("uniform", r'regions = 100; first = "\x00\x00"; last = "\xFF\xFF"'),
        ),
        (
            split_by("uniform", r'regions = 8; first = "\x00"; last = "\x03"'),
            split_by("uniform", r'regions = 8; first = "\x00\x00"; last = "\x03\xFF"'),
        ),
        (split_by("uid", "regions = 9; range = 10"), split_by("uid", "regions = 9; range = 100")),
        (
            split_by("sample", 'regions = 4; file = "five.txt"'),
            split_by("sample", 'regions = 5; file = "five.txt"'),
        ),
        (
            group("range = 5000") + keys(r"\x00\x00\x10", r"\x00\x00\x20", name="tsdb"),
            group("range = 50") + keys(r"\x00\x00\x10", r"\x00\x00\x20", name="tsdb"),
        ),
        (
            group("random_metrics = true") + split_by("hex", "regions = 16", "tsdb"),
            group("random_metrics = true") + split_by("uniform", "regions = 16", "tsdb"),
        ),
    ],
    ids=["decimal", "uniform", "widened", "uid", "sample", "keys", "text cuts for binary keys"],
)
def test_lopsided_regions_under_any_rule(plan, lopsided, even):
    assert list(plan(lopsided).warnings) == ["regions-lopsided"]
    assert plan(even).warnings == {}


@pytest.mark.parametrize(
    ("buckets", "split", "code", "words"),
    [
        (
            4,
            keys(*(rf"\x00\x00\x0{n}" for n in (1, 2, 3)), name="tsdb"),
            "salt-unsplit",
            "3 of the 4",
        ),
        (20, keys(r"\x01", r"\x02", name="tsdb"), "salt-unsplit", "18 of the 20"),
        (20, split_by("uniform", "regions = 16", "tsdb"), "salt-unsplit", "16 of the 20"),
        (
            20,
            keys(*(rf"\x{n:02X}\x00\x00\x09" for n in range(12)), name="tsdb"),
            "buckets-uneven",
            "8 whole salt buckets of 20",
        ),
    ],
)
def test_cuts_that_crowd_the_salt_buckets(plan, buckets, split, code, words):
    assert words in plan(group(f"salt_width = 1; salt_buckets = {buckets}") + split).warnings[code]


@pytest.mark.parametrize(("buckets", "regions"), [(2, 2), (4, 2), (3, 2), (20, 7), (2, 9)])
def test_even_cuts_crowd_no_buckets(plan, buckets, regions):
    spec = group(f"salt_width = 1; salt_buckets = {buckets}; range = 900; regions = {regions}")
    assert plan(plan.run(spec, "--format", "spec").stdout).warnings == plan(spec).warnings == {}


def test_a_cut_past_the_last_bucket(plan):
    spec = "opentsdb = { salt_width = 1; salt_buckets = 2; };" + keys(r"\x01", r"\x02", name="tsdb")
    assert (
        r"1 of the 3 regions, first the one from \x02" in plan(spec).warnings["region-unreachable"]
    )


@pytest.mark.parametrize(
    ("lines", "rising"),
    [
        ([f"2024-03-{day:02}/a" for day in (9, 1, 5)], True),
        ([f"log-{1700000000000 + ms}" for ms in (7, 90000)], True),
        ([rf"\x00\x00\x01\x8B\xCF\xE5\x68\x{ms:02X}" for ms in (7, 1)], True),
        ([f"order{n:06}" for n in range(500, 520)], True),
        ([f"order{n * 7919:06}" for n in range(20)], False),
        ([str(1700000000 + n)[::-1] for n in range(20)], False),
    ],
    ids=["dates", "milliseconds", "binary", "counter", "sorted with gaps", "reversed"],
)
def test_keys_that_rise_with_time(plan, lines, rising):
    plan.write("sample.txt", "\n".join(lines))
    assert ("sample-keys-rising" in plan(sample("sample.txt")).warnings) == rising
