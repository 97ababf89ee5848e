"""One background process, with a folder for its configuration, log and pid."""

import os
import signal
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from .cache import locked
from .errors import LocalHBaseError
from .ports import free_port, listening_ports

_START_TIMEOUT = 400
_STOP_TIMEOUT = 30
_POLL_INTERVAL = 0.05


def _identity(pid: int) -> str | None:
    """What tells a live process from any other that has had, or will have, its pid."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    state, threads, start_time = fields[0], int(fields[17]), fields[19]
    # The main thread can be a zombie while other threads still hold the sockets.
    if state in "ZX" and threads <= 1:
        return None
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return f"{pid} {start_time} {boot}"


@contextmanager
def _signals_deferred() -> Iterator[None]:
    previous = signal.pthread_sigmask(
        signal.SIG_BLOCK, {signal.SIGHUP, signal.SIGINT, signal.SIGTERM}
    )
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def side_by_side(starts: Iterable[Callable[[], object]]) -> None:
    with ThreadPoolExecutor(max_workers=8) as pool:
        for started in [pool.submit(start) for start in starts]:
            started.result()


class Service:
    """All state is on disk, so one process can stop what another has started."""

    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        self.folder = folder
        self.log_path = folder / "log"
        self._pid_path = folder / "pid"

    @property
    def pid(self) -> int | None:
        """The recorded pid, if it still belongs to the process that was started."""
        try:
            recorded = self._pid_path.read_text()
            pid = int(recorded.partition(" ")[0])
        except (FileNotFoundError, ValueError):
            return None
        return pid if _identity(pid) == recorded else None

    @property
    def running(self) -> bool:
        return self.pid is not None

    @property
    def port(self) -> int:
        """A port that is chosen on first use and kept across restarts."""
        path = self.folder / "port"
        with locked(self.folder / "port.lock"):
            if not path.exists():
                path.write_text(str(free_port()))
            return int(path.read_text())

    def log(self) -> str:
        """What the process has printed since its latest start."""
        return self.log_path.read_text(errors="replace")

    def listening_ports(self) -> set[int]:
        pid = self.pid
        return set() if pid is None else listening_ports(pid)

    def start_lock(self) -> AbstractContextManager[None]:
        """Hold this from the test of `running` to the end of `start`."""
        return locked(self.folder / "start.lock")

    def start(
        self,
        command: Sequence[str],
        *,
        env: Mapping[str, str] | None = None,
        ready: Callable[[], bool] | None = None,
    ) -> None:
        """Return once it is ready (by default, listening on `port`), or else stop it and raise."""
        try:
            self._spawn(command, env or {})
            self.wait_until(ready or (lambda: self.port in self.listening_ports()))
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Kill it. Its data is scratch, and an orderly shutdown of HBase takes many seconds."""
        pid = self.pid
        if pid is None:
            return
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        deadline = time.monotonic() + _STOP_TIMEOUT
        while self.pid == pid:
            if time.monotonic() > deadline:
                raise LocalHBaseError(f"{self.name} (pid {pid}) does not stop")
            time.sleep(_POLL_INTERVAL / 5)
        with suppress(ChildProcessError):
            os.waitpid(pid, os.WNOHANG)

    def _spawn(self, command: Sequence[str], env: Mapping[str, str]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        # An interruption between the spawn and the record would lose track of the process.
        with self.log_path.open("w") as log, _signals_deferred():
            pid = os.posix_spawnp(
                "env",
                ["env", f"--chdir={self.folder}", *command],
                {**os.environ, **env},
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, log.fileno(), 1),
                    (os.POSIX_SPAWN_DUP2, log.fileno(), 2),
                    (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                ],
                setsid=True,
                setsigmask=(),
            )
            self._pid_path.write_text(_identity(pid) or "")

    def wait_until(self, ready: Callable[[], bool]) -> None:
        """Raise if the process ends first, or takes longer than a start may."""
        deadline = time.monotonic() + _START_TIMEOUT
        while not ready():
            if not self.running:
                raise self._failure("ended while starting")
            if time.monotonic() > deadline:
                raise self._failure(f"was not ready in {_START_TIMEOUT} s")
            time.sleep(_POLL_INTERVAL)

    def _failure(self, what: str) -> LocalHBaseError:
        tail = "\n".join(line[:300] for line in self.log().splitlines()[-30:])
        return LocalHBaseError(f"{self.name} {what}; the end of {self.log_path}:\n{tail}")
