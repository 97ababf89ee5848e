"""Specs that are large, yet inside every limit."""

import os
import random

import pytest

from support.planner import split_by
from support.specs import table, tables


def sampling(name, file, regions):
    return table(name, f'by = "sample"; file = "{file}"; regions = {regions};')


def test_a_sample_counts_once_however_many_tables_use_it(plan):
    """Read for each table, its keys would pass the limit of 2,000,000."""
    chance = random.Random(1)
    plan.write("keys.txt", "".join(f"{chance.getrandbits(96):024x}\n" for _ in range(30_000)))
    os.link(plan.folder / "keys.txt", plan.folder / "link.txt")
    paths = ["keys.txt", "./keys.txt", "link.txt"]
    result = plan(tables(*(sampling(f"t{n}", paths[n % 3], n + 2) for n in range(100))))

    assert result.all_splits["t7"] == plan(tables(sampling("t", "keys.txt", 9))).splits
    codes = [[each["code"] for each in table["findings"]] for table in result.json["tables"]]
    assert codes == [["sample-keys-long"]] * 100


def test_split_keys_of_exactly_64_mib(plan):
    def run(regions):
        spec = split_by("hex", f'regions = {regions}; last = "{"f" * 8192}";')
        return plan.run(spec, "--format", "keys")

    assert len(run(8193).stdout_bytes) == (64 << 20) + 8192
    assert "64 MiB in all" in run(8194).stderr


def many_families(count):
    families = ",".join(f"f{n}" for n in range(1000))
    return tables(*(f"{{name=t{n};families=[{families}]}}" for n in range(count)))


@pytest.mark.long
def test_a_plan_that_could_not_be_read_back_is_not_frozen(plan):
    result = plan.run(many_families(2050), "--format", "spec")
    assert (result.status, result.stdout) == (2, "")
    assert "could not be read back" in result.stderr

    frozen = plan.run(many_families(1990), "--format", "spec").stdout
    assert plan.run(frozen.encode(), "--format", "spec").stdout == frozen


def test_a_plan_that_outgrows_its_spec_is_not_frozen(plan):
    """Binary keys take four characters for each byte."""
    spec = split_by("uniform", f'regions = 4000; suffix = "{"s" * 8000}";')
    result = plan.run(spec, "--format", "spec")
    assert (result.status, result.stdout) == (2, "")
    assert "could not be read back" in result.stderr


@pytest.mark.long
def test_too_many_families_in_all(plan):
    plan.refuses(many_families(2501), "2500000 families", code="limit")
