"""Where the servers of the tests listen, according to `ss`."""

import re
import subprocess

from localhbase import Workspace


def listening_addresses(pid: int | None) -> list[str]:
    """Its TCP and UDP addresses."""
    table = subprocess.check_output(["ss", "--no-header", "-ltunp"], text=True)
    return [line.split()[4] for line in table.splitlines() if f"pid={pid}," in line]


def assert_loopback_only(workspace: Workspace) -> None:
    running = [service for service in workspace.services() if service.running]
    assert running
    for service in running:
        addresses = listening_addresses(service.pid)
        assert addresses, service.name
        assert all(re.fullmatch(r"127\.0\.0\.1:\d+", each) for each in addresses), service.name
