"""The local cluster is safe to run on a developer's machine."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from localhbase import LocalHBaseError, Workspace
from support import ROOT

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


def listening_addresses(pid):
    """The TCP and UDP addresses that a process listens on, according to `ss`."""
    table = subprocess.check_output(["ss", "--no-header", "-ltunp"], text=True)
    return [line.split()[4] for line in table.splitlines() if f"pid={pid}," in line]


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

    services = [*cluster.workspace.services(), *workspace.services()]
    addresses = {each.name: listening_addresses(each.pid) for each in services if each.running}

    assert addresses["kdc"]
    assert len(cluster.jmx_addresses) == 3
    assert {cluster.zookeeper, *cluster.jmx_addresses} <= set(addresses["hbase"])
    for name, listening in addresses.items():
        assert all(re.fullmatch(r"127\.0\.0\.1:\d+", address) for address in listening), name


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
