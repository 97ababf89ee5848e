"""Every mode of HBase's real gateway: it works, or it is refused before a write with the remedy."""

import re
import socket

import pytest

from localhbase import MODES
from localhbase.gateway import Mode
from localhbase.ports import LOOPBACK
from support.jobs import SPLITS, InstallationJob, TableJob
from support.outcomes import JSON, assert_failed

NON_BLOCKING = ["hsha", "nonblocking", "threadedselector"]
WORKING = [mode for mode in MODES if mode not in (*NON_BLOCKING, "thrift1")]
DIALECTS = {
    "binary": ("--transport", "unframed", "--protocol", "binary"),
    "framed": ("--transport", "framed", "--protocol", "binary"),
    "compact": ("--transport", "unframed", "--protocol", "compact"),
    "framed-compact": ("--transport", "framed", "--protocol", "compact"),
}


def credentials(server):
    mode = MODES[server.mode]
    flags = ["--kerberos"] if mode.kerberos else []
    if mode.scheme == "https":
        flags += ["--ca-file", server.certificates.ca]
    if mode.client_certificate:
        flags += ["--cert-file", server.certificates.client_certificate]
        flags += ["--key-file", server.certificates.client_key]
    return flags


def table_with(spec, name, attributes):
    listed = ", ".join(f'"{key}={value}"' for key, value in attributes.items())
    family = 'families = ({ name = "f"; });'
    return spec(f'tables = ({{ name = "{name}"; {family} attributes = [{listed}]; }});')


@pytest.mark.parametrize("mode", WORKING)
def test_create_through(presplit, gateway, oracle, tmp_path, table_name, mode):
    server = gateway(mode)
    job = InstallationJob(tmp_path, table_name())
    arguments = (job.spec, *credentials(server), *JSON)

    created = presplit("create", *arguments, env=server.client_environment())
    again = presplit("create", *arguments, env=server.client_environment())

    assert (created.status, created.json["changed"]) == (0, True), created
    job.check(oracle)
    assert (again.status, again.json["changed"]) == (0, False), again


@pytest.mark.parametrize("mode", NON_BLOCKING)
def test_a_gateway_that_would_corrupt_keys_is_refused_before_any_write(
    presplit, gateway, oracle, tmp_path, table_name, mode
):
    job = InstallationJob(tmp_path, table_name())

    for dry_run in ([], ["--dry-run"]):
        result = presplit("create", job.spec, "--server", gateway(mode).url, *dry_run, *JSON)

        assert_failed(result, 1, "unsafe-gateway", "would corrupt", "-threadpool", "--format shell")
        assert job.namespace not in oracle.namespaces()


@pytest.fixture(scope="module")
def live_job(oracle, tmp_path_factory, table_name):
    job = TableJob(tmp_path_factory.mktemp("live"), table_name())
    family = {"TTL": 3600, "COMPRESSION": "GZ", "colour": "red"}
    settings = {"MAX_FILESIZE": 20 << 30, "owner": "operations"}
    oracle.create_table(job.table, {"t": family}, SPLITS, settings)
    return job


@pytest.mark.parametrize("mode", NON_BLOCKING)
def test_such_a_gateway_can_be_read(presplit, gateway, live_job, mode):
    def answer(url, *arguments):
        result = presplit(*arguments, "--server", url, *JSON)
        assert result.json["error"] is None, result
        return result.status, result.json["tables"]

    url = gateway(mode).url
    assert answer(url, "verify", live_job.spec)[0] == 0
    for arguments in (("export", live_job.table), ("audit", live_job.spec)):
        assert answer(url, *arguments) == answer(gateway("binary").url, *arguments)


def test_such_a_gateway_creates_what_it_cannot_corrupt(presplit, gateway, oracle, spec, table_name):
    name = table_name()
    path = spec(f'tables = ({{ name = "{name}"; families = ({{ name = "f"; ttl = "1h"; }}); }});')

    assert presplit("create", path, "--server", gateway("hsha").url).status == 0
    assert oracle.describe(name).families["f"].values["TTL"] == "3600"


def test_a_framed_gateway_gets_no_empty_attribute(presplit, gateway, oracle, spec, table_name):
    """No frame can start inside an empty value, so the gateway would store garbage for it."""
    name = table_name()
    path = table_with(spec, name, {"note": ""})

    result = presplit("create", path, "--server", gateway("framed").url, *JSON)

    assert_failed(result, 2, "input", "neither empty")
    assert not oracle.exists(name)


def test_a_frame_over_the_limit_is_explained(presplit, gateway, oracle, spec, table_name):
    name = table_name()
    path = table_with(spec, name, {"note": "x" * 5000})
    create = ("create", path, "--server", gateway("framed").url, *JSON)

    result = presplit(*create, "--frame-limit", "4K")

    assert_failed(result, 1, "unsafe-gateway", "max_frame_size_in_mb", "--frame-limit")
    assert not oracle.exists(name)
    assert presplit(*create, "--frame-limit", "8K").status == 0
    assert oracle.describe(name).values["note"] == "x" * 5000


def test_the_default_frame_limit_is_that_of_hbase(presplit, gateway, oracle, spec, table_name):
    name = table_name()
    path = table_with(spec, name, {"note": "x" * (2 << 20)})
    create = ("create", path, "--server", gateway("framed").url, *JSON)

    assert_failed(presplit(*create), 1, "unsafe-gateway", "drops one over 2M")
    # Told of a limit that the gateway does not have, it finds the connection closed.
    assert presplit(*create, "--frame-limit", "4M", "--timeout", "1s").status == 4
    assert not oracle.exists(name)


def test_thrift1_is_refused_with_a_command_that_starts_beside_it(
    presplit, gateway, own_gateway, oracle, job, monkeypatch
):
    refused = presplit("create", job.spec, "--server", gateway("thrift1").url, *JSON)

    assert_failed(refused, 1, "wrong-gateway", "Thrift1", "hbase+zk://")
    assert not oracle.exists(job.table)

    command = re.search("`hbase thrift2 start -p PORT (.*)`", refused.json["error"]["message"])
    monkeypatch.setitem(MODES, "advised", Mode(tuple(command[1].split())))
    # Both kinds of gateway have the same web port, which the first has taken.
    with socket.create_server((LOOPBACK, 0)) as taken:
        web = {
            "hbase.thrift.info.bindAddress": LOOPBACK,
            "hbase.thrift.info.port": taken.getsockname()[1],
        }
        advised = own_gateway("advised", settings=web).start()

        assert presplit("create", job.spec, "--server", advised.url).status == 0
    job.check(oracle)


@pytest.mark.parametrize("mode", DIALECTS)
def test_flags_name_the_dialect(presplit, gateway, live_job, mode):
    for told, flags in DIALECTS.items():
        result = presplit("verify", live_job.spec, "--server", gateway(mode).url, *flags, *JSON)

        if told == mode:
            assert result.status == 0, result
        else:
            assert_failed(result, 1, "wrong-gateway", " ".join(DIALECTS[mode]))


@pytest.mark.parametrize(
    ("mode", "scheme", "right_scheme"),
    [
        ("binary", "http", "thrift"),
        ("binary", "https", "thrift"),
        ("framed-compact", "http", "thrift"),
        ("http", "thrift", "http"),
        ("http", "https", "http"),
        ("https", "thrift", "https"),
        ("https", "http", "https"),
    ],
)
def test_a_wrong_scheme_is_named_and_not_worked_around(
    presplit, gateway, oracle, job, mode, scheme, right_scheme
):
    authority = f"localhost:{gateway(mode).port}"

    result = presplit("create", job.spec, "--server", f"{scheme}://{authority}", *JSON)

    assert_failed(result, 1, "wrong-gateway", f"use --server {right_scheme}://{authority}")
    assert not oracle.exists(job.table)
