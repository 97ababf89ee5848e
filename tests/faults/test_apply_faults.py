"""`apply` is killed, loses replies, races with itself, and meets other people's alters."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from support import proxy as thrift
from support import rpc_proxy
from support.applying import DAY, differences, stored_values
from support.outcomes import JSON
from support.proxy import End, Fault, Moment
from support.specs import findings_of, keys_split, states_of

ALTERS = {
    "thrift": ("modifyColumnFamily", "addColumnFamily", "modifyTable"),
    "rpc": ("ModifyColumn", "AddColumn", "ModifyTable"),
}
READS_OF_A_DESCRIPTOR = ("getTableDescriptor", "getTableDescriptors", "GetTableDescriptors")
ROWS = [b"a", b"h", b"p", b"z"]


class Job:
    """A table with rows, and a spec that asks for each kind of change that the route can make."""

    def __init__(self, oracle, spec, name, route):
        self.oracle, self.name = oracle, name
        self.cuts = [b"g", b"n"] if route == "rpc" else [b"n"]
        oracle.create_table(name, {"t": {"TTL": DAY}, "theirs": {}}, [b"n"])
        oracle.put_rows(name, ROWS)
        self.before = stored_values(oracle, name)
        text = f"""tables = ({{ name = "{name}"; settings = {{ max_filesize = "20G"; }};
            families = ({{ name = "t"; ttl = "2d"; }}, {{ name = "new"; }});
            split = {{ {keys_split(self.cuts)} }}; }});"""
        self.spec = spec(text, f"{name}.cfg")

    def check(self):
        changed = differences(self.before, stored_values(self.oracle, self.name))
        assert changed["new", False, b"VERSIONS"] == b"1"
        assert {place: value for place, value in changed.items() if place[0] != "new"} == {
            ("t", False, b"TTL"): b"172800",
            (None, False, b"MAX_FILESIZE"): b"21474836480",
        }
        assert self.oracle.splits(self.name) == self.cuts
        assert [cell.row for cell in self.oracle.scan(self.name)] == ROWS


@pytest.fixture
def new_job(oracle, spec, table_name, route):
    return lambda: Job(oracle, spec, table_name(), route)


@pytest.fixture
def front(plain, route):
    """front(plan) gives a proxy on the route, and the flags that lead a run through it."""
    with ExitStack() as proxies:

        def make(plan):
            if route == "rpc":
                made = proxies.enter_context(rpc_proxy.RpcProxy(plain, plan))
                return made, (*made.flags, *JSON)
            made = proxies.enter_context(closing(thrift.Proxy(plain.server(route), plan)))
            return made, ("--server", made.url, *JSON)

        yield make


def kill_at(product, front, job, when, moment):
    """Returns whether the run met such a call."""
    fault = Fault(moment, End.STALL, lasting=True)
    proxy, flags = front(lambda call: fault if when(call) else None)
    run = product.start("apply", job.spec, *flags)
    run.wait_until(lambda: proxy.struck.is_set() or not run.running, "the fault or the end")
    if run.running:
        run.kill()
    assert run.wait().status <= 0
    return proxy.struck.is_set()


def check_after_a_kill(online, job):
    """HBase finishes by itself what it had begun, so no region stays closed."""
    assert "region-unassigned" not in findings_of(online("verify", job.spec), "drift")
    rerun = online("apply", job.spec)
    assert rerun.status == 0, rerun


def sweep(product, online, front, new_job, steps):
    jobs = [new_job() for _ in steps]

    def run(job, step):
        struck = kill_at(product, front, job, *step)
        check_after_a_kill(online, job)
        return struck

    with ThreadPoolExecutor(4) as pool:
        struck = list(pool.map(run, jobs, steps))
    for job in jobs:
        job.check()
    return struck


@pytest.mark.long_on("thrift")
def test_killed_at_each_write(presplit, online, front, new_job, route):
    writes = [*ALTERS[route], *(["SplitRegion"] if route == "rpc" else [])]
    steps = [(lambda call, write=write: call.method == write, Moment.AFTER) for write in writes]

    assert all(sweep(presplit, online, front, new_job, steps))


@pytest.mark.long
def test_killed_at_each_call(presplit, online, front, new_job, route):
    """Each kind of call is struck before, between and after the writes. The rest are polls."""
    writes = rpc_proxy.WRITES if route == "rpc" else thrift.WRITES
    proxy, flags = front(lambda _: None)
    assert presplit("apply", new_job().spec, *flags).status == 0

    def namer():
        seen, lock = [], threading.Lock()

        def name(call):
            with lock:
                seen.append(call.method)
                return call.method, sum(method in writes for method in seen)

        return name

    def at(step):
        name = namer()
        return lambda call: name(call) == step

    calls = dict.fromkeys(map(namer(), proxy.calls))
    steps = [(at(call), Moment.AFTER) for call in calls]
    steps += [(at(call), Moment.BEFORE) for call in calls if call[0] in writes]
    struck = sweep(presplit, online, front, new_job, steps)
    assert sum(struck) >= len(steps) * 0.8


@pytest.mark.parametrize("moment", [Moment.BEFORE, Moment.AFTER], ids=["request", "reply"])
def test_a_lost_message_is_outlasted(presplit, front, new_job, route, moment):
    job, fault = new_job(), Fault(moment, End.RESET)
    proxy, flags = front(
        lambda call: fault if call.method in ALTERS[route] and call.number == 1 else None
    )

    result = presplit("apply", job.spec, *flags)

    assert (result.status, result.json["changed"], states_of(result)) == (0, True, ["changed"])
    assert set(ALTERS[route]) <= {call.method for call in proxy.delivered(*ALTERS[route])}
    job.check()


def test_racing_runs_converge(presplit, plain, new_job, route):
    job = new_job()

    runs = [plain.start(presplit, "apply", job.spec, route=route) for _ in range(4)]

    results = [run.wait() for run in runs]
    assert [result for result in results if result.status != 0] == []
    job.check()


def before_the_send(action):
    """Holds back the third and later reads of the descriptor until `action` is done. The run has
    compared twice by then, and one of these is the read that the request is made from."""
    reads, lock = itertools.count(1), threading.Lock()

    def plan(call):
        with lock:
            if call.method in READS_OF_A_DESCRIPTOR and next(reads) == 3:
                action()

    return plan


def test_an_alter_by_someone_else_is_kept(presplit, front, oracle, spec, table_name):
    name = table_name()
    oracle.create_table(name)
    text = f'tables = ({{ name = "{name}"; families = ["t"]; attributes = ["ours=1"]; }});'

    def meddle():
        oracle.add_family(name, "theirs")
        oracle.alter_table(name, {"theirs": "2"})

    result = presplit("apply", spec(text), *front(before_the_send(meddle))[1])

    assert result.status == 0, result
    live = oracle.describe(name)
    assert (sorted(live.families), live.values["ours"], live.values["theirs"]) == (
        ["t", "theirs"],
        "1",
        "2",
    )


def test_a_change_that_has_become_harmful_is_held_back(presplit, front, oracle, new_job):
    job = new_job()
    meddle = before_the_send(lambda: oracle.alter_family(job.name, "t", {"TTL": 9 * DAY}))

    result = presplit("apply", job.spec, *front(meddle)[1])

    assert (result.status, result.json["changed"]) == (3, False), result
    assert "9d -> 2d" in findings_of(result, "drift")["change-not-allowed"]
    assert oracle.describe(job.name).families["t"].values["TTL"] == str(9 * DAY)
