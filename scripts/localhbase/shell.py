"""The real HBase shell."""

import os
import subprocess
from pathlib import Path

from .cluster import Cluster
from .errors import LocalHBaseError
from .jars import SHELL_JARS
from .java import java_command, write_hbase_configuration
from .tools import tied_to_caller
from .workspace import Workspace


class HBaseShell:
    def __init__(self, cluster: Cluster, workspace: Workspace | None = None) -> None:
        self._cluster = cluster
        self._folder = (workspace or cluster.workspace).folder / "shell"

    def command(self, *, interactive: bool = False) -> list[str]:
        """`hbase shell -n`, which reads standard input and fails with its first bad statement."""
        self._cluster.require_running()
        settings = self._cluster.client_settings(self._folder)
        write_hbase_configuration(self._folder, settings, log_level="ERROR")
        main_class, flags = "org.jruby.JarBootstrapMain", self._cluster.java_flags()
        java = java_command(self._folder, SHELL_JARS.classpath(), main_class, flags)
        return java if interactive else [*java, "-n"]

    def run(
        self, statements: str, *, cwd: Path | None = None, check: bool = True, timeout: float = 300
    ) -> subprocess.CompletedProcess[str]:
        """Each run takes seconds to start, so give it many statements at once."""
        result = subprocess.run(
            tied_to_caller(self.command()),
            input=statements + "\n",
            cwd=cwd,
            # What the shell makes of a byte above 0x7F depends on the locale.
            env={**os.environ, "LC_ALL": "C.UTF-8"},
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=timeout,
            check=False,
        )
        if check and result.returncode != 0:
            output = result.stdout[-2000:] + result.stderr[-2000:]
            raise LocalHBaseError(f"the HBase shell exited {result.returncode}:\n{output}")
        return result
