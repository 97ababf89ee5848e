"""Compile the Java side of the oracle, run it, and exchange JSON lines with it."""

import json
import select
import subprocess
import threading
from pathlib import Path
from typing import Any

from localhbase import Cluster
from localhbase.jars import compiled_classes, hbase_jars
from localhbase.java import java_command, write_hbase_configuration

_SOURCES = sorted(Path(__file__).with_name("java").glob("*.java"))
_REPLY_TIMEOUT = 180
# The client polls the master with a growing pause; the default one wastes seconds on each change.
_IMPATIENT = {"hbase.client.pause": 10, "hbase.client.retries.number": 30}


class OracleError(Exception):
    """HBase's client threw. The message starts with the Java class."""


class OracleProcess:
    """The JVM starts at the first call, and ends with `close` or with this process."""

    def __init__(self, cluster: Cluster, folder: Path, *, impatient: bool = True) -> None:
        self._cluster = cluster
        self._tuning = _IMPATIENT if impatient else {}
        self._folder = folder
        self._log = folder / "log"
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    @property
    def pid(self) -> int:
        assert self._process, "the JVM starts at the first call"
        return self._process.pid

    def call(self, command: str, **arguments: object) -> Any:
        """Run a Java method, named as "Class.method". Bytes go as hex, and come back as hex."""
        request = json.dumps({"command": command, **arguments}, default=bytes.hex)
        with self._lock:
            try:
                reply = self._exchange(request)
            except BaseException:
                # A late reply would be taken for the answer to the next call.
                self.close()
                raise
        if "error" in reply:
            raise OracleError(reply["error"])
        return reply["result"]

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.communicate()

    def _exchange(self, request: str) -> Any:
        process = self._process = self._process or self._start()
        assert process.stdin
        assert process.stdout
        process.stdin.write(request.encode() + b"\n")
        process.stdin.flush()
        answered = select.select([process.stdout], [], [], _REPLY_TIMEOUT)[0]
        if not (answered and (line := process.stdout.readline())):
            log = self._log.read_text(errors="replace")[-3000:]
            raise RuntimeError(f"the oracle did not answer {request[:200]}\n{log}")
        return json.loads(line)

    def _start(self) -> "subprocess.Popen[bytes]":
        settings = {**self._cluster.client_settings(self._folder), **self._tuning}
        write_hbase_configuration(self._folder, settings, log_level="WARN")
        with self._log.open("w") as log:
            return subprocess.Popen(
                self._command(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )

    def _command(self) -> list[str]:
        classpath = [compiled_classes("oracle", _SOURCES), *hbase_jars().classpath()]
        return java_command(self._folder, classpath, "Oracle", self._cluster.java_flags())
