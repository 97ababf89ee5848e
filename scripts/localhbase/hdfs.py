"""A real HDFS: a NameNode, and a DataNode for each region server."""

from functools import partial

from .jars import hbase_jars
from .java import NODE_NAMES, Settings, java_command, write_hbase_configuration
from .ports import LOOPBACK
from .service import Service, side_by_side
from .tools import run_tool
from .workspace import Workspace

_NAME_NODE_CLASS = "org.apache.hadoop.hdfs.server.namenode.NameNode"
_DATA_NODE_CLASS = "org.apache.hadoop.hdfs.server.datanode.DataNode"
# By default each of these is 0.0.0.0.
_ADDRESSES = (
    "dfs.namenode.http-address",
    "dfs.namenode.https-address",
    "dfs.datanode.address",
    "dfs.datanode.http.address",
    "dfs.datanode.https.address",
    "dfs.datanode.ipc.address",
)


class Hdfs:
    def __init__(self, workspace: Workspace) -> None:
        self._name_node = workspace.service("name-node")
        self._data_nodes = {name: workspace.service(f"data-{name}") for name in NODE_NAMES}

    def client_settings(self) -> Settings:
        url = f"hdfs://{LOOPBACK}:{self._name_node.port}"
        # With one copy of each block, a region that moves loses all its locality.
        return {"fs.defaultFS": url, "hbase.rootdir": f"{url}/hbase", "dfs.replication": 1}

    def node_settings(self, name: str) -> Settings:
        """What a DataNode shares with the region server that goes by the same host name."""
        return {
            "dfs.datanode.hostname": name,
            "dfs.datanode.address": f"{LOOPBACK}:{self._data_nodes[name].port}",
            "hbase.unsafe.regionserver.hostname": name,
        }

    def start(self) -> None:
        """Format it, and return once every DataNode has joined."""
        command = self._configured(self._name_node, _NAME_NODE_CLASS, {})
        run_tool([*command, "-format", "-force"])
        self._name_node.start(command)
        side_by_side(partial(self._start_data_node, name) for name in NODE_NAMES)

    def _start_data_node(self, name: str) -> None:
        node = self._data_nodes[name]
        command = self._configured(node, _DATA_NODE_CLASS, self.node_settings(name))
        node.start(command, ready=lambda: "Successfully sent block report" in node.log())

    def _configured(self, node: Service, main_class: str, own_settings: Settings) -> list[str]:
        everything = {
            **dict.fromkeys(_ADDRESSES, f"{LOOPBACK}:0"),
            **self.client_settings(),
            "hadoop.tmp.dir": node.folder / "data",
            "dfs.namenode.datanode.registration.ip-hostname-check": False,
            **own_settings,
        }
        write_hbase_configuration(node.folder, everything)
        # The jar lacks the web pages, and a node does not start without their folders.
        for page in ("hdfs", "datanode", "static"):
            (node.folder / "webapps" / page).mkdir(parents=True, exist_ok=True)
        return java_command(node.folder, hbase_jars().classpath(), main_class, ["-Xms64m"])
