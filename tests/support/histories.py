"""An OpenTSDB table with rows at the keys where HBase's row filter has been known to slip."""

import random

from .installation import HOUR, Installation, row_key
from .oracle import Oracle

_AWKWARD_UIDS = (1, 0x7F, 0x80, 0xFF, 0x100, 0x1FF, 0xFFFF, 0x10000, 0x7FFFFF, 0xFFFFFE, 0xFFFFFF)
_HOURS = 40


def write_history(
    oracle: Oracle, site: Installation, latest: int, buckets: int = 0
) -> dict[str, int]:
    """Makes the tables, and returns the series of each UID in the last two hours."""
    draws = random.Random(latest // HOUR % 7)
    uids = sorted({*_AWKWARD_UIDS, *(draws.randrange(1, 600) for _ in range(60))})
    salts = [bytes([bucket]) for bucket in range(buckets)] or [b""]
    site.create_tables([salts[-1] + b"\0\0\x80", salts[-1] + b"\0\1\0" + latest.to_bytes(4)])
    loads, keys = {}, []
    for uid in uids:
        age, series = draws.choice((0, 0, 1, 2, 30)), draws.randrange(1, 4)
        hours = [latest - back * HOUR for back in range(age, _HOURS)]
        keys += [row_key(uid, at, n, salts[n % len(salts)]) for at in hours for n in range(series)]
        if age < 2:
            loads[f"0x{uid:06X}"] = series
    draws.shuffle(keys)
    oracle.put_rows(site.tsdb.data_table, keys[::2])
    oracle.flush(site.tsdb.data_table)
    oracle.put_rows(site.tsdb.data_table, keys[1::2])
    return loads
