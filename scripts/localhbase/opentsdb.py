"""The real OpenTSDB: its daemon (the TSD) and its command-line tools."""

import http.client
import json
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from .cluster import Cluster
from .errors import LocalHBaseError
from .jars import OPENTSDB_JARS
from .java import Settings, java_command, setting_text
from .ports import LOOPBACK
from .tools import tied_to_caller
from .workspace import Workspace

_LOGBACK = """\
<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%d{ISO8601} %-5level [%thread] %logger{0}: %msg%n</pattern></encoder>
  </appender>
  <logger name="org.apache.zookeeper" level="ERROR"/>
  <root level="INFO"><appender-ref ref="console"/></root>
</configuration>
"""
_TIMEOUT = 300


class OpenTsdb:
    """One installation: `config` is its opentsdb.conf, written at once from `settings`.

    Its tables must exist before the TSD starts or a tool runs.
    """

    def __init__(
        self,
        cluster: Cluster,
        settings: Settings | None = None,
        *,
        workspace: Workspace | None = None,
        name: str = "opentsdb",
    ) -> None:
        cluster.require_running()
        workspace = workspace or cluster.workspace
        workspace.claim()
        self.service = workspace.service(name)
        self.port = self.service.port
        folder = self.service.folder
        everything: Settings = {
            "tsd.http.staticroot": folder / "static",
            "tsd.http.cachedir": folder / "cache",
            "tsd.storage.hbase.zk_quorum": cluster.zookeeper,
            # By default each synchronous write waits a second for others to join it.
            "hbase.rpcs.buffered_flush_interval": 20,
            **(settings or {}),
            "tsd.network.bind": LOOPBACK,
            "tsd.network.port": self.port,
        }
        self.settings = {key: setting_text(value) for key, value in everything.items()}
        self.config = folder / "opentsdb.conf"
        self.config.write_text(
            "".join(f"{key} = {value}\n" for key, value in self.settings.items()),
            encoding="latin-1",
        )
        (folder / "logback.xml").write_text(_LOGBACK)
        for subfolder in ("static", "cache"):
            (folder / subfolder).mkdir(exist_ok=True)

    @property
    def data_table(self) -> str:
        return self.settings.get("tsd.storage.hbase.data_table", "tsdb")

    @property
    def uid_table(self) -> str:
        return self.settings.get("tsd.storage.hbase.uid_table", "tsdb-uid")

    @property
    def tree_table(self) -> str:
        return self.settings.get("tsd.storage.hbase.tree_table", "tsdb-tree")

    @property
    def meta_table(self) -> str:
        return self.settings.get("tsd.storage.hbase.meta_table", "tsdb-meta")

    def start(self) -> "OpenTsdb":
        """Start the TSD unless it runs."""
        with self.service.start_lock():
            if not self.service.running:
                self.service.start(self.command("TSDMain"))
        return self

    def stop(self) -> None:
        self.service.stop()

    def request(self, path: str, body: object = None) -> Any:
        """Call the TSD's HTTP API: a POST of `body` as JSON, or without one a GET."""
        with closing(http.client.HTTPConnection(LOOPBACK, self.port, _TIMEOUT)) as connection:
            if body is None:
                connection.request("GET", path)
            else:
                connection.request("POST", path, json.dumps(body))
            response = connection.getresponse()
            text = response.read().decode()
        if response.status >= http.HTTPStatus.BAD_REQUEST:
            raise LocalHBaseError(f"the TSD answered {path} with {response.status}: {text[:2000]}")
        return json.loads(text) if text else None

    def put(self, points: Iterable[tuple[str, int, float, Mapping[str, str]]]) -> None:
        """Write (metric, time, value, tags) through the TSD; return once HBase has them."""
        fields = ("metric", "timestamp", "value", "tags")
        self.request(
            "/api/put?sync&details", [dict(zip(fields, point, strict=True)) for point in points]
        )

    def query(self, metric: str, start: int, end: int) -> list[dict[str, Any]]:
        """Each series of a metric, with its `tags` and its points in `dps`."""
        queries = [{"metric": metric, "aggregator": "none"}]
        return list(self.request("/api/query", {"start": start, "end": end, "queries": queries}))

    def uid(self, *arguments: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        """`tsdb uid`, as in `assign metrics NAME...`, `grep metrics .` or `fsck`."""
        # The tool ignores the configured width.
        width = self.settings.get("tsd.storage.uid.width.metric", "3")
        return self.tool("UidManager", f"--idwidth={width}", *arguments, check=check)

    def import_files(self, *files: Path, check: bool = True) -> subprocess.CompletedProcess[str]:
        """`tsdb import`."""
        return self.tool("TextImporter", *map(str, files), check=check)

    def command(self, tool: str, *arguments: str) -> list[str]:
        """The command line of a class in net.opentsdb.tools."""
        classpath = OPENTSDB_JARS.classpath()
        java = java_command(self.service.folder, classpath, f"net.opentsdb.tools.{tool}")
        return [*java, f"--config={self.config}", *arguments]

    def tool(
        self, tool: str, *arguments: str, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Run a tool to its end. Its log lines are mixed into `stdout`, as its users see them."""
        result = subprocess.run(
            tied_to_caller(self.command(tool, *arguments)),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=_TIMEOUT,
            check=False,
        )
        if check and result.returncode != 0:
            output = result.stdout[-2000:] + result.stderr[-2000:]
            raise LocalHBaseError(f"OpenTSDB's {tool} exited {result.returncode}:\n{output}")
        return result
