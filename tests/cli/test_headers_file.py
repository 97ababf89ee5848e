"""--headers-file as people save it, seen by a server on loopback that refuses every request."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from support.outcomes import JSON, assert_failed

CLEAN = "X-Tenant: a\nAuthorization: Bearer made:up\n"


@pytest.fixture
def send(plan):
    """send(content) gives the run, and the headers of each request that it made."""
    requests = []

    class Refuser(BaseHTTPRequestHandler):
        def do_POST(self):  # noqa: N802
            requests.append(self.headers)
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(403)

    with HTTPServer(("127.0.0.1", 0), Refuser) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def run(content):
            plan.write("headers.txt", content)
            flags = ("--server", f"http://127.0.0.1:{server.server_port}", *JSON)
            return plan.verb("export", "--headers-file", "headers.txt", *flags), requests

        yield run
        server.shutdown()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "# staging\n\n" + CLEAN.replace("\n", " \t\n  "),
    ],
    ids=["no last line end", "saved on Windows", "comments and padding"],
)
def test_other_ways_to_save_headers(send, content):
    _, requests = send(content)
    assert (requests[0]["X-Tenant"], requests[0]["Authorization"]) == ("a", "Bearer made:up")


@pytest.mark.parametrize("line", ["X-Key=secret", "X-Key : secret", '"X-Key: secret"'])
def test_a_bad_line_is_named_but_neither_shown_nor_sent(send, line):
    result, requests = send(f"# staging\n{CLEAN}{line}\n")
    assert_failed(result, 2, "usage", "headers.txt:4:", '"Name: value"')
    assert "secret" not in result.stdout + result.stderr
    assert requests == []
