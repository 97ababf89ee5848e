"""Runs that race. A proxy holds each run's first write back until all have come that far."""

import threading
import time

from support.jobs import InstallationJob, TableJob
from support.outcomes import JSON, assert_failed
from support.proxy import WRITES

RUNS = 8


def race(presplit, proxy, specs, at=WRITES):
    start_signal = threading.Event()

    def start(spec):
        arrived = threading.Event()

        def plan(call):
            if call.method in at:
                arrived.set()
                start_signal.wait()

        return arrived, presplit.start("create", spec, "--server", proxy(plan).url, *JSON)

    runners = [start(spec) for spec in specs]
    try:
        for arrived, run in runners:
            run.wait_until(arrived.is_set, "the run is at the start line", timeout=60)
    finally:
        start_signal.set()
    return [run.wait() for _, run in runners]


def assert_all_succeeded(results):
    for result in results:
        assert result.status == 0, result


def test_runs_of_one_spec_all_succeed(presplit, proxy, oracle, tmp_path, table_name):
    job = TableJob(tmp_path, table_name())

    results = race(presplit, proxy, [job.spec] * RUNS)

    assert_all_succeeded(results)
    job.check(oracle)
    # A run does not wait for the gateway's late reply, so more than one may take the credit.
    assert any(result.json["changed"] for result in results), results


def test_runs_that_make_a_namespace_and_uids_all_succeed(
    presplit, proxy, oracle, tmp_path, table_name
):
    job = InstallationJob(tmp_path, table_name())

    results = race(presplit, proxy, [job.spec] * RUNS)

    assert_all_succeeded(results)
    job.check(oracle)


def test_runs_that_reserve_uids_at_once_agree(presplit, proxy, oracle, tmp_path, table_name):
    job = InstallationJob(tmp_path, table_name())

    results = race(presplit, proxy, [job.spec] * RUNS, at=["increment"])

    assert_all_succeeded(results)
    job.check(oracle)


def test_different_specs_have_one_winner(presplit, proxy, oracle, tmp_path, table_name):
    name = table_name()
    # Primes, so that no plan's boundaries are among another's.
    counts = [2, 3, 5, 7, 11, 13, 17, 19]

    results = race(presplit, proxy, [TableJob(tmp_path, name, count).spec for count in counts])

    winner = counts.index(len(oracle.regions(name)))
    assert results[winner].json["tables"][0]["splits"] == [
        key.hex().upper() for key in oracle.splits(name)
    ]
    for index, result in enumerate(results):
        expected = (0, "created", True) if index == winner else (3, "drift", False)
        state = result.json["tables"][0]["state"]
        assert (result.status, state, result.json["changed"]) == expected, result


def lose_namespace(oracle, namespace, until_create=None):
    """A plan under which HBase lists a namespace, but takes no table in it.

    It does so for a moment while another run makes the namespace. Dropping the namespace holds that
    moment for as long as a test needs it.
    """
    oracle.create_namespace(namespace)

    def plan(call):
        if (call.method, call.number) == ("createTable", 1):
            oracle.drop_namespace(namespace)
        elif (call.method, call.number) == ("createTable", until_create):
            oracle.create_namespace(namespace)

    return plan


def test_a_namespace_that_is_still_being_made_is_waited_for(
    presplit, proxy, oracle, tmp_path, table_name
):
    namespace = table_name()
    job = TableJob(tmp_path, f"{namespace}:data")
    front = proxy(lose_namespace(oracle, namespace, until_create=3))

    result = presplit("create", job.spec, "--server", front.url, *JSON)

    assert (result.status, result.json["tables"][0]["state"]) == (0, "created"), result
    assert [call.method for call in front.delivered(*WRITES)] == ["createTable"] * 3
    job.check(oracle)


def test_a_namespace_that_was_dropped_is_made_by_a_rerun(
    presplit, cluster, proxy, oracle, tmp_path, table_name
):
    namespace = table_name()
    job = TableJob(tmp_path, f"{namespace}:data")
    lose = lose_namespace(oracle, namespace)

    def plan(call):
        lose(call)
        # As long as the pause between two creates, so that one is on its way at the deadline.
        if call.method == "createTable":
            time.sleep(0.25)

    result = presplit("create", job.spec, "--server", proxy(plan).url, "--timeout", "4s", *JSON)
    rerun = presplit("create", job.spec, "--server", cluster.server, *JSON)

    assert_failed(result, 4, "not-ready", f"NamespaceNotFoundException: {namespace}", "rerun")
    assert not result.json["changed"], result
    assert (rerun.status, rerun.json["changed"]) == (0, True), rerun
    job.check(oracle)
