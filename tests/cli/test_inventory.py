"""`inventory` on import files, `put` lines and the output of `tsdb uid grep`. All is made up."""

import gzip

import pytest

from support.outcomes import JSON, assert_failed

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
        (POINTS + "put cpu 17000", 4, "is neither"),
        (POINTS + "put cpu 1700000000 1\n", 4, "TAG=VALUE"),
        ("Points of March\n" + POINTS, 1, "is neither"),
        (COUNTED, 1, "is neither"),
        (UIDS + POINTS + "put cpu 17000", 10, '"put cpu 17000" is neither'),
        (POINTS.replace("disk", "温度"), 2, "outside ISO-8859-1"),
        (UIDS.replace("metrics cpu", "metrics  cpu"), 3, "begins or ends with white space"),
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
