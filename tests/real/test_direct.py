"""Finding a cluster without a gateway, and what is said about each mistake on the way."""

import re
import socket
from contextlib import ExitStack

import pytest

from localhbase.ports import LOOPBACK
from support.jobs import InstallationJob, TableJob
from support.outcomes import JSON, assert_failed
from support.protobuf import field
from support.proxy import Answer
from support.rpc_proxy import WRITES, Rewrite, RpcProxy
from support.specs import states_of, table, tables

TIME = 1_700_000_000


@pytest.fixture(scope="module")
def job(plain, tmp_path_factory, table_name):
    """A table that is in place."""
    made = TableJob(tmp_path_factory.mktemp("direct"), table_name())
    made.spec.write_text(tables(table(made.table)))
    plain.oracle.create_table(made.table)
    return made


@pytest.fixture
def verify(presplit, job):
    return lambda server, *flags: presplit("verify", job.spec, "--server", server, *flags, *JSON)


@pytest.fixture
def dead_port():
    """dead_port(silent=) gives an address that refuses connections, or says nothing."""
    with ExitStack() as sockets:

        def make(*, silent=False):
            held = sockets.enter_context(socket.socket())
            held.bind((LOOPBACK, 0))
            if silent:
                held.listen()
            return f"{LOOPBACK}:{held.getsockname()[1]}"

        yield make


def advised_address(result):
    return re.search(r"--server (\S+)", result.json["error"]["message"])[1]


def test_zookeeper_the_master_and_a_region_server_all_lead_to_the_cluster(verify, plain):
    addresses = [plain.cluster.zk_url, f"{plain.cluster.zk_url}/hbase/", plain.cluster.rpc_url]
    for address in [*addresses, f"hbase+rpc://{plain.oracle.servers()[0]}"]:
        result = verify(address)

        assert (result.status, states_of(result)) == (0, ["unchanged"]), result
        assert f"(master {plain.oracle.active_master()})" in result.json["server"], result


def test_a_wrong_parent_znode_is_answered_with_the_right_one(verify, plain):
    result = verify(f"{plain.cluster.zk_url}/hbase-unsecure")

    assert_failed(result, 1, "wrong-gateway", "no HBase under /hbase-unsecure")
    assert advised_address(result) == f"{plain.cluster.zk_url}/hbase"
    assert verify(advised_address(result)).status == 0


@pytest.mark.parametrize(
    ("scheme", "port", "cause"),
    [
        ("", "zookeeper", "is ZooKeeper"),
        ("hbase+rpc://", "zookeeper", "is ZooKeeper"),
        ("", "master", "is HBase's own RPC port"),
        ("hbase+zk://", "master", "is HBase's own RPC port"),
        ("hbase+zk://", "binary", "is a Thrift gateway"),
        ("hbase+rpc://", "binary", "is a Thrift gateway"),
        ("hbase+zk://", "http", "is a web server"),
        ("hbase+rpc://", "http", "is a web server"),
    ],
)
def test_a_port_of_another_kind_is_named_with_the_address_that_works(
    verify, plain, gateway, scheme, port, cause
):
    own = {"zookeeper": plain.cluster.zookeeper, "master": plain.oracle.active_master()}
    authority = own.get(port) or gateway(port).url.partition("://")[2]

    result = verify(scheme + authority)

    assert_failed(result, 1, "wrong-gateway", cause)
    assert verify(advised_address(result)).status == 0


@pytest.mark.parametrize("scheme", ["hbase+zk", "hbase+rpc"])
def test_dead_members_are_passed_over_and_named(verify, plain, dead_port, scheme):
    refusing, silent = dead_port(), dead_port(silent=True)
    live = plain.cluster.zookeeper if scheme == "hbase+zk" else plain.oracle.active_master()

    result = verify(f"{scheme}://{refusing},{silent},{live}", "--timeout", "1h")

    assert result.status == 0, result
    assert f"no answer from {refusing}, {silent}" in result.json["server"], result


def test_a_quorum_that_is_down_is_named_member_by_member(verify, dead_port):
    refusing, silent = dead_port(), dead_port(silent=True)

    result = verify(f"hbase+zk://{refusing},{silent}", "--timeout", "1s")

    assert_failed(
        result, 4, "unreachable", f"{refusing}: cannot connect", f"{silent}: no answer", "--wait"
    )


def test_an_announced_name_that_does_not_resolve_is_mended_by_resolve(verify, plain):
    """The name is as long as "localhost". Its empty label keeps resolvers off the network."""
    name = "a..docker"

    def rename(session):
        return session.replace(field(1, "localhost"), field(1, name))

    with RpcProxy(
        plain, lambda call: Rewrite(rename) if call.method == "ZooKeeper" else None
    ) as front:
        lost = verify(front.url)
        found = verify(front.url, "--resolve", f"{name}={LOOPBACK}")

    assert_failed(lost, 4, "unreachable", "the master at", f"--resolve {name}=")
    assert found.status == 0, found


def test_an_hbase_without_a_registry_is_sent_to_zookeeper(presplit, job, plain):
    """Before 2.3, a server hangs up on a service that it does not know."""
    hang_up = Answer([], then_close=True)
    registry = ("GetActiveMaster", "GetMetaRegionLocations")
    with RpcProxy(plain, lambda call: hang_up if call.method in registry else None) as front:
        result = presplit(
            "verify", job.spec, "--server", plain.cluster.rpc_url, *front.resolve, *JSON
        )

    assert_failed(result, 1, "wrong-gateway", "2.3", "hbase+zk://")


def test_only_create_writes(presplit, plain, tmp_path, table_name):
    job = InstallationJob(tmp_path, table_name())
    with RpcProxy(plain) as front:
        assert presplit("create", job.spec, "--dry-run", *front.flags).status == 0
        assert presplit("verify", job.spec, *front.flags).status == 3
        assert not front.delivered(*WRITES)

        assert presplit("create", job.spec, *front.flags).status == 0
        written = front.delivered(*WRITES)
        for verb in ("create", "verify", "audit", "inventory"):
            assert presplit(verb, job.spec, *front.flags).status in (0, 3), verb
        assert presplit("export", job.table, *front.flags).status == 0

        assert {call.method for call in written} == {"CreateNamespace", "CreateTable", "Mutate"}
        assert front.delivered(*WRITES) == written
    job.check(plain.oracle)


def test_a_tsd_writes_into_tables_made_and_pinned_with_no_gateway(
    presplit, default_timers, tmp_path
):
    stand = default_timers
    stand.cluster.default_gateway.stop()
    metrics = [f"metric.{number}" for number in range(6)]
    inventory = tmp_path / "metrics.csv"
    inventory.write_text("metric,load\n" + "".join(f"{name},1\n" for name in metrics))

    with stand.opentsdb() as tsdb:
        flags = ("--inventory", inventory, "--assign-uids", "--regions", 3)
        result = presplit("create", "--opentsdb-conf", tsdb.config, *flags, *JSON)
        assert (result.status, result.json["uids"]["written"]) == (0, len(metrics)), result

        tsdb.start()
        tsdb.put((name, TIME, value, {"host": "a"}) for value, name in enumerate(metrics))

        for value, name in enumerate(metrics):
            assert tsdb.query(name, TIME - 1, TIME + 1)[0]["dps"] == {str(TIME): value}
        assert stand.oracle.rows_per_region(tsdb.data_table) == [2, 2, 2]
    stand.oracle.drop_containing(tsdb.data_table.removesuffix("-data"))
