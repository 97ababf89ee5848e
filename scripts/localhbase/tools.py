"""Find and run short-lived programs."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from .errors import LocalHBaseError


def find_program(name: str) -> str:
    # Debian keeps Kerberos's programs in sbin, which is not on a user's PATH.
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if path is None:
        raise LocalHBaseError(f"{name} is not installed; run scripts/dependencies hbase test")
    return path


def tied_to_caller(command: Sequence[str]) -> list[str]:
    """The command, made to die with the thread that starts it, even after a SIGKILL.

    HBase's clients outlive their cluster: they try to reach it again for minutes, or for ever.
    """
    return ["setpriv", "--pdeathsig=KILL", "--", *command]


def run_tool(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float = 600,
) -> str:
    """Return the program's output, both streams together; raise if it fails."""
    program, *arguments = map(str, command)
    result = subprocess.run(
        tied_to_caller([find_program(program), *arguments]),
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
        check=False,
    )
    if result.returncode != 0:
        raise LocalHBaseError(f"{program} exited {result.returncode}:\n{result.stdout[-4000:]}")
    return result.stdout
