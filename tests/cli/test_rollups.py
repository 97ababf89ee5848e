"""OpenTSDB's rules for its rollup JSON, and where that file is found."""

import json

import pytest

CONF = "tsd.storage.salt.width = 1\ntsd.rollups.enable = true\ntsd.rollups.config = {}\n"
FLAGS = ("--opentsdb-conf", "opentsdb.conf")
RAW = {"table": "tsdb", "preAggregationTable": "tsdb", "interval": "1m", "rowSpan": "1h"}


def config(interval="1h", span="1d", ids=None, raw=None, **more):
    rollup = {"table": "r", "preAggregationTable": "p", "interval": interval, "rowSpan": span}
    intervals = [RAW | {"defaultInterval": True} | (raw or {}), rollup | more]
    return json.dumps(
        {"aggregationIds": {"sum": 0} if ids is None else ids, "intervals": intervals}
    )


@pytest.fixture
def warnings(plan):
    def of(text):
        plan.write("opentsdb.conf", CONF.format("rollups.json"))
        plan.write("rollups.json", text)
        return plan(None, *FLAGS).warnings

    return of


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (config("1d", "30d"), 'interval 2: "rowSpan" must be a number of hours, 1d, 1n'),
        (config("1h", "1w"), '"rowSpan" must be'),
        (config("1d", "1m"), "1n (a month)"),
        (config("1s", "0h"), '"rowSpan" must be'),
        (config("1h", None), '"rowSpan" must be'),
        (config("5m", "3h"), "1h or an even number"),
        (config("1d", "1d"), "1d holds 1 of 1d"),
        (config("121m", "1d"), "1d holds 11 of 121m"),
        (config("11s", "1d"), "1d holds 7854 of 11s"),
        (config("1h", "1y"), "1y holds 8784 of 1h"),
        (config("500ms", "1h"), "at least a second"),
        (config("60", "1h"), '"interval" must be a number and one of the units'),
        (config(60, "1h"), '"interval" must be'),
        (config("0h"), '"interval" must be'),
        (config("1hour"), '"interval" must be'),
        (config(None), '"interval" must be'),
        (config("1m", "1d"), "earlier one has"),
        (config(delaySla="soon"), '"delaySla" must be'),
        (config(defaultInterval=True), "but 2 have"),
        (config(raw={"defaultInterval": False}), "but 0 have"),
        (config(ids={}), '"aggregationIds"'),
        (config(ids={"total": 0}), 'no aggregator "total"'),
        (config(ids={"sum": None}), "an ID of its own"),
        (config(ids={"sum": 128}), "from 0 to 127"),
        (config(ids={"sum": 1, "max": 1}), "an ID of its own"),
    ],
)
def test_what_keeps_a_tsd_from_starting(warnings, text, cause):
    found = warnings(text)
    assert list(found) == ["rollup-rejected"]
    assert cause in found["rollup-rejected"]


@pytest.mark.parametrize(
    "text",
    [
        config("2h", "1D"),
        config("12s", "1d"),
        config("10m", "6h"),
        config("1d", "1n"),
        config("1n", "1y"),
        config("1000ms", "1h"),
        config(delaySla="2d", ids={"SUM": 0, "count": "1", "p99": 127, "max": 2.0}),
        config(raw={"defaultInterval": "true"}),
    ],
)
def test_what_a_tsd_takes(warnings, text):
    assert warnings(text) == {}


def test_an_interval_of_two_parts_is_misread(warnings):
    assert "the first number and the last letter" in warnings(config("2h30m"))["conf-misread"]


@pytest.mark.parametrize("path", ["/opt/image/rollups.json", "conf/rollups.json"])
def test_a_path_that_holds_only_where_the_tsd_runs(plan, path):
    plan.write("opentsdb.conf", CONF.format(path))
    plan.write("here.json", config())
    plan.refuses(None, "opentsdb.conf:3:", path, "--rollup-config FILE", flags=FLAGS)
    assert {"r", "p"} < set(plan(None, *FLAGS, "--rollup-config", "here.json", "--strict").tables)


def test_the_flag_must_change_something(plan):
    flag = ("--rollup-config", "here.json")
    plan.write("opentsdb.conf", "tsd.storage.salt.width = 1")
    plan.refuses(None, "tsd.rollups.enable", flags=(*FLAGS, *flag), code="usage")
    plan.refuses("opentsdb = { salt_width = 1; };", "--opentsdb-conf", flags=flag, code="usage")
