"""HBase itself: ZooKeeper, a master and the region servers, in one JVM."""

import re
from pathlib import Path

from .cache import locked
from .errors import LocalHBaseError
from .gateway import Gateway
from .jars import hbase_jars
from .java import Settings, java_command, write_hbase_configuration
from .ports import LOOPBACK
from .workspace import Workspace

REGION_SERVERS = 3

_MASTER_CLASS = "org.apache.hadoop.hbase.master.HMaster"
_NEVER_MS = 2**31 - 1


class Cluster:
    """A handle on the cluster of a workspace, whichever process started it."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.service = workspace.service("hbase")

    @property
    def running(self) -> bool:
        return self.service.running

    @property
    def server(self) -> str:
        """The URL of the default gateway."""
        return self.default_gateway.url

    @property
    def default_gateway(self) -> Gateway:
        return Gateway(self, "binary")

    @property
    def zookeeper(self) -> str:
        return f"{LOOPBACK}:{self.service.port}"

    @property
    def jmx_addresses(self) -> list[str]:
        """HOST:PORT of each region server's web page, which serves /jmx."""
        ports = re.findall(r"Jetty bound to port (\d+)", self.service.log())
        return [f"{LOOPBACK}:{port}" for port in ports]

    def client_settings(self, folder: Path) -> Settings:
        """What a Java client that lives in `folder` needs to reach this cluster."""
        return {
            "hbase.tmp.dir": folder / "tmp",
            "hbase.zookeeper.quorum": LOOPBACK,
            "hbase.zookeeper.property.clientPort": self.service.port,
        }

    def require_running(self) -> None:
        if not self.running:
            folder = self.workspace.folder
            raise LocalHBaseError(
                f"no cluster runs in {folder}; start one with: local-hbase start --dir {folder}"
            )

    def start(self) -> "Cluster":
        """Start an empty cluster and its default gateway; keep whichever runs already."""
        self.workspace.claim()
        with locked(self.workspace.folder / "start.lock"):
            if self.running:
                self.default_gateway.start()
                return self
            self.workspace.clear()
            try:
                self._start_hbase()
                self.default_gateway.start()
            except BaseException:
                self.stop()
                raise
        return self

    def stop(self) -> None:
        """Stop the cluster and everything else in its workspace."""
        self.workspace.stop()

    def _start_hbase(self) -> None:
        folder = self.service.folder
        write_hbase_configuration(folder, self._server_settings())
        # By default /jmx repeats its last answer for ten seconds.
        (folder / "hadoop-metrics2-hbase.properties").write_text("*.periodMillis=100\n")
        java = java_command(folder, hbase_jars().classpath(), _MASTER_CLASS, ["-Xms512m"])
        self.service.start(
            [*java, f"--localRegionServers={REGION_SERVERS}", "start"],
            ready=lambda: "Master has completed initialization" in self.service.log(),
        )

    def _server_settings(self) -> Settings:
        folder = self.service.folder
        return {
            **self.client_settings(folder),
            "hbase.rootdir": f"file://{folder}/data",
            "hbase.zookeeper.property.dataDir": folder / "zookeeper",
            "hbase.cluster.distributed": False,
            # A local file system cannot promise what the default write-ahead log asks for.
            "hbase.unsafe.stream.capability.enforce": False,
            "hbase.wal.provider": "filesystem",
            "hbase.master.hostname": "localhost",
            "hbase.master.ipc.address": LOOPBACK,
            "hbase.master.port": 0,
            "hbase.master.info.port": -1,
            "hbase.unsafe.regionserver.hostname": "localhost",
            "hbase.regionserver.ipc.address": LOOPBACK,
            "hbase.regionserver.port": 0,
            "hbase.regionserver.info.bindAddress": LOOPBACK,
            "hbase.regionserver.info.port": 0,
            # With both bounds the master goes on as soon as the last server reports.
            "hbase.master.wait.on.regionservers.mintostart": REGION_SERVERS,
            "hbase.master.wait.on.regionservers.maxtostart": REGION_SERVERS,
            # Regions must not move between a test's two looks at them.
            "hbase.balancer.period": _NEVER_MS,
            # A region cannot be split or merged again until its compacted files are cleared away.
            "hbase.hfile.compaction.discharger.interval": 2000,
            # The servers share one heap, and each would take a 2 MB chunk for every written store.
            "hbase.hregion.memstore.mslab.enabled": False,
        }
