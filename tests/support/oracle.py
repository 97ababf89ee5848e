"""Read and change HBase through its own Java client, which shares no code with the product.

Keys, qualifiers and cell values are bytes. Settings go by HBase's names and are stored as text:
`{"TTL": 3600}`. Every change is complete when its method returns.

To add calls, put a class in java/ as Oracle.java describes, and use `oracle.call("Class.method")`.
"""

from .oracle_background import BackgroundCalls, Mover, Writer
from .oracle_process import OracleError
from .oracle_regions import Region, RegionCalls, RegionLoad
from .oracle_rows import Cell, RowCalls
from .oracle_servers import ServerCalls
from .oracle_tables import Descriptor, TableCalls

__all__ = ["Cell", "Descriptor", "Mover", "Oracle", "OracleError", "Region", "RegionLoad", "Writer"]


class Oracle(TableCalls, RegionCalls, RowCalls, ServerCalls, BackgroundCalls):
    def rows_per_server(self, table: str, since: int | None = None) -> dict[str, int]:
        """By HOST:PORT, for every live server. `since` is as for `rows_per_region`."""
        counts = dict.fromkeys(self.servers(), 0)
        rows = self.rows_per_region(table, since)
        for region, count in zip(self.regions(table), rows, strict=True):
            assert region.server, f"no server has {region} open"
            counts[region.server] += count
        return counts
