"""Work for `create` that uses every call, with the check that HBase's own client makes of it."""

from pathlib import Path

from .oracle import Oracle

SPLITS = [b"\x00\x01\x2d", b"\x00\x02\x59"]

_TABLE = """
tables = ({{
  name = "{name}";
  families = ({{ name = "t"; ttl = "1h"; compression = "GZ"; attributes = ["colour=red"]; }});
  split = {{ by = "uid"; range = [1, 900]; regions = {regions}; }};
  settings = {{ max_filesize = "20G"; }};
  attributes = ["owner=operations"];
}});
"""

_OPENTSDB = """
opentsdb = {{
  data_table = "{namespace}:data"; uid_table = "{namespace}:uid";
  inventory = "{namespace}.csv"; assign_uids = true;
}};
"""


class TableJob:
    """One table, with binary split keys, settings and attributes."""

    def __init__(self, folder: Path, name: str, regions: int = len(SPLITS) + 1) -> None:
        self.table = name
        self.spec = folder / f"{name.replace(':', '.')}-{regions}.cfg"
        self.spec.write_text(_TABLE.format(name=name, regions=regions))

    def check(self, oracle: Oracle) -> None:
        regions = oracle.regions(self.table)
        assert [region.start for region in regions] == [b"", *SPLITS], self.table
        assert all(region.server for region in regions), self.table
        assert oracle.is_enabled(self.table), self.table
        table = oracle.describe(self.table)
        family = table.families["t"].values
        expected = {"MAX_FILESIZE": str(20 << 30), "owner": "operations"}
        assert table.values.items() >= expected.items(), table.values
        assert (
            family.items() >= {"TTL": "3600", "COMPRESSION": "GZ", "colour": "red"}.items()
        ), family


class InstallationJob(TableJob):
    """OpenTSDB's data and UID tables in a new namespace, and UIDs for its metrics."""

    metrics = (b"cpu", b"disk")

    def __init__(self, folder: Path, namespace: str) -> None:
        super().__init__(folder, f"{namespace}:data")
        self.namespace = namespace
        self.uid_table = f"{namespace}:uid"
        rows = b"".join(metric + b",1\n" for metric in self.metrics)
        (folder / f"{namespace}.csv").write_bytes(b"metric,load\n" + rows)
        self.spec.write_text(_OPENTSDB.format(namespace=namespace) + self.spec.read_text())

    def check(self, oracle: Oracle) -> None:
        super().check(oracle)
        assert oracle.is_enabled(self.uid_table), self.uid_table
        counter, uids, names = self.read_uids(oracle)
        assert uids.keys() == set(self.metrics), uids
        assert names == {uid: name for name, uid in uids.items()}, (uids, names)
        assert max(names) <= counter, (counter, names)

    def read_uids(self, oracle: Oracle) -> tuple[int, dict[bytes, int], dict[int, bytes]]:
        """The counter, the forward cells and the reverse cells."""
        cells = oracle.scan(self.uid_table)
        uids = {cell.row: int.from_bytes(cell.value) for cell in cells if cell.family == "id"}
        names = {int.from_bytes(cell.row): cell.value for cell in cells if cell.family == "name"}
        return uids.pop(b"\0", 0), uids, names
