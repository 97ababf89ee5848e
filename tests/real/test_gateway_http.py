"""HTTP and HTTPS gateways: certificates, headers, and the proxies in front of them."""

import subprocess

import pytest

from support.messages import http_response
from support.outcomes import JSON, assert_failed
from support.proxy import Answer

SECRET = "s3cr3t-t0k3n"


@pytest.fixture
def dry_run(presplit, job):
    """Fails the test if any output holds the secret."""

    def run(url, *flags, env=None):
        result = presplit(
            "create", job.spec, "--dry-run", "-v", "--server", url, *flags, *JSON, env=env
        )
        assert SECRET not in result.stdout + result.stderr
        return result

    return run


def test_an_untrusted_certificate(dry_run, gateway):
    server = gateway("https")

    for flags in ([], ["--ca-file", server.certificates.unrelated_ca]):
        assert_failed(dry_run(server.url, *flags), 1, "tls", "is not trusted", "--ca-file")


def test_a_certificate_for_another_host(dry_run, gateway):
    server = gateway("https")

    result = dry_run(f"https://127.0.0.1:{server.port}", "--ca-file", server.certificates.ca)

    assert_failed(result, 1, "tls", "is for another host")


def test_a_ca_file_without_certificates(dry_run, gateway, job):
    result = dry_run(gateway("https").url, "--ca-file", job.spec)

    assert_failed(result, 1, "tls", "--ca-file must hold PEM certificates")


def test_a_missing_or_untrusted_client_certificate(dry_run, gateway):
    server = gateway("https-client-cert")
    files = server.certificates
    stranger = ["--cert-file", files.unrelated_ca, "--key-file", files.unrelated_ca_key]

    for flags in ([], stranger):
        result = dry_run(server.url, "--ca-file", files.ca, *flags)
        assert_failed(result, 1, "tls", "client certificate", "--cert-file")


def test_an_encrypted_key(dry_run, gateway, tmp_path):
    server = gateway("https-client-cert")
    files = server.certificates
    key = tmp_path / "encrypted.key"
    encrypt = ["-aes128", "-in", files.client_key, "-out", key, "-passout", f"pass:{SECRET}"]
    subprocess.run(["openssl", "pkey", *encrypt], check=True)
    flags = ["--ca-file", files.ca, "--cert-file", files.client_certificate, "--key-file", key]

    def run(password):
        return dry_run(server.url, *flags, env={"HBASE_PRESPLIT_KEY_PASSWORD": password})

    assert run(SECRET).status == 0
    for password in (None, SECRET + "x"):
        assert_failed(run(password), 1, "tls", "HBASE_PRESPLIT_KEY_PASSWORD")


def test_headers_and_path_go_with_every_call(dry_run, gateway, proxy, spec):
    front = proxy(to=gateway("http").url)
    headers = spec(f"X-Token: {SECRET}\r\n\r\nX-Tenant: a\r\n".encode(), "headers")

    result = dry_run(
        f"{front.url}/hbase?key={SECRET}",
        *("--headers-file", headers),
        env={"HBASE_PRESPLIT_HEADERS": f"X-Key: {SECRET}\nX-Zone: b"},
    )

    assert result.status == 0, result
    assert len(front.calls) > 1
    for call in front.calls:
        first, *lines = call.request.partition(b"\r\n\r\n")[0].decode().split("\r\n")
        assert first == f"POST /hbase?key={SECRET} HTTP/1.1"
        assert set(lines) >= {f"X-Token: {SECRET}", "X-Tenant: a", f"X-Key: {SECRET}", "X-Zone: b"}


def test_a_bad_header_is_not_quoted(dry_run, gateway):
    result = dry_run(gateway("http").url, env={"HBASE_PRESPLIT_HEADERS": f"Bearer {SECRET}"})

    assert_failed(result, 2, "usage", '"Name: value"')


@pytest.mark.parametrize(
    ("http_status", "status", "code", "words"),
    [
        (200, 1, "protocol", "it is not Thrift"),
        (302, 1, "wrong-gateway", "a redirect that we do not follow"),
        (401, 1, "authentication", "--headers-file"),
        (403, 1, "access-denied", "--headers-file"),
        (404, 1, "wrong-gateway", "port and path"),
        (413, 1, "refused", "body limit"),
        (500, 1, "refused", "its log says why"),
        (503, 4, "connection-lost", "HTTP 503"),
    ],
)
def test_an_error_page_is_explained_and_not_quoted(
    dry_run, gateway, proxy, http_status, status, code, words
):
    elsewhere = proxy(to=gateway("http").url)

    def echo(call):
        return Answer([http_response(http_status, call.request, f"Location: {elsewhere.url}/")])

    front = proxy(echo, to=gateway("http").url)
    secret = {"HBASE_PRESPLIT_HEADERS": f"X-Token: {SECRET}"}

    assert_failed(dry_run(front.url, "--timeout", "1s", env=secret), status, code, words)
    assert elsewhere.connections == 0


def test_proxy_variables_are_ignored(dry_run, gateway, proxy):
    server = gateway("http")
    other = proxy(to=server.url)

    result = dry_run(server.url, env={"http_proxy": other.url, "ALL_PROXY": other.url})

    assert result.status == 0, result
    assert other.connections == 0


def test_do_as_needs_the_gateway_to_allow_it(dry_run, gateway):
    result = dry_run(gateway("http").url, "--do-as", "alice")

    assert_failed(result, 1, "access-denied", "hbase.thrift.support.proxyuser")
