"""Runs that race. A proxy holds each run's first write back until all have come that far."""

import threading

from support.jobs import InstallationJob, TableJob
from support.outcomes import JSON
from support.proxy import WRITES

RUNS = 8


def race(presplit, proxy, specs, at=WRITES):
    start_line = threading.Barrier(len(specs), timeout=60)

    def held_once():
        first = threading.Lock()

        def plan(call):
            if call.method in at and first.acquire(blocking=False):
                start_line.wait()

        return plan

    runs = [
        presplit.start("create", path, "--server", proxy(held_once()).url, *JSON) for path in specs
    ]
    results = [run.wait() for run in runs]
    assert not start_line.broken, results
    return results


def test_runs_of_one_spec_all_succeed(presplit, proxy, oracle, tmp_path, table_name):
    job = TableJob(tmp_path, table_name())

    results = race(presplit, proxy, [job.spec] * RUNS)

    assert [result.status for result in results] == [0] * RUNS, results
    job.check(oracle)
    # A run does not wait for the gateway's late reply, so more than one may take the credit.
    assert any(result.json["changed"] for result in results), results


def test_runs_that_make_a_namespace_and_uids_all_succeed(
    presplit, proxy, oracle, tmp_path, table_name
):
    job = InstallationJob(tmp_path, table_name())

    results = race(presplit, proxy, [job.spec] * RUNS)

    assert [result.status for result in results] == [0] * RUNS, results
    job.check(oracle)


def test_runs_that_reserve_uids_at_once_agree(presplit, proxy, oracle, tmp_path, table_name):
    job = InstallationJob(tmp_path, table_name())

    results = race(presplit, proxy, [job.spec] * RUNS, at=["increment"])

    assert [result.status for result in results] == [0] * RUNS, results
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
