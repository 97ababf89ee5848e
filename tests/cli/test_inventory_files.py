"""Inventories as a spreadsheet or a person saves them. The metrics and loads are made up."""

import gzip
import re

import pytest

ROWS = [("cpu", "9600", "0x000001"), ("café", "1234.5", "0x00002A"), ("disk", "12000", "")]
MEANT = {"cpu": (0x01, 96000), "café": (0x2A, 12345), "disk": (0x2B, 120000)}
FLAGS = ("--inventory", "metrics.csv", "--regions", 1, "--assign-uids")


def csv(separator=",", header=("metric", "load", "uid"), rows=ROWS):
    return "".join(separator.join(row) + "\n" for row in (header, *rows))


def with_loads(separator, *loads):
    rows = [(name, load, uid) for (name, _, uid), load in zip(ROWS, loads, strict=True)]
    return csv(separator, rows=rows)


def read(plan, content):
    """Each metric's UID and load, as a frozen plan lists them."""
    plan.write("metrics.csv", content)
    result = plan.run(None, *FLAGS, "--format", "spec")
    assert result.status == 0, result
    listed = re.findall(r'"(\S+) 0x(\w+) (\d+)"', result.stdout)
    return {name: (int(uid, 16), int(load)) for name, uid, load in listed}


CLEAN = csv()
HEADER, BODY = CLEAN.split("\n", 1)
SAME_MEANING = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": csv(";"),
    "tabs": csv("\t"),
    "bars": csv(" | "),
    "blanks": csv("   "),
    "padding": csv("\u00a0, "),
    "quotes": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "other titles": csv(header=("Metric Name", "Rate (points/s)", "UID")),
    "header as a comment": "# " + CLEAN,
    "columns reversed": csv(header=("uid", "load", "metric"), rows=[row[::-1] for row in ROWS]),
    "another column": "".join(f"{line},team\n" for line in CLEAN.splitlines()),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "titles": "sep=,\nWrite load, week 12\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "comments": CLEAN.replace("cpu", '# old,5,\n# a 19" rack\ncpu'),
    "files joined": CLEAN.replace("disk", f"\ufeff{HEADER}\ndisk"),
    "total last": CLEAN + "Total,22834.5,\n",
    "total without a label": CLEAN + ",22834.5,\n",
    "total sorted to the top": f"{HEADER}\nTotal,22834.5,\n{BODY}",
    "UIDs as OpenTSDB prints them": CLEAN.replace("0x", "").lower(),
    "UIDs kept as text": CLEAN.replace("0x", "'"),
    "decimal commas": with_loads(";", "9.600", "1.234,5", "12.000"),
    "thousands commas": with_loads(",", '"9,600"', '"1,234.5"', '"12,000"'),
    "thousands spaces": with_loads(";", "9 600", "1\u202f234,5", "12'000"),
    "exponents": with_loads(",", "9.6E+03", "1.2345e3", "1.2e4"),
    "percentages": with_loads(",", "9.6%", "1.2345%", "12 %"),
}


@pytest.mark.parametrize("form", SAME_MEANING)
def test_other_ways_to_save_an_inventory(plan, form):
    assert read(plan, SAME_MEANING[form]) == MEANT


@pytest.mark.parametrize(
    "header", ["", "Metric\n", "Metrics to register\nmetric\n", "metric,load\n"]
)
def test_a_plain_list_keeps_its_order(plan, header):
    assert read(plan, header + "b\nname\n\na\n") == {"b": (1, 1), "name": (2, 1), "a": (3, 1)}


@pytest.mark.parametrize("loads", [("1.125", "900", "0"), ("1.125", "900.000", "0")])
def test_three_decimals_between_commas_are_decimals(plan, loads):
    assert [load for _, load in read(plan, with_loads(",", *loads)).values()] == [1125, 900000, 0]


def test_a_metric_may_be_called_total(plan):
    assert set(read(plan, "metric,load\na,5\ntotal,2\n")) == {"a", "total"}


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (BODY, 1, "no header says what"),
        (BODY + HEADER, 4, "move the header to the top"),
        (csv(header=("metric", "laod", "uid")), 1, 'unknown column "laod"'),
        (csv(header=("metric", "load", "udi")), 1, 'unknown column "udi"'),
        (csv(header=("metric", "rate", "weight")), 1, "two columns could be the load"),
        (CLEAN.replace("9600", "9,600"), 2, "needs quotes"),
        ("metric,load,notes\na,50,\nb,1,234,\n", 3, "needs quotes"),
        ("metric,load,hex\na,5,000009\n", 2, "column 3 looks like a UID"),
        ("metric,,uid\na,5,\n", 2, "column 2 looks like a load"),
        ("metric\n------\na\n", 2, "a ruler"),
        ("load,uid,metric\n,,a\n,,------\n", 3, "a ruler"),
        (with_loads(",", "9.600", "900", "12.000"), 2, "decimal mark or a thousands separator"),
        (CLEAN.replace("9600", ""), 2, "no load"),
        (CLEAN.replace("9600", "-5"), 2, "negative"),
        (CLEAN.replace("9600", "9.6k"), 2, "not a number"),
        (CLEAN.replace("9600", "NaN"), 2, "not a number"),
        ("load,metric\n5,a\n#DIV/0!,b\n", 3, "not a number"),
        (with_loads(";", "9.600", "1.234", "12"), 2, "decimal mark or a thousands separator"),
        (with_loads(";", "1,5", "2.5", "3"), 3, "another decimal mark"),
        (with_loads(",", "50%", "30", "20%"), 3, "differ in unit"),
        (CLEAN.replace("0x000001", "1"), 2, "keeps the zeros"),
        (CLEAN.replace("0x000001", "1.00E+05"), 2, "not a UID"),
        (CLEAN.replace("0x000001", "0x000000"), 2, "UID 0"),
        (CLEAN.replace("0x00002A", "0x000001"), 3, "on line 2 has this UID too"),
        (CLEAN.replace("disk", "cpu"), 4, "on line 2 too"),
        (CLEAN.replace("disk", '"disk'), 4, "never closed"),
        (CLEAN.replace("disk", ""), 4, "names no metric"),
        (CLEAN + "Total,99,\n", 5, "looks like a total"),
        (CLEAN.replace("disk", "温度"), 4, "outside ISO-8859-1"),
        (CLEAN.replace("disk", "disk@1"), 4, "which OpenTSDB refuses"),
        pytest.param(CLEAN.encode("cp1252"), 3, "UTF-8", id="Windows-1252"),
        pytest.param(CLEAN.encode("utf-16"), 1, "UTF-8", id="UTF-16"),
    ],
    ids=lambda value: "" if "\n" in str(value) else None,
)
def test_what_is_ambiguous_or_wrong_is_refused(plan, content, line, cause):
    plan.write("metrics.csv", content)
    plan.refuses(None, f"metrics.csv:{line}:", cause, flags=FLAGS)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "no metric"), (HEADER, "no metric"), (with_loads(",", *"000"), "every load is zero")],
)
def test_an_inventory_with_nothing_to_balance(plan, content, cause):
    plan.write("metrics.csv", content)
    plan.refuses(None, "metrics.csv", cause, flags=FLAGS)


def test_a_3_byte_uid_in_a_4_byte_installation(plan):
    plan.write("metrics.csv", CLEAN)
    plan.refuses("opentsdb = { metric_width = 4; };", "metrics.csv:2:", "4 bytes", flags=FLAGS)


def test_special_characters_that_opentsdb_allows(plan):
    plan.write("metrics.csv", "disk@1\n")
    plan.write("opentsdb.conf", "tsd.core.tag.allow_specialchars = @\n")
    assert plan(None, *FLAGS, "--opentsdb-conf", "opentsdb.conf").uids == {"disk@1": 1}
