"""`inventory` on import files, `put` lines and the output of `tsdb uid grep`. All is made up."""

import gzip
import json
import re

import pytest

from support.outcomes import JSON, assert_failed
from support.specs import findings_of

POINTS = """\
put cpu 1700000000 42.5 host=a core=0
put disk 1700000000123 -4 host=a
put cpu 1700000010 1e3 core=1 host=a
"""
COUNTED = "metric,load,uid\ncpu,2,\ndisk,1,\n"
UIDS = """\
2024-03-01 10:00:00,123 INFO  [main] Config: Successfully loaded configuration file
metrics \0: [0, 0, 0, 0, 0, 0, 1, 2]
metrics cpu: [0, 0, -58]
tagk host: [0, 0, 1]
metrics idle: [0, 1, 2]
2024-03-01 10:00:01,456 INFO  [main] HBaseClient: Channel is disconnecting
"""
LOG = """\
SLF4J: Class path contains multiple SLF4J bindings.
OpenJDK 64-Bit Server VM warning: Options -Xverify:none and -noverify were deprecated
10:00:00,001 |-INFO in ch.qos.logback.classic.LoggerContext[default] - Found resource
10:00:00.120 [main] DEBUG org.hbase.async.RegionClient - metrics load: done
2024-03-01 10:00:00,123 WARN  [main-SendThread(zk:2181)] ClientCnxn: Session 0x0 for server null
java.net.ConnectException: Connection refused
\tat sun.nio.ch.SocketChannelImpl.checkConnect(Native Method) ~[na:1.8.0]
\t... 3 common frames omitted
"""


@pytest.fixture
def inventory(plan):
    """inventory(*contents) runs on the files 1.txt, 2.txt and so on."""

    def run(*contents, flags=()):
        names = [f"{number}.txt" for number in range(1, len(contents) + 1)]
        for name, content in zip(names, contents, strict=True):
            plan.write(name, content)
        return plan.verb("inventory", *flags, *names)

    return run


SAME_POINTS = {
    "put lines": POINTS,
    "import lines": POINTS.replace("put ", ""),
    "gzip": gzip.compress(POINTS.encode()),
    "gzip files joined": b"".join(gzip.compress(line.encode()) for line in POINTS.splitlines(True)),
    "byte-order mark": "\ufeff" + POINTS,
    "CRLF": POINTS.replace("\n", "\r\n"),
    "CR": POINTS.replace("\n", "\r"),
    "no last line end": POINTS.rstrip(),
    "tabs and padding": POINTS.replace(" ", " \t").replace("\n", " \n\n "),
    "upper case": POINTS.replace("put", "PUT"),
    "a collector's lines, without tags": re.sub(r"put | \w+=\w+", "", POINTS),
    "log lines": LOG + POINTS.replace("\n", "\n" + LOG),
    "a long log first": LOG * 500 + POINTS,
    "comments": "# captured at the relay\n" + POINTS,
    "a collector's checks": POINTS.replace("\n", "\nversion\r\n"),
}


@pytest.mark.parametrize("form", SAME_POINTS)
def test_points_are_counted(inventory, form):
    result = inventory(SAME_POINTS[form])
    assert (result.status, result.stdout) == (0, COUNTED)


@pytest.mark.parametrize("name", ["total", "Total", "SUM"])
def test_a_metric_that_is_named_like_a_total_is_read_back(inventory, plan, name):
    written = inventory(f"put cpu 1700000000 1 host=a\nput {name} 1700000000 1 host=a\n").stdout
    plan.write("metrics.csv", written)
    result = plan(None, "--inventory", "metrics.csv", "--assign-uids", "--regions", 2)
    assert set(result.uids) == {"cpu", name}


def test_gzip_on_standard_input(plan):
    assert plan.verb("inventory", "-", stdin=SAME_POINTS["gzip"]).stdout == COUNTED


def test_no_line_is_lost_between_blocks(inventory):
    lines = (f"put m{n % 3} {n} 1 host={'h' * (n % 41)}\r\n" for n in range(90000))
    result = inventory("".join(lines))
    assert result.stdout == "metric,load,uid\nm0,30000,\nm1,30000,\nm2,30000,\n"


@pytest.mark.parametrize(
    "text",
    [UIDS, UIDS.replace("\0", ""), UIDS.replace("\n", "\r\n"), UIDS.replace(", ", ",")],
    ids=["as printed", "without the NUL", "CRLF", "no spaces"],
)
def test_uids_come_from_uid_grep(inventory, text):
    assert inventory(text).stdout == "metric,load,uid\ncpu,,0x0000C6\nidle,,0x000102\n"


@pytest.mark.parametrize(
    "files", [(POINTS, UIDS), (UIDS, POINTS), (UIDS + POINTS,)], ids=["first", "last", "joined"]
)
def test_points_and_uids_together(inventory, files):
    assert inventory(*files, flags=JSON).json["inventory"] == [
        {"metric": "cpu", "uid": "0x0000C6", "load": 2},
        {"metric": "idle", "uid": "0x000102", "load": 0},
        {"metric": "disk", "uid": None, "load": 1},
    ]


def test_the_width_follows_the_uids_unless_a_spec_gives_it(plan, inventory):
    wide = "metrics cpu: [0, 0, 0, 1]\n"
    assert inventory(wide).stdout == "metric,load,uid\ncpu,,0x00000001\n"
    plan.write("spec.cfg", 'opentsdb = { metric_width = 3; inventory = "not-yet.csv"; };')
    result = inventory(wide, flags=("spec.cfg", *JSON))
    assert_failed(result, 2, "input", "1.txt:1:", "4 bytes, but the metric width is 3")


def test_its_output_is_read_back_and_is_no_formula(plan, inventory):
    names = ["-2+3", "=SUM(A1)", 'a,"b', "café"]
    result = inventory("".join(f"put {name} 1 1 a=b\n" for name in names))
    assert not any(line.lstrip('"')[0] in "=+-@" for line in result.stdout.splitlines())
    plan.write("metrics.csv", result.stdout)
    forecast = plan(None, "--inventory", "metrics.csv", "--regions", 1).forecast
    assert sorted(metric["metric"] for metric in forecast["hottest"][0]["metrics"]) == names


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (POINTS + "put cpu 17000", 4, "has no value"),
        (POINTS + "cpu 1700000000 host=a\n", 4, "has no value"),
        (POINTS + "put cpu 42 host=a\n", 4, "has no value"),
        (POINTS + "put cpu\n", 4, "has no time"),
        ("put cpu 2024-03-01T10:00:00Z 1 host=a\n", 1, "has no time in seconds"),
        ("cpu 42 1700000000\n", 1, "has no time after the metric"),
        (POINTS + "put cpu 1700000000 1 host\n", 4, "a tag that is not TAG=VALUE"),
        (POINTS + "cpu\n", 4, "is neither"),
        ('["cpu",\n"disk"', 2, "a whole JSON list of names"),
        ('["cpu", 7]', 1, "a whole JSON list of names"),
        ('{"error":{"code":400}}', 1, "a whole JSON list of names"),
        ('["a\\u0000b"]', 1, "a whole JSON list of names"),
        ("Points of March\n" + POINTS, 1, "is neither"),
        (UIDS + POINTS + "put cpu 17000", 10, '"put cpu 17000" has no value'),
        (POINTS.replace("disk", "温度"), 2, "outside ISO-8859-1"),
        (UIDS.replace("metrics cpu", "metrics  cpu"), 3, "begins or ends with white space"),
        (UIDS + "metrics\xa0 a.b:\xa0 [0, 0, 9]\n", 7, "metrics NAME"),
        (UIDS.replace("cpu:", "cpu :"), 3, "begins or ends with white space"),
        (POINTS.replace("disk", "disk\xa0"), 2, "begins or ends with white space"),
        (UIDS.replace("-58]", "-5"), 3, "signed bytes"),
        (UIDS.replace("-58", "198"), 3, "signed bytes"),
        (UIDS.replace("metrics cpu", "INFO closing metrics cpu"), 3, "metrics NAME"),
        (UIDS.replace("[0, 1, 2]", "[1, 2]"), 5, "2 bytes"),
        (UIDS.replace("idle", "cpu"), 5, "already has the UID 0x0000C6"),
        (UIDS.replace("[0, 1, 2]", "[0, 0, -58]"), 5, "has this UID too"),
        pytest.param(POINTS.encode("utf-16"), 1, "UTF-8", id="UTF-16"),
    ],
    ids=lambda value: "" if "\n" in str(value) else None,
)
def test_a_damaged_line_is_never_skipped(inventory, content, line, cause):
    assert_failed(inventory(content, flags=JSON), 2, "input", f"1.txt:{line}:", cause)


def test_a_gzip_cut_short_gives_no_partial_count(inventory):
    result = inventory(gzip.compress(POINTS.encode() * 100)[:-12])
    assert (result.status, result.stdout) == (2, "")
    assert "1.txt: its gzip data is damaged or cut short" in result.stderr


def test_an_empty_file(inventory):
    assert_failed(inventory("", flags=JSON), 2, "input", "1.txt: it lists no metric")


def test_an_endless_line(inventory):
    assert_failed(inventory(POINTS + "x" * (2 << 20), flags=JSON), 2, "limit", "1.txt:4:", "1 MiB")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", ""])
def test_a_line_of_exactly_the_limit(inventory, line_end):
    longest = "put disk 1700000000 1 host=".ljust(1 << 20, "h")
    assert inventory(POINTS + longest + line_end).stdout == COUNTED.replace("disk,1", "disk,2")
    assert_failed(inventory(POINTS + longest + "h" + line_end, flags=JSON), 2, "limit", "1.txt:4:")


def test_control_characters_are_escaped_and_read_back(inventory):
    names = ["a\x9b2J", "b\x7f", r"c\x9B", r"d\x41", r"e\x5C"]
    written = inventory("".join(f"put {name} 1 1 a=b\n" for name in names)).stdout
    assert written.replace("\n", "").isprintable()
    assert [row["metric"] for row in inventory(written, flags=JSON).json["inventory"]] == names


KINDS = {
    "points": (POINTS, {"cpu": 2, "disk": 1}),
    "uid grep": (UIDS, {"cpu": None, "idle": None}),
    "CSV": ("metric;load\ncpu;7\ndisk;3\n", {"cpu": 7, "disk": 3}),
    "CSV with blanks": ("metric load rank note\ncpu 7 12 a=b\n", {"cpu": 7}),
    "names": ("cpu\nversion\n", {"cpu": None, "version": None}),
    "/api/suggest": ('["app.errors","app.hits"]', {"app.errors": None, "app.hits": None}),
    "/api/suggest, saved twice by an editor": (
        '\ufeff[\r\n  "caf\\u00e9",\r\n  "a\\/b"\r\n]\r\n[]["c"]',
        {"café": None, "a/b": None, "c": None},
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_verb_and_the_flag_read_the_same_files(inventory, plan, kind):
    content, loads = KINDS[kind]
    listed = inventory(content, flags=JSON).json["inventory"]
    assert {row["metric"]: row["load"] for row in listed} == loads

    plan.write("metrics.csv", inventory(content).stdout)
    flags = ("--assign-uids", "--regions", 1, "--format", "spec", "--inventory")
    assert plan.run(None, *flags, "1.txt").stdout == plan.run(None, *flags, "metrics.csv").stdout
    assert set(plan(None, *flags[:3], "--inventory", "1.txt").uids) == set(loads)


def test_files_of_every_kind_merge(inventory, plan):
    files = ("metric,load,uid\ncpu,0.5,\n,4,0x000102\n", POINTS, '["disk","new"]', UIDS)
    merged = "metric,load,uid\ncpu,25,0x0000C6\nidle,40,0x000102\ndisk,10,\nnew,0,\n"
    assert inventory(*files).stdout == merged

    plan.write("merged.csv", merged)
    flags = ("--assign-uids", "--regions", 2, "--format", "spec")
    each = [f"--inventory={number}.txt" for number in range(1, 5)]
    frozen = plan.run(None, *flags, *each)
    assert (frozen.status, frozen.stdout) == (
        0,
        plan.run(None, *flags, "--inventory", "merged.csv").stdout,
    )


def test_loads_of_very_different_size_merge(inventory):
    result = inventory("metric,load\na,9e20\n", "metric,load\na,9e20\nb,0.001\n")
    assert result.stdout == "metric,load,uid\na,180000000000,\nb,1,\n"


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("metric,uid\ncpu,0x000002\n", 'metric "cpu" has another UID in 1.txt:2'),
        ("metric,uid\nmem,0x000001\n", "the metric on line 2 of 1.txt has this UID too"),
        ("mem\nmem\n", "on line 1 too"),
    ],
)
def test_files_that_disagree(inventory, second, cause):
    result = inventory("metric,uid\ncpu,0x000001\n", second, flags=JSON)
    assert_failed(result, 2, "input", "2.txt:2:", cause)


@pytest.mark.parametrize(
    ("content", "severity", "row"),
    [
        ("metric,load\nsum,100\ncpu,50\nmem,50\n", "warning", '1.txt:2: "sum"'),
        ("metric,load\ncpu,50\nmem,50\nTotal,100\n", "note", '1.txt:4: "Total"'),
        ("name\ncpu\n", "note", '1.txt:1: "name"'),
        ("metric\ncpu\nmetric\n", "note", '1.txt:3: "metric"'),
        ("\n\nmem\nmetric,load\ncpu,5\n", "note", '1.txt:3: "mem"'),
        (UIDS + "app.hits\n", "note", '1.txt:7: "app.hits"'),
    ],
    ids=["sum", "total", "header", "repeated header", "title", "among UIDs"],
)
def test_a_skipped_row_that_could_be_a_metric(inventory, content, severity, row):
    assert row in findings_of(inventory(content, flags=JSON), severity)["row-skipped"]
    assert row in inventory(content).stderr


def test_titles_and_logs_that_could_be_no_metric(inventory):
    files = (
        "Write load\nmetric,load\ncpu,5\nmetric,load\nmem,5\n,10\n",
        "metric\ncpu\n",
        LOG + UIDS,
    )
    result = inventory(*files, flags=JSON)
    assert (result.status, result.json["findings"]) == (0, []), result


def test_a_suggestion_of_the_default_length(inventory):
    result = inventory(json.dumps([f"m{number}" for number in range(25)]), flags=JSON)
    assert "max=" in findings_of(result, "note")["list-cut-short"]
