"""Read and change HBase through its own Java client, which shares no code with the product.

Keys, qualifiers and cell values are bytes. Settings go by HBase's names and are stored as text:
`{"TTL": 3600}`. Every change is complete when its method returns.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from localhbase import Cluster
from localhbase.java import Settings, setting_text

from .oracle_process import OracleError, OracleProcess

__all__ = ["Cell", "Descriptor", "Oracle", "OracleError", "Region"]

_SPLITTERS = {"hex": "HexStringSplit", "decimal": "DecimalStringSplit", "uniform": "UniformSplit"}
_CELLS_PER_PUT = 10_000


class Cell(NamedTuple):
    row: bytes
    family: str
    qualifier: bytes
    value: bytes


@dataclass(frozen=True)
class Region:
    start: bytes
    end: bytes
    encoded_name: str
    server: str | None  # HOST:PORT, or None when no server has it open


@dataclass(frozen=True)
class Descriptor:
    """A table's or a family's settings."""

    values: dict[str, str]  # as stored
    effective: dict[str, Any]  # by getter: getTimeToLive() is "time_to_live"
    configuration: dict[str, str]  # of a family
    families: dict[str, "Descriptor"]  # of a table


class Oracle:
    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self._process = OracleProcess(cluster, folder)
        self._call = self._process.call

    def close(self) -> None:
        self._process.close()

    # Namespaces and tables

    def namespaces(self) -> list[str]:
        return sorted(self._call("namespaces"))

    def create_namespace(self, namespace: str) -> None:
        self._call("createNamespace", namespace=namespace)

    def drop_namespace(self, namespace: str) -> None:
        self._call("dropNamespace", namespace=namespace)

    def tables(self) -> list[str]:
        """Every user table; those in the default namespace have no prefix."""
        return sorted(self._call("tables"))

    def exists(self, table: str) -> bool:
        return bool(self._call("exists", table=table))

    def is_enabled(self, table: str) -> bool:
        return bool(self._call("isEnabled", table=table))

    def describe(self, table: str) -> Descriptor:
        return _descriptor(self._call("describe", table=table))

    def create_table(
        self,
        table: str,
        families: Iterable[str] | Mapping[str, Settings] = ("t",),
        splits: Iterable[bytes] = (),
        settings: Settings | None = None,
    ) -> None:
        if not isinstance(families, Mapping):
            families = {name: {} for name in families}
        self._call(
            "create",
            table=table,
            families={name: _as_text(values) for name, values in families.items()},
            keys=list(splits),
            values=_as_text(settings),
        )

    def alter_table(self, table: str, settings: Settings) -> None:
        self._call("alterTable", table=table, values=_as_text(settings))

    def alter_family(self, table: str, family: str, settings: Settings) -> None:
        self._call("alterFamily", table=table, family=family, values=_as_text(settings))

    def add_family(self, table: str, family: str, settings: Settings | None = None) -> None:
        self._call("addFamily", table=table, family=family, values=_as_text(settings))

    def drop_family(self, table: str, family: str) -> None:
        self._call("dropFamily", table=table, family=family)

    def disable(self, table: str) -> None:
        self._call("disable", table=table)

    def enable(self, table: str) -> None:
        self._call("enable", table=table)

    def flush(self, table: str) -> None:
        self._call("flush", table=table)

    def drop(self, table: str) -> None:
        self._call("drop", table=table)

    def drop_containing(self, text: str) -> None:
        """Drop every table and namespace whose name contains `text`."""
        self._call("dropContaining", text=text)

    # Regions

    def regions(self, table: str) -> list[Region]:
        """In key order, without replicas."""
        return [
            Region(
                bytes.fromhex(region["start"]),
                bytes.fromhex(region["end"]),
                region["encodedName"],
                region["server"],
            )
            for region in self._call("regions", table=table)
        ]

    def start_keys(self, table: str) -> list[bytes]:
        return [region.start for region in self.regions(table)]

    def splits(self, table: str) -> list[bytes]:
        """The start keys without the first, empty one."""
        return self.start_keys(table)[1:]

    def split(self, table: str, key: bytes) -> None:
        """Add a boundary at `key`."""
        self._call("split", table=table, key=key)

    def merge(self, table: str, boundary: bytes) -> None:
        """Remove a boundary, by merging the regions on its two sides."""
        self._call("merge", table=table, key=boundary)

    def unassign(self, table: str, key: bytes = b"") -> None:
        """Close the region that holds `key`."""
        self._call("unassign", table=table, key=key)

    def assign(self, table: str, key: bytes = b"") -> None:
        self._call("assign", table=table, key=key)

    def region_splitter(
        self, rule: str, regions: int, first: str | None = None, last: str | None = None
    ) -> list[bytes]:
        """RegionSplitter's keys for hex, decimal or uniform, with ends as on its command line."""
        keys = self._call(
            "regionSplitter", algorithm=_SPLITTERS[rule], number=regions, first=first, last=last
        )
        return [bytes.fromhex(key) for key in keys]

    # Rows

    def put(self, table: str, cells: Iterable[tuple[bytes, str, bytes, bytes]]) -> None:
        """Write any number of (row, family, qualifier, value)."""
        remaining = (Cell(*cell)._asdict() for cell in cells)
        while batch := list(islice(remaining, _CELLS_PER_PUT)):
            self._call("put", table=table, cells=batch)

    def get(self, table: str, row: bytes) -> dict[tuple[str, bytes], bytes]:
        """The row's values by (family, qualifier); empty if there is no such row."""
        cells = map(_cell, self._call("get", table=table, key=row))
        return {(cell.family, cell.qualifier): cell.value for cell in cells}

    def scan(self, table: str, start: bytes = b"", stop: bytes = b"", limit: int = 0) -> list[Cell]:
        """The cells of the rows from `start` to before `stop`; `limit` counts rows."""
        cells = self._call("scan", table=table, key=start, stop=stop, number=limit)
        return [_cell(cell) for cell in cells]

    def delete(
        self, table: str, row: bytes, family: str | None = None, qualifier: bytes | None = None
    ) -> None:
        """Delete a row, a family of it, or one column."""
        self._call("delete", table=table, key=row, family=family, qualifier=qualifier)

    def increment(self, table: str, row: bytes, family: str, qualifier: bytes, by: int = 1) -> int:
        """Return the counter's new value."""
        column = {"family": family, "qualifier": qualifier}
        return int(self._call("increment", table=table, key=row, number=by, **column))

    def rows_per_region(self, table: str) -> list[int]:
        return list(self._call("rowsPerRegion", table=table))


def _as_text(settings: Settings | None) -> dict[str, str]:
    return {name: setting_text(value) for name, value in (settings or {}).items()}


def _cell(fields: Mapping[str, str]) -> Cell:
    row, qualifier, value = (bytes.fromhex(fields[key]) for key in ("row", "qualifier", "value"))
    return Cell(row, fields["family"], qualifier, value)


def _descriptor(fields: Mapping[str, Any]) -> Descriptor:
    def decode(text: str) -> str:
        return bytes.fromhex(text).decode(errors="surrogateescape")

    def snake_case(getter: str) -> str:
        return "_".join(re.findall(r"[A-Z][a-z]+|[A-Z]+(?![a-z])", getter)).lower()

    return Descriptor(
        values={decode(key): decode(value) for key, value in fields["values"].items()},
        effective={snake_case(getter): value for getter, value in fields["effective"].items()},
        configuration=fields.get("configuration", {}),
        families={name: _descriptor(family) for name, family in fields.get("families", {}).items()},
    )
