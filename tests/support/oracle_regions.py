"""The oracle's calls on regions. A region is named by any key that it holds."""

from dataclasses import dataclass

from .oracle_process import OracleProcess

_SPLITTERS = {"hex": "HexStringSplit", "decimal": "DecimalStringSplit", "uniform": "UniformSplit"}


@dataclass(frozen=True)
class Region:
    start: bytes
    end: bytes
    encoded_name: str
    server: str | None  # HOST:PORT, or None when no server has it open


@dataclass(frozen=True)
class RegionLoad:
    """The counts of requests start again from 0 when the region opens."""

    reads: int
    writes: int
    store_files: int
    store_mb: float
    locality: float


class RegionCalls(OracleProcess):
    def regions(self, table: str) -> list[Region]:
        """In key order, without replicas."""
        return [
            Region(
                bytes.fromhex(region["start"]),
                bytes.fromhex(region["end"]),
                region["encodedName"],
                region["server"],
            )
            for region in self.call("regions", table=table)
        ]

    def start_keys(self, table: str) -> list[bytes]:
        return [region.start for region in self.regions(table)]

    def splits(self, table: str) -> list[bytes]:
        """The start keys without the first, empty one."""
        return self.start_keys(table)[1:]

    def split(self, table: str, key: bytes) -> None:
        """Add a boundary at `key`."""
        self.call("split", table=table, key=key)

    def merge(self, table: str, boundary: bytes) -> None:
        """Remove a boundary, by merging the regions on its two sides."""
        self.call("merge", table=table, key=boundary)

    def move(self, table: str, key: bytes, server: str) -> None:
        """Move the region that holds `key` to a server, given as HOST:PORT."""
        self.call("move", table=table, key=key, server=server)

    def region_loads(self, table: str) -> list[RegionLoad | None]:
        """What each region's server says of it now, in key order; None for a closed one."""
        fields = ("reads", "writes", "storeFiles", "storeMb", "locality")
        loads = self.call("regionLoads", table=table)
        return [RegionLoad(*(load[field] for field in fields)) if load else None for load in loads]

    def regions_in_transition(self, table: str) -> list[str]:
        """Their encoded names."""
        return list(self.call("regionsInTransition", table=table))

    def major_compact(self, table: str) -> None:
        """Flush the table and rewrite its files, which discards what has expired."""
        self.call("majorCompact", table=table)

    def unassign(self, table: str, key: bytes = b"") -> None:
        """Close the region that holds `key`."""
        self.call("unassign", table=table, key=key)

    def assign(self, table: str, key: bytes = b"") -> None:
        self.call("assign", table=table, key=key)

    def region_splitter(
        self, rule: str, regions: int, first: str | None = None, last: str | None = None
    ) -> list[bytes]:
        """RegionSplitter's keys for hex, decimal or uniform, with ends as on its command line."""
        keys = self.call(
            "regionSplitter", algorithm=_SPLITTERS[rule], number=regions, first=first, last=last
        )
        return [bytes.fromhex(key) for key in keys]
