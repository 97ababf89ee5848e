"""SIGINT and SIGTERM end a run wherever it waits, long before its timeout."""

import signal
import socket

import pytest

from localhbase.ports import LOOPBACK
from support.jobs import InstallationJob, TableJob
from support.outcomes import JSON, assert_failed
from support.proxy import End, Fault, Moment, at

PATIENT = ("--timeout", "1h", "--wait", "1h", *JSON)
STALL = Fault(Moment.AFTER, End.STALL, lasting=True)

either_signal = pytest.mark.parametrize(
    "number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name
)


@pytest.fixture
def interrupt(presplit, gateway, proxy):
    """Signals a `create` once the reply to the first `method` has stalled."""

    def run(job, method, number=signal.SIGINT, mode="binary"):
        front = proxy(at(method, 1, STALL), to=gateway(mode).url)
        process = presplit.start("create", job.spec, "--server", front.url, *PATIENT)
        assert front.struck.wait(60), process.stderr_so_far()
        process.send_signal(number)
        return process.wait(timeout=20)

    return run


@pytest.mark.parametrize("mode", ["binary", "http"])
@pytest.mark.parametrize("method", ["getThriftServerType", "isTableEnabled"])
def test_before_any_write(interrupt, oracle, tmp_path, table_name, method, mode):
    job = TableJob(tmp_path, table_name())

    result = interrupt(job, method, mode=mode)

    assert_failed(result, 4, "interrupted")
    assert not result.json["changed"], result
    assert "will still finish" not in result.stderr, result
    assert not oracle.exists(job.table)


@either_signal
def test_while_hbase_creates(interrupt, presplit, cluster, oracle, tmp_path, table_name, number):
    job = TableJob(tmp_path, table_name(), regions=30)

    result = interrupt(job, "isTableDisabled", number)

    assert_failed(result, 4, "interrupted", f"HBase will still finish creating {job.table}")
    assert result.json["changed"], result
    assert presplit("verify", job.spec, "--server", cluster.server).status == 0
    assert len(oracle.regions(job.table)) == 30


def test_while_uids_are_pinned(interrupt, presplit, cluster, oracle, tmp_path, table_name):
    job = InstallationJob(tmp_path, table_name())

    result = interrupt(job, "checkAndPut", signal.SIGTERM)

    assert_failed(result, 4, "interrupted", "0 of 2 UIDs are pinned", "a rerun does the rest")
    assert presplit("create", job.spec, "--server", cluster.server).status == 0
    job.check(oracle)


def test_while_waiting_for_a_gateway(presplit, tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind((LOOPBACK, 0))
        server = f"{LOOPBACK}:{not_listening.getsockname()[1]}"
        run = presplit.start("create", TableJob(tmp_path, "t").spec, "--server", server, *PATIENT)
        run.wait_for_stderr("cannot connect")

        run.send_signal(signal.SIGINT)

        assert_failed(run.wait(timeout=20), 4, "interrupted")
