"""A table's keys depend on that table, and on the data table that the `opentsdb` group names."""

import random

import pytest

from support.specs import table, tables

INSTALLATIONS = {
    "range": "all_tables = true; range = [1, 5000]; regions = 30;",
    "salt": "all_tables = true; salt_width = 1; salt_buckets = 6;",
    "load": 'all_tables = true; inventory = "new.csv"; regions = 7; assign_uids = true;',
    "renamed": 'all_tables = true; data_table = "points"; inventory = "new.csv"; regions = 5;',
    "rollups": 'conf = "opentsdb.conf"; range = 900; regions = 9;',
    "no implied table": 'inventory = "new.csv"; assign_uids = true;',
}
ROLLUPS = '{"intervals": [{"table": "hourly", "preAggregationTable": "sums"}]}'
SPLITS = [
    "",
    'by = "uid"; range = 40; regions = 4;',
    'by = "uid"; range = [300, 999]; regions = 3;',
    'by = "hex"; regions = 5;',
    'by = "alphabet"; chars = "a-z"; regions = 3;',
    'by = "sample"; file = "sample.txt"; regions = 6;',
    r'keys = ["\x00\x00\x09"];',
]


def by_load(name, regions):
    return table(name, f'by = "load"; regions = {regions};')


@pytest.fixture(autouse=True)
def files(plan):
    plan.write("new.csv", "metric,load\n" + "".join(f"m{n},{900 // n}\n" for n in range(4, 99)))
    plan.write("sample.txt", "".join(f"k{n * 37 % 101:03}\n" for n in range(101)))
    plan.write("opentsdb.conf", f"tsd.rollups.enable = true\ntsd.rollups.config = {ROLLUPS}\n")


@pytest.mark.parametrize("installation", INSTALLATIONS)
def test_adding_and_reordering_tables_changes_no_other_keys(plan, installation):
    chance = random.Random(installation)
    group = f"opentsdb = {{ {INSTALLATIONS[installation]} }};"
    own = [by_load("main", 6)] if "inventory" in group else [table("main", SPLITS[1])]
    others = [table(f"other{n}", split) for n, split in enumerate(SPLITS)]
    alone = plan(group + tables(*own))
    known = dict(alone.all_splits)
    for _ in range(12):
        listed = own + chance.sample(others, chance.randint(1, len(others)))
        chance.shuffle(listed)
        result = plan(group + tables(*listed))
        assert result.json.get("uids") == alone.json.get("uids"), listed
        for name, splits in result.all_splits.items():
            assert splits == known.setdefault(name, splits), listed


def test_a_second_data_table_does_not_steer_the_implied_ones(plan):
    group = f"opentsdb = {{ {INSTALLATIONS['range']} }};"
    splits = plan(group + tables(table("staging", 'by = "uid"; regions = 4;'))).all_splits
    assert [len(splits[name]) + 1 for name in ("staging", "tsdb", "tsdb-meta")] == [4, 30, 30]


def test_two_tables_cannot_both_order_the_uids(plan):
    group = 'opentsdb = { inventory = "new.csv"; assign_uids = true; %s };'
    first, second = by_load("a", 4), by_load("b", 9)
    plan.refuses(group % "" + tables(first, second), "table b", 'data_table = "a"')

    named = group % 'data_table = "a";'
    alone = plan(group % "" + tables(first))
    for listed in ((first, second), (second, first)):
        result = plan(named + tables(*listed))
        assert (result.all_splits["a"], result.uids) == (alone.all_splits["a"], alone.uids)


def test_a_frozen_plan_names_its_data_table_only_where_it_must(plan):
    group = 'opentsdb = { all_tables = true; data_table = "points"; range = 90; regions = 3; };'
    staging = tables(table("staging", 'by = "uid"; regions = 2;'))
    assert 'data_table = "points";' in plan.run(group + staging, "--format", "spec").stdout
    alone = plan.run(group, "--format", "spec")
    assert alone.status == 0, alone
    assert "data_table" not in alone.stdout
