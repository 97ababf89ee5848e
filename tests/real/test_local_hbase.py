"""The local cluster is safe to run on a developer's machine."""

import re
import subprocess
from pathlib import Path


def listening_addresses(pid):
    """The TCP and UDP addresses that a process listens on, according to `ss`."""
    table = subprocess.check_output(["ss", "--no-header", "-ltunp"], text=True)
    return [line.split()[4] for line in table.splitlines() if f"pid={pid}," in line]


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
