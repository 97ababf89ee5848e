"""A proxy on loopback before all of a cluster's servers, which records calls and breaks some.

It carries HBase's own RPC without Kerberos or TLS. A whole session with ZooKeeper counts as one
call, named "ZooKeeper". Plans, faults and `at` are those of the gateway's proxy.

    with RpcProxy(stand, at("CreateTable", 1, Fault(Moment.AFTER, End.RESET))) as front:
        result = presplit("create", spec, *front.flags)
"""

import socket
import struct
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedReader
from typing import Any, Self
from urllib.parse import urlsplit

from localhbase.ports import LOOPBACK

from .presplit import Process, Result
from .protobuf import Message, delimited, field, take_delimited
from .proxy import Answer, End, Fault, Moment
from .stand import Stand

WRITES = (
    *("CreateNamespace", "ModifyNamespace", "CreateTable", "AddColumn", "ModifyColumn"),
    *("ModifyTable", "SplitRegion", "MergeTableRegions", "DispatchMergingRegions", "MoveRegion"),
    *("RunCatalogScan", "CompactRegion", "Mutate"),
)

_PREAMBLE = b"HBas\0\x50"
_CLOSE_SESSION = (-11).to_bytes(4, signed=True)


@dataclass
class RpcCall:
    method: str
    number: int  # among the calls of this method, from 1
    position: int  # among all calls, from 1
    server: str  # as the cluster names it
    call_id: int
    request: bytes  # the message, without its envelope
    delivered: bool = False
    reply: bytes | None = None  # the same of the server's reply; None until then, or if it refused

    def replying(self, message: bytes) -> bytes:
        """A whole reply to this call, for an `Answer`."""
        return framed(delimited(field(1, self.call_id)) + delimited(message))

    def refusing(self, java_class: str, text: str = "") -> Answer:
        """HBase's refusal, with a class below org.apache.hadoop.hbase."""
        name = f"org.apache.hadoop.hbase.{java_class}"
        exception = field(1, name) + field(2, f"{name}: {text}")
        return Answer([framed(delimited(field(1, self.call_id) + field(2, exception)))])


@dataclass(frozen=True)
class Rewrite:
    """The server runs the call, and the client gets what `edit` makes of the reply's message."""

    edit: Callable[[bytes], bytes]


Action = Fault | Answer | Rewrite | None
# It may block, which holds back the later calls of that connection too.
RpcPlan = Callable[[Any], Action]


def framed(payload: bytes) -> bytes:
    return len(payload).to_bytes(4) + payload


def freeze(when: Callable[[RpcCall], bool], moment: Moment = Moment.AFTER) -> RpcPlan:
    """Nothing passes from the first call for which `when` holds. See `kill_when_struck`."""
    return lambda call: Fault(moment, End.STALL, lasting=True) if when(call) else None


class RpcProxy:
    def __init__(self, stand: Stand, plan: RpcPlan = lambda _: None) -> None:
        self.calls: list[RpcCall] = []
        self.struck = threading.Event()  # a fault has happened
        self._plan = plan
        self._lock = threading.Lock()
        self._counts: Counter[str] = Counter()
        self._outage: Fault | None = None
        self._sockets: list[socket.socket] = []

        quorum = urlsplit(stand.cluster.zk_url)
        servers = [*stand.cluster.masters, *stand.oracle.servers()]
        self.url = f"hbase+zk://{self._listen(quorum.netloc, _ZooKeeperRelay)}{quorum.path}"
        self.resolve = [f"--resolve={each}={self._listen(each, _HBaseRelay)}" for each in servers]
        self.flags = ["--server", self.url, *self.resolve]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def delivered(self, *methods: str) -> list[RpcCall]:
        return [call for call in self.calls if call.method in methods and call.delivered]

    def kill_when_struck(self, run: Process) -> Result:
        """Kills the run at the fault. A run that ends without meeting it keeps its own status."""
        run.wait_until(lambda: self.struck.is_set() or not run.running, "the fault or the end")
        if run.running:
            run.kill()
        return run.wait()

    def decide(
        self, method: str, server: str, call_id: int, request: bytes
    ) -> tuple[RpcCall, Action]:
        with self._lock:
            self._counts[method] += 1
            position = len(self.calls) + 1
            call = RpcCall(method, self._counts[method], position, server, call_id, request)
            self.calls.append(call)
        # Outside the lock, so that a plan may hold one call back while others go on.
        action = self._outage or self._plan(call)
        if isinstance(action, Fault) and action.lasting:
            self._outage = Fault(Moment.BEFORE, action.end)
        return call, action

    def _listen(self, server: str, kind: type["_Relay"]) -> str:
        listener = socket.create_server((LOOPBACK, 0), backlog=128)
        self._sockets.append(listener)
        threading.Thread(target=self._accept, args=(listener, server, kind), daemon=True).start()
        return f"{LOOPBACK}:{listener.getsockname()[1]}"

    def _accept(self, listener: socket.socket, server: str, kind: type["_Relay"]) -> None:
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                self._sockets.append(client)
                threading.Thread(target=kind(self, client, server).run, daemon=True).start()


class _Relay:
    """One connection of the product."""

    def __init__(self, proxy: RpcProxy, client: socket.socket, server: str) -> None:
        self.proxy = proxy
        self.client = client
        self.server = server
        self.upstream = socket.socket()
        self.broken = False
        self.sending = threading.Lock()

    def run(self) -> None:
        with suppress(OSError, EOFError), self.client, self.upstream:
            for each in (self.client, self.upstream):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.upstream.connect((LOOPBACK, int(self.server.rpartition(":")[2])))
            with self.client.makefile("rb") as requests:
                self.relay(requests)

    def relay(self, requests: BufferedReader) -> None:
        raise NotImplementedError

    def pass_request(self, call: RpcCall, action: Action, data: bytes) -> None:
        if isinstance(action, Answer):
            with self.sending:
                for piece in action.pieces:
                    self.client.sendall(piece)
            if action.then_close:
                self.strike(End.CLOSE)
        elif isinstance(action, Fault) and action.moment in (Moment.BEFORE, Moment.IN_REQUEST):
            self.upstream.sendall(
                data[: len(data) // 2] if action.moment is Moment.IN_REQUEST else b""
            )
            self.strike(action.end)
        else:
            call.delivered = True
            self.upstream.sendall(data)

    def pass_reply(self, action: Action, data: bytes) -> None:
        with self.sending:
            if self.broken:
                return
            if not isinstance(action, Fault):
                self.client.sendall(data)
                return
            self.client.sendall(data[: len(data) // 2] if action.moment is Moment.IN_REPLY else b"")
            self.strike(action.end)

    def strike(self, end: End) -> None:
        """Shutting the reading side wakes the thread that then closes the socket."""
        self.broken = True
        self.proxy.struck.set()
        if end is End.RESET:
            self.client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        if end is not End.STALL:
            self.client.shutdown(socket.SHUT_RD if end is End.RESET else socket.SHUT_RDWR)


class _ZooKeeperRelay(_Relay):
    def relay(self, requests: BufferedReader) -> None:
        frames = [_read_frame(requests)]
        while frames[-1][4:8] != _CLOSE_SESSION:
            frames.append(_read_frame(requests))
        session = b"".join(map(framed, frames))
        call, action = self.proxy.decide("ZooKeeper", self.server, 0, session)
        self.pass_request(call, action, session)
        if call.delivered:
            with self.upstream.makefile("rb") as replies:
                # The product does not wait for the answer to its closing request.
                call.reply = b"".join(framed(_read_frame(replies)) for _ in frames[:-1])
            self.pass_reply(
                action, action.edit(call.reply) if isinstance(action, Rewrite) else call.reply
            )
        requests.read()


class _HBaseRelay(_Relay):
    def relay(self, requests: BufferedReader) -> None:
        open_calls: dict[int, tuple[RpcCall, Action]] = {}
        preamble = requests.read(len(_PREAMBLE))
        if preamble != _PREAMBLE:
            return
        self.upstream.sendall(preamble + framed(_read_frame(requests)))
        threading.Thread(target=self._relay_replies, args=[open_calls], daemon=True).start()
        try:
            while True:
                frame = _read_frame(requests)
                if self.broken:
                    continue
                header, request = _open_envelope(frame)
                call_id = header.number(1)
                open_calls[call_id] = self.proxy.decide(
                    header[3][0].decode(), self.server, call_id, request
                )
                self.pass_request(*open_calls[call_id], framed(frame))
        finally:
            self.upstream.shutdown(socket.SHUT_RDWR)

    def _relay_replies(self, open_calls: dict[int, tuple[RpcCall, Action]]) -> None:
        with suppress(OSError, EOFError, ValueError), self.upstream.makefile("rb") as replies:
            while True:
                frame = _read_frame(replies)
                header, message = _open_envelope(frame)
                call, action = open_calls.pop(header.number(1), (None, None))
                data = framed(frame)
                if call and not header[2]:
                    call.reply = message
                    if isinstance(action, Rewrite):
                        data = call.replying(action.edit(message))
                self.pass_reply(action, data)
        if not self.broken:
            with suppress(OSError):
                self.client.shutdown(socket.SHUT_RDWR)


def _read_frame(stream: BufferedReader) -> bytes:
    length = stream.read(4)
    payload = stream.read(int.from_bytes(length))
    if len(length) < 4 or len(payload) < int.from_bytes(length):
        raise EOFError
    return payload


def _open_envelope(frame: bytes) -> tuple[Message, bytes]:
    header, end = take_delimited(frame)
    return Message(header), take_delimited(frame, end)[0] if end < len(frame) else b""
