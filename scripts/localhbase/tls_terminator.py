"""Demand a client certificate, then relay to a plain server, as a reverse proxy would."""

import argparse
import select
import socket
import ssl
import sys
import threading
from contextlib import suppress

_LOOPBACK = "127.0.0.1"
# More than a TLS record, so that a read leaves nothing decrypted where select cannot see it.
_CHUNK = 1 << 16


def relay(client: ssl.SSLSocket, backend_port: int) -> None:
    with client, suppress(OSError):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            client.do_handshake()
        except ssl.SSLError as error:
            print(f"refused a client: {error}", file=sys.stderr, flush=True)
            drain(client)
            return
        with socket.create_connection((_LOOPBACK, backend_port)) as backend:
            backend.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                for source in select.select([client, backend], [], [])[0]:
                    data = source.recv(_CHUNK)
                    if not data:
                        return
                    (backend if source is client else client).sendall(data)


def drain(client: ssl.SSLSocket) -> None:
    """Closing with unread input would reset the connection before the alert is read."""
    client.shutdown(socket.SHUT_WR)
    client.settimeout(5)
    while client.recv(_CHUNK):
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--port", "--backend-port"):
        parser.add_argument(option, type=int, required=True)
    for option in ("--certificate", "--key", "--client-ca"):
        parser.add_argument(option, required=True)
    options = parser.parse_args()

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(options.certificate, options.key)
    context.load_verify_locations(options.client_ca)
    context.verify_mode = ssl.CERT_REQUIRED
    with socket.create_server((_LOOPBACK, options.port)) as listener:
        while True:
            connection, _ = listener.accept()
            with suppress(OSError):
                client = context.wrap_socket(
                    connection, server_side=True, do_handshake_on_connect=False
                )
                threading.Thread(target=relay, args=(client, options.backend_port)).start()


if __name__ == "__main__":
    main()
