"""The oracle's calls on a table's data. Timestamps are in milliseconds."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, NamedTuple

from .oracle_process import OracleProcess

_CELLS_PER_PUT = 10_000
_CELL_FIELDS = ("row", "family", "qualifier", "value", "timestamp")


class Cell(NamedTuple):
    row: bytes
    family: str
    qualifier: bytes
    value: bytes


class RowCalls(OracleProcess):
    def put(self, table: str, cells: Iterable[tuple[Any, ...]]) -> None:
        """Write any number of (row, family, qualifier, value), each with a timestamp or not."""
        remaining = (dict(zip(_CELL_FIELDS, cell, strict=False)) for cell in cells)
        while batch := list(islice(remaining, _CELLS_PER_PUT)):
            self.call("put", table=table, cells=batch)

    def put_rows(
        self,
        table: str,
        keys: Iterable[bytes],
        *,
        family: str = "t",
        qualifier: bytes = b"\0\0",
        value: bytes = b"\1",
        timestamp: int | None = None,
    ) -> None:
        """Write the same cell to many rows, faster than `put` does."""
        cell = {"family": family, "qualifier": qualifier, "value": value, "timestamp": timestamp}
        remaining = iter(keys)
        while batch := list(islice(remaining, _CELLS_PER_PUT)):
            self.call("putRows", table=table, keys=batch, **cell)

    def get(self, table: str, row: bytes) -> dict[tuple[str, bytes], bytes]:
        """The row's values by (family, qualifier); empty if there is no such row."""
        cells = map(_cell, self.call("get", table=table, key=row))
        return {(cell.family, cell.qualifier): cell.value for cell in cells}

    def scan(self, table: str, start: bytes = b"", stop: bytes = b"", limit: int = 0) -> list[Cell]:
        """The cells of the rows from `start` to before `stop`; `limit` counts rows."""
        cells = self.call("scan", table=table, key=start, stop=stop, number=limit)
        return [_cell(cell) for cell in cells]

    def delete(
        self, table: str, row: bytes, family: str | None = None, qualifier: bytes | None = None
    ) -> None:
        """Delete a row, a family of it, or one column."""
        self.call("delete", table=table, key=row, family=family, qualifier=qualifier)

    def increment(self, table: str, row: bytes, family: str, qualifier: bytes, by: int = 1) -> int:
        """Return the counter's new value."""
        column = {"family": family, "qualifier": qualifier}
        return int(self.call("increment", table=table, key=row, number=by, **column))

    def rows_per_region(self, table: str, since: int | None = None) -> list[int]:
        """In key order. With `since`, only the rows that have a cell from that time on."""
        return list(self.call("rowsPerRegion", table=table, timestamp=since))


def _cell(fields: Mapping[str, Any]) -> Cell:
    row, qualifier, value = (bytes.fromhex(fields[key]) for key in ("row", "qualifier", "value"))
    return Cell(row, fields["family"], qualifier, value)
