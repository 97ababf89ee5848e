"""Each kind of test cluster is what it claims to be, and listens on loopback only."""

import pytest

from support.listeners import assert_loopback_only


@pytest.mark.route("thrift")
def test_the_secured_cluster_holds_users_to_their_rights(
    secured, presplit, route, spec, table_name
):
    namespace = table_name()
    secured.oracle.create_namespace(namespace)
    path = spec(f'tables = ({{ name = "{namespace}:t"; families = ("t"); }});')

    refused = secured.run(presplit, "create", path, route=route, user=secured.user())
    creator = secured.user("C", namespace=namespace)
    allowed = secured.run(presplit, "create", path, route=route, user=creator)

    assert refused.json["error"]["code"] == "access-denied"
    assert allowed.status == 0
    assert_loopback_only(secured.cluster.workspace)


def test_the_tls_cluster_serves_a_client_with_a_certificate(tls_only):
    assert len(tls_only.oracle.servers()) == 3
    assert_loopback_only(tls_only.cluster.workspace)


@pytest.mark.long
def test_a_group_keeps_its_table_through_a_failover(failover, table_name):
    oracle, table = failover.oracle, table_name()
    oracle.create_table(table, splits=[b"a", b"b"])
    master, chosen = oracle.active_master(), oracle.servers()[0]

    with oracle.server_group("one", [chosen]):
        oracle.move_to_group(table, "one")
        failover.cluster.kill_active_master()
        failover.cluster.restore_masters()

        assert {master, oracle.active_master()} == set(failover.cluster.masters)
        assert {region.server for region in oracle.regions(table)} == {chosen}
    oracle.drop(table)
    assert_loopback_only(failover.cluster.workspace)
