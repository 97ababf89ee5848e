"""G_MESSAGES_DEBUG logs each call to the cluster and its time, and no secret."""

import re

DEBUG = {"G_MESSAGES_DEBUG": "hbase-presplit"}
CALL = re.compile(r"hbase-presplit-DEBUG: .* (\w+): [a-z-]+ in \d+\.\d ms$", re.MULTILINE)


def logged_calls(run):
    return CALL.findall(run.stderr)


def test_each_call_is_logged(presplit, proxy, table_name):
    recorder = proxy()
    flags = ["--table", table_name(), "--uid-range", "9", "--regions", "3", "--format", "json"]

    run = presplit("create", *flags, "--dry-run", "--server", recorder.url, env=DEBUG)

    assert run.json["status"] == "ok"
    assert logged_calls(run) == [call.method for call in recorder.calls] != []


def test_the_log_is_off_by_default_and_on_for_every_route(online, table_name):
    flags = ["--table", table_name(), "--uid-range", "9", "--regions", "3", "--dry-run"]

    assert logged_calls(online("create", *flags)) == []
    assert logged_calls(online("create", *flags, env=DEBUG)) != []


def test_no_secret_is_logged(presplit, gateway, table_name):
    server = gateway("http").url + "/?token=hush"
    secret = {"HBASE_PRESPLIT_HEADERS": "Authorization: Bearer hush"}

    run = presplit("export", table_name(), "--server", server, env=DEBUG | secret)

    assert logged_calls(run)
    assert "hush" not in run.stdout + run.stderr
