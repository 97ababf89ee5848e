"""Relays on loopback that make servers seem far away."""

import queue
import socket
import threading
import time
from contextlib import suppress

from localhbase.ports import LOOPBACK


class FarLink:
    """Each byte takes half of the round trip, and a new connection a whole one."""

    def __init__(self, round_trip: float) -> None:
        self._round_trip = round_trip
        self._listeners: list[socket.socket] = []

    def to(self, address: str) -> str:
        """HOST:PORT of a relay to the server at that port of this machine."""
        listener = socket.create_server((LOOPBACK, 0))
        self._listeners.append(listener)
        port = int(address.rpartition(":")[2])
        threading.Thread(target=self._accept, args=(listener, port), daemon=True).start()
        return f"{LOOPBACK}:{listener.getsockname()[1]}"

    def close(self) -> None:
        for listener in self._listeners:
            listener.shutdown(socket.SHUT_RDWR)
            listener.close()

    def _accept(self, listener: socket.socket, port: int) -> None:
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                threading.Thread(target=self._serve, args=(client, port), daemon=True).start()

    def _serve(self, client: socket.socket, port: int) -> None:
        time.sleep(self._round_trip)
        with suppress(OSError), client, socket.create_connection((LOOPBACK, port)) as server:
            for each in (client, server):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._carry, args=(server, client), daemon=True).start()
            self._carry(client, server)

    def _carry(self, source: socket.socket, sink: socket.socket) -> None:
        under_way: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

        def receive() -> None:
            with suppress(OSError):
                while data := source.recv(1 << 16):
                    under_way.put((time.monotonic() + self._round_trip / 2, data))
            under_way.put((0, b""))

        threading.Thread(target=receive, daemon=True).start()
        with suppress(OSError):
            for due, data in iter(under_way.get, (0, b"")):
                time.sleep(max(0, due - time.monotonic()))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)
