"""Tables with a load, as operators find them."""

import hashlib
import time
from collections.abc import Iterable

from .installation import HOUR, Installation, row_key
from .oracle import Oracle


def this_hour() -> int:
    return int(time.time()) // HOUR * HOUR


def uid_cuts(metrics: int, regions: int) -> list[bytes]:
    """Cuts that share the UIDs from 1 to `metrics` evenly."""
    return [(1 + part * metrics // regions).to_bytes(3) for part in range(1, regions)]


def uniform_cuts(regions: int) -> list[bytes]:
    return [(part * (2**64 // regions)).to_bytes(8) for part in range(1, regions)]


def hashed_keys(count: int, prefix: bytes = b"") -> list[bytes]:
    """In the order of their numbers, which is not that of the keys."""
    return [prefix + hashlib.sha256(b"%d" % n).hexdigest()[:12].encode() for n in range(count)]


def write_series(site: Installation, metrics: int, series: int = 2) -> None:
    hour = this_hour()
    site.write_rows(row_key(uid, hour, n) for uid in range(1, metrics + 1) for n in range(series))


def place(oracle: Oracle, table: str, servers: Iterable[str]) -> None:
    """Give the table's regions to these servers, in key order."""
    for region, server in zip(oracle.regions(table), servers, strict=False):
        if region.server != server:
            oracle.move(table, region.start, server)


def occupy_servers(oracle: Oracle, table: str) -> None:
    """Make a table with a region on each server, so that hbase:meta names them all."""
    servers = oracle.servers()
    oracle.create_table(table, splits=[bytes([n]) for n in range(1, len(servers))])
    if len({region.server for region in oracle.regions(table)}) < len(servers):
        place(oracle, table, servers)
