"""Large inputs work, and one past a limit is refused with the limit in the message."""

import gzip

import pytest

from support.planner import in_hex, one_table, split_by

MIB = 1 << 20


def test_100000_regions(plan):
    result = plan.run(None, "--uid-range", 100000, "--regions", 100000, "--format", "keys")
    keys = result.stdout.splitlines()
    assert (len(keys), keys[0], keys[-1]) == (99999, r"\x00\x00\x02", r"\x01\x86\xA0")


def test_100000_listed_keys(plan):
    keys = [f"k{n:06}" for n in range(100000)]
    listed = '",\n"'.join(keys)
    result = plan.run(split_by("keys", f'keys = ["{listed}"];').encode(), "--format", "keys")
    assert result.stdout.splitlines() == keys


def test_a_spec_of_64_mib_and_no_more(plan):
    spec = (split_by("keys", 'keys = ["a"];') + "#").encode().ljust(64 * MIB, b"-")
    assert plan(spec).splits == in_hex("a")
    plan.refuses(spec + b"-", "spec.cfg", "64 MiB", code="limit")
    (plan.folder / "spec.cfg").unlink()


def test_a_small_gzip_cannot_unpack_past_the_limit(plan):
    plan.refuses(gzip.compress(b" " * MIB) * 4096, "64 MiB", code="limit")


def test_the_longest_key(plan):
    assert plan(split_by("keys", f'keys = ["{"k" * 8192}"];')).splits == in_hex("k" * 8192)


def listing(pattern, count):
    return ", ".join(pattern.format(n) for n in range(count))


HALF_THE_REGIONS = '{{ name = "t{}"; families = "f"; split = {{ by = "hex"; regions = 500001 }} }}'
PAST_A_LIMIT = {
    "regions": (split_by("hex", "regions = 1000001;"), "1000000 regions"),
    "regions in all": (f"tables = ({listing(HALF_THE_REGIONS, 2)});", "1000000 regions"),
    "buckets": ("opentsdb = { salt_width = 4; salt_buckets = 2000000000; };", "1000000 regions"),
    "key": (split_by("keys", f'keys = ["{"k" * 8193}"];'), "8192"),
    "keys in all": (split_by("hex", f'regions = 10000; last = "{"f" * 8000}";'), "64 MiB"),
    "nesting": ("tables = " + "(" * 100000, "deeper than 16"),
    "settings": (listing("s{} = 1", 10000), "100 settings"),
    "tables": (f"tables = ({listing('{{ name = t{} }}', 10001)});", "more than 10000"),
    "families": (f"tables = {{ name = t; families = [{listing('f{}', 1001)}] }}", "than 1000,"),
    "attributes": (one_table(f"attributes = [{listing('a{}', 10001)}];"), "more than 10000"),
}


@pytest.mark.parametrize("thing", PAST_A_LIMIT)
def test_past_a_limit(plan, thing):
    spec, limit = PAST_A_LIMIT[thing]
    plan.refuses(spec, limit, "limit", code="limit")


def test_too_much_growth(plan):
    plan.write("names.txt", "a\n")
    spec = 'opentsdb = { inventory = "names.txt"; regions = 2; growth = 5000001; };'
    plan.refuses(spec, "5000000 metrics", code="limit")


def test_a_large_opentsdb_conf(plan):
    plan.write("opentsdb.conf", b"#" * (4 * MIB + 1))
    plan.refuses(None, "4 MiB", flags=("--opentsdb-conf", "opentsdb.conf"), code="limit")


def test_deep_rollup_json(plan):
    plan.write("opentsdb.conf", "tsd.rollups.enable = true\ntsd.rollups.config = deep.json\n")
    plan.write("deep.json", "[" * 100000)
    plan.refuses(None, "deep.json", flags=("--opentsdb-conf", "opentsdb.conf"), code="limit")
