"""SASL and SPNEGO, with a real KDC."""

import socket

import pytest

from localhbase.ports import LOOPBACK
from support.outcomes import JSON, assert_failed

LEVELS = ["authentication", "integrity", "privacy"]
both_kinds = pytest.mark.parametrize("mode", ["sasl-privacy", "spnego"])


@pytest.fixture
def create(presplit, gateway, kdc, job):
    """With a ticket, unless `env` says otherwise."""

    def run(mode, *flags, **env):
        arguments = ("create", job.spec, "--server", gateway(mode).url, *flags, *JSON)
        return presplit(*arguments, env=kdc.client_environment() | env)

    return run


@both_kinds
def test_a_keytab_needs_no_ticket_and_leaves_none(create, kdc, oracle, job, tmp_path, mode):
    cache = tmp_path / "tickets"

    result = create(mode, "--keytab", kdc.client_keytab, KRB5CCNAME=f"FILE:{cache}")

    assert result.status == 0, result
    job.check(oracle)
    assert not cache.exists()


@both_kinds
def test_the_principal_must_be_in_the_keytab(create, kdc, mode):
    login = ("--dry-run", "--keytab", kdc.client_keytab, "--principal")

    assert create(mode, *login, kdc.client_principal).status == 0
    assert_failed(create(mode, *login, "nobody"), 1, "authentication", "--keytab and --principal")


@both_kinds
def test_no_ticket(create, tmp_path, mode):
    result = create(mode, "--kerberos", KRB5CCNAME=f"FILE:{tmp_path}/none")

    assert_failed(result, 1, "authentication", "no Kerberos ticket", "kinit")


@both_kinds
def test_a_plain_client_is_told_to_use_kerberos(create, mode):
    assert_failed(create(mode), 1, "authentication", "asks for Kerberos", "--kerberos")


@pytest.mark.parametrize(
    ("mode", "service", "words"),
    [
        ("sasl-privacy", "nobody", "not found in Kerberos database"),
        ("sasl-privacy", "HTTP", "turned down our Kerberos ticket"),
        ("spnego", "nobody", "not found in Kerberos database"),
        ("spnego", "hbase", "turned down our Kerberos ticket"),
    ],
)
def test_another_service(create, mode, service, words):
    result = create(mode, "--kerberos", "--service", service)

    assert_failed(result, 1, "authentication", words, "--service")


@pytest.mark.parametrize("mode", ["binary", "framed", "compact", "hsha", "http"])
def test_there_is_no_fall_back_to_plain(presplit, gateway, kdc, oracle, job, mode):
    url = gateway(mode).url.replace(LOOPBACK, "localhost")

    result = presplit(
        "create", job.spec, "--server", url, "--kerberos", *JSON, env=kdc.client_environment()
    )

    assert_failed(result, 1, "wrong-gateway", "without Kerberos", "we do not fall back")
    assert not oracle.exists(job.table)


@pytest.mark.parametrize("offered", LEVELS)
def test_protection_is_the_least_that_is_accepted(create, offered):
    for wanted in LEVELS:
        result = create(f"sasl-{offered}", "--dry-run", "--protection", wanted)

        if LEVELS.index(wanted) <= LEVELS.index(offered):
            assert result.status == 0, result
            assert result.json["server"].endswith(f"(Kerberos, {offered})")
        else:
            assert_failed(result, 1, "authentication", f"offers only {offered}")


def test_messages_longer_than_a_sasl_buffer(presplit, gateway, oracle, spec, table_name):
    server = gateway("sasl-privacy")
    name = table_name()
    note = "0123456789" * 20_000
    family = 'families = ({ name = "f"; });'
    path = spec(f'tables = ({{ name = "{name}"; {family} attributes = ["note={note}"]; }});')

    assert presplit("create", path, "--kerberos", env=server.client_environment()).status == 0
    assert oracle.describe(name).values["note"] == note


def test_do_as(create, cluster, job):
    result = create("spnego", "--kerberos", "--do-as", "alice")

    assert result.status == 0, result
    assert f"Client=alice//{LOOPBACK} create '{job.table}'" in cluster.service.log()


def test_a_silent_kdc_does_not_outlast_the_timeout(create, kdc, spec):
    with socket.create_server((LOOPBACK, 0)) as silent:
        address = f"{LOOPBACK}:{silent.getsockname()[1]}"
        config = kdc.config.read_text().replace(f"{LOOPBACK}:{kdc.service.port}", address)

        result = create(
            *("sasl-privacy", "--keytab", kdc.client_keytab, "--timeout", "1s"),
            KRB5_CONFIG=spec(config, "krb5.conf"),
        )

    assert_failed(result, 4, "unreachable", "the KDC gave no answer")


@pytest.mark.parametrize(("mode", "name"), [("sasl-privacy", "hbase"), ("spnego", "HTTP")])
def test_a_gateway_behind_a_load_balancer(presplit, gateway, kdc, job, mode, name):
    """The balancer has a name of its own, for which the KDC knows no principal."""
    url = gateway(mode).url.replace("localhost", "balancer.localhost")

    def dry_run(*flags):
        address = ("--server", url, "--resolve", f"balancer.localhost={LOOPBACK}", "--kerberos")
        arguments = ("create", job.spec, "--dry-run", *address, *flags, *JSON)
        return presplit(*arguments, env=kdc.client_environment())

    assert_failed(dry_run(), 1, "authentication", "--service NAME/HOST[@REALM]")
    for principal in (f"{name}/localhost", f"{name}/localhost@{kdc.realm}"):
        result = dry_run("--service", principal)
        assert result.status == 0, result
