"""The gateway is killed in mid-run."""

import pytest

from support.jobs import InstallationJob, TableJob
from support.outcomes import JSON, assert_failed

REGIONS = 60


@pytest.mark.long
def test_a_run_outlasts_restarts(presplit, own_gateway, proxy, oracle, tmp_path, table_name):
    server = own_gateway().start()
    job = InstallationJob(tmp_path, table_name())
    restart_before = {"createNamespace", "increment"}

    def plan(call):
        if call.method in restart_before:
            restart_before.remove(call.method)
            server.restart()

    result = presplit("create", job.spec, "--server", proxy(plan, to=server.url).url, *JSON)

    assert result.status == 0, result
    assert not restart_before
    job.check(oracle)


@pytest.mark.long
def test_the_gateway_dies_while_regions_open(presplit, own_gateway, oracle, tmp_path, table_name):
    """With no proxy, so that connections are refused while it is down."""
    server = own_gateway().start()
    job = TableJob(tmp_path, table_name(), REGIONS)
    create = ("create", job.spec, "--server", server.url, *JSON)
    run = presplit.start(*create)
    run.wait_until(lambda: oracle.exists(job.table), "the table exists")

    server.stop()

    assert_failed(presplit(*create), 4, "unreachable", "hbase thrift2 start")
    assert run.running, run.wait()
    server.start()
    result = run.wait()
    assert (result.status, result.json["tables"][0]["state"]) == (0, "created"), result
    assert [key.hex().upper() for key in oracle.splits(job.table)] == (
        result.json["tables"][0]["splits"]
    )
