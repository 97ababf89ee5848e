"""Choose loopback ports, and see which ones a process listens on."""

import random
import socket
from contextlib import suppress
from pathlib import Path

from .errors import LocalHBaseError

LOOPBACK = "127.0.0.1"

# Below Linux's ephemeral range, so that no outgoing connection takes a stopped server's port.
_CANDIDATES = range(15000, 32768)
_TCP_LISTEN = "0A"
_handed_out: set[int] = set()


def free_port() -> int:
    for port in random.SystemRandom().sample(_CANDIDATES, 200):
        if port not in _handed_out:
            with socket.socket() as probe, suppress(OSError):
                probe.bind((LOOPBACK, port))
                _handed_out.add(port)
                return port
    raise LocalHBaseError(f"found no free port on {LOOPBACK}")


def listening_ports(pid: int) -> set[int]:
    """Read from /proc: a trial connection could not tell whose port it had reached."""
    open_files = set()
    with suppress(OSError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(OSError):
                open_files.add(str(descriptor.readlink()))
    sockets = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:])
    return {
        int(address.partition(":")[2], 16)
        for _, address, _, state, _, _, _, _, _, inode, *_ in sockets
        if state == _TCP_LISTEN and f"socket:[{inode}]" in open_files
    }
