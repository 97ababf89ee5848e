"""Kerberos, TLS and rights on the direct route."""

import pytest

from localhbase import Profile
from localhbase.kdc import SUPERUSER
from support.jobs import InstallationJob
from support.outcomes import JSON, assert_failed
from support.protobuf import field
from support.proxy import Answer
from support.rpc_proxy import RpcProxy
from support.specs import table, tables


def test_kerberos_from_a_ticket_cache_and_from_a_keytab(presplit, secured, tmp_path, table_name):
    job = InstallationJob(tmp_path, table_name())
    admin = secured.cluster.kdc.user(SUPERUSER)
    no_ticket = {"KRB5CCNAME": "MEMORY:empty"}
    keytab = ("--keytab", admin.keytab, "--principal", admin.principal)

    created = secured.run(presplit, "create", job.spec, "--protection", "privacy")
    verified = secured.run(presplit, "verify", job.spec, *keytab, env=no_ticket)
    without = secured.run(presplit, "verify", job.spec, env=no_ticket)

    assert (created.status, verified.status) == (0, 0), (created, verified)
    job.check(secured.oracle)
    assert_failed(without, 1, "authentication", "kinit")


@pytest.mark.parametrize(
    ("offered", "more"),
    [("authentication", "integrity"), ("integrity", "privacy")],
)
@pytest.mark.long
def test_a_lower_protection_serves_unless_more_is_asked_for(
    presplit, own_cluster, tmp_path, table_name, offered, more
):
    stand = own_cluster(Profile(secured=True, protection=offered))
    job = InstallationJob(tmp_path, table_name())

    refused = stand.run(presplit, "create", job.spec, "--protection", more)
    created = stand.run(presplit, "create", job.spec, "--protection", offered)

    assert_failed(refused, 1, "authentication", f"only {offered}")
    assert (created.status, created.json["changed"]) == (0, True), created
    job.check(stand.oracle)


def test_kerberos_without_zookeeper_and_inside_tls(presplit, secured, job):
    flags = ("--server", secured.cluster.rpc_url, "--kerberos", *secured.tls_flags(), *JSON)

    result = presplit(
        "create", job.spec, *flags, env=secured.cluster.kdc.user(SUPERUSER).environment
    )

    assert result.status == 0, result
    job.check(secured.oracle)


def test_a_secured_cluster_says_that_it_wants_kerberos(presplit, secured, job):
    for address in (secured.cluster.zk_url, secured.cluster.rpc_url):
        result = presplit("create", job.spec, "--server", address, *JSON)

        assert_failed(result, 1, "authentication", "--kerberos")


def test_a_wrong_service_is_named(presplit, secured, job):
    for service in ("nobody", "thrift"):
        result = secured.run(presplit, "create", job.spec, "--service", service)

        assert_failed(result, 1, "authentication", "--service")


def test_there_is_no_fall_back_from_kerberos_or_tls(presplit, secured, plain, job):
    create = ("create", job.spec, "--server", plain.cluster.zk_url, *JSON)

    signed = presplit(*create, "--kerberos", env=secured.cluster.kdc.user(SUPERUSER).environment)
    encrypted = presplit(*create, *secured.tls_flags())

    assert_failed(signed, 1, "authentication", "does not use Kerberos")
    assert_failed(encrypted, 1, "tls")
    assert not plain.oracle.exists(job.table)


def test_tls_with_a_client_certificate(presplit, tls_only, tmp_path, table_name):
    job = InstallationJob(tmp_path, table_name())

    result = tls_only.run(presplit, "create", job.spec)

    assert result.status == 0, result
    job.check(tls_only.oracle)


def test_what_a_tls_cluster_misses_is_named(presplit, tls_only, job):
    create = ("create", job.spec, "--server", tls_only.cluster.zk_url, *JSON)
    authority = ("--ca-file", tls_only.cluster.certificates.ca)

    assert_failed(presplit(*create), 1, "tls", "--tls")
    assert_failed(presplit(*create, "--tls"), 1, "tls", "--ca-file")
    assert_failed(presplit(*create, "--tls", *authority), 1, "tls", "--cert-file")
    assert not tls_only.oracle.exists(job.table)


def test_a_dry_run_names_the_grant_that_is_missing(presplit, secured, secured_namespace, spec):
    name = f"{secured_namespace}:events"
    path = spec(tables(table(name)))
    reader = secured.user("R", namespace=secured_namespace)

    refused = secured.run(presplit, "create", path, "--dry-run", user=reader)
    secured.oracle.grant(reader.name, "C", namespace=secured_namespace)
    allowed = secured.run(presplit, "create", path, "--dry-run", user=reader)
    created = secured.run(presplit, "create", path, user=reader)

    assert_failed(refused, 1, "access-denied", f"create {name}", f"'C', '@{secured_namespace}'")
    assert (allowed.status, created.status) == (0, 0), (allowed, created)
    assert secured.oracle.is_enabled(name)


def test_a_missing_right_stops_the_run_before_its_first_write(
    presplit, secured, secured_namespace, spec, table_name
):
    other = table_name()
    path = spec(tables(table(f"{secured_namespace}:events"), table(f"{other}:events")))

    result = secured.run(
        presplit, "create", path, user=secured.user("C", namespace=secured_namespace)
    )

    assert_failed(result, 1, "access-denied", f"create the namespace {other}", "'A'")
    assert not secured.oracle.exists(f"{secured_namespace}:events")


def test_the_masters_list_is_not_believed_under_another_authorizer(presplit, plain, job):
    """With Apache Ranger the master answers from its own list of grants, which is empty."""

    def deny_all(call):
        if call.method == "HasUserPermissions":
            return Answer([call.replying(field(1, 0) * 2)])
        return None

    with RpcProxy(plain, deny_all) as front:
        result = presplit("create", job.spec, *front.flags, *JSON)

    assert result.status == 0, result
    job.check(plain.oracle)
