"""The local cluster is safe to run on a developer's machine."""

import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from localhbase import LocalHBaseError, Workspace
from support import ROOT
from support.listeners import assert_loopback_only, listening_addresses

# Owns a server and a tool, as a test run does. The KDC is the server that starts fastest.
OWNER = """
import sys, threading, time
from localhbase import Kdc, temporary_workspace
from localhbase.tools import run_tool

with temporary_workspace() as workspace:
    Kdc(workspace).start()
    started = workspace.folder / "started"
    tool = ["sh", "-c", 'touch "$0" && exec sleep 60', started]
    threading.Thread(target=run_tool, args=[tool], daemon=True).start()
    while not started.exists():
        time.sleep(0.01)
    print(workspace.folder, flush=True)
    sys.exit(int(input()))
"""


def children(pid):
    return subprocess.check_output(["pgrep", "--parent", str(pid)], text=True).split()


def is_alive(pid):
    """An orphan stays a zombie where init does not collect it, as in many containers."""
    try:
        return "\nState:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def test_everything_listens_on_loopback_only(cluster, workspace, gateway):
    gateway("spnego")
    gateway("https-client-cert")

    assert workspace.service("kdc").running
    assert len(cluster.jmx_addresses) == 3
    expected = {cluster.zookeeper, *cluster.jmx_addresses}
    assert expected <= set(listening_addresses(cluster.service.pid))
    assert_loopback_only(cluster.workspace)
    assert_loopback_only(workspace)


def test_a_stopped_gateway_leaves_no_process(own_gateway):
    gateway = own_gateway().start()
    pid = gateway.service.pid
    assert listening_addresses(pid) == [f"127.0.0.1:{gateway.port}"]

    gateway.stop()

    assert not gateway.running
    assert not Path(f"/proc/{pid}").exists()


@pytest.mark.parametrize(
    "end",
    [
        pytest.param(lambda owner: owner.communicate("0\n"), id="success"),
        pytest.param(lambda owner: owner.communicate("1\n"), id="failure"),
        pytest.param(lambda owner: owner.send_signal(signal.SIGTERM), id="SIGTERM"),
        pytest.param(lambda owner: owner.send_signal(signal.SIGKILL), id="SIGKILL"),
    ],
)
def test_nothing_outlives_the_owner_of_a_workspace(end):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", OWNER], cwd=ROOT / "scripts", **pipes) as owner:
        folder = Path(owner.stdout.readline().strip())
        started = children(owner.pid)
        assert len(started) == 3, "the reaper, the server and the tool"
        end(owner)
        owner.wait(10)

    deadline = time.monotonic() + 10
    while any(map(is_alive, started)) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not any(map(is_alive, started))
    assert not folder.exists()


def test_a_folder_with_other_files_is_refused(tmp_path):
    (tmp_path / "notes.txt").touch()

    with pytest.raises(LocalHBaseError, match="holds other files"):
        Workspace(tmp_path).claim()


def start(cluster, *options):
    command = [ROOT / "scripts" / "local-hbase", "start", "--dir", cluster.workspace.folder]
    return subprocess.run([*command, *options], capture_output=True, text=True, check=False)


def test_start_prints_each_way_to_a_running_cluster(cluster):
    exports = shlex.split(start(cluster, "--no-gateway").stdout)

    assert dict(word.split("=") for word in exports if word != "export") == {
        "HBASE_PRESPLIT_SERVER": cluster.zk_url,
        "LOCAL_HBASE_ZK": cluster.zk_url,
        "LOCAL_HBASE_RPC": cluster.rpc_url,
        "LOCAL_HBASE_CONF": str(cluster.conf_dir),
        "LOCAL_HBASE_DIR": str(cluster.workspace.folder),
    }


def test_start_refuses_a_running_cluster_of_another_kind(cluster):
    refused = start(cluster, "--default-timers")

    assert refused.returncode == 1
    assert "another kind" in refused.stderr
    assert cluster.running
