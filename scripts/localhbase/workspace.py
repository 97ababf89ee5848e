"""A state folder: the services that are started and stopped together."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import LocalHBaseError
from .service import Service

_MARKER = ".local-hbase"


class Workspace:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).resolve()

    def claim(self) -> None:
        """Make the folder ours. One that holds other files is refused, since `clear` deletes."""
        self.folder.mkdir(parents=True, exist_ok=True)
        if not self._claimed and any(self.folder.iterdir()):
            raise LocalHBaseError(f"{self.folder} holds other files; use a new or empty folder")
        (self.folder / _MARKER).touch()

    def service(self, name: str) -> Service:
        return Service(self.folder / name)

    def services(self) -> list[Service]:
        """Every service that was ever started here."""
        pid_files = sorted(self.folder.glob("*/pid")) if self._claimed else []
        return [Service(path.parent) for path in pid_files]

    def stop(self) -> None:
        for service in self.services():
            service.stop()

    def clear(self) -> None:
        """Stop every service, and delete its data and log."""
        self.stop()
        for service in self.services():
            shutil.rmtree(service.folder)

    @contextmanager
    def supervised(self, *, delete: bool = False) -> Iterator["Workspace"]:
        """Stop every service when the block ends, or when this process does, even by SIGKILL."""
        self.claim()
        reaper = subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.reaper", str(self.folder)]
            + (["--delete"] if delete else []),
            cwd=Path(__file__).parents[1],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
        with reaper:
            try:
                yield self
            finally:
                self.stop()

    @property
    def _claimed(self) -> bool:
        return (self.folder / _MARKER).exists()


@contextmanager
def temporary_workspace() -> Iterator[Workspace]:
    """A supervised workspace that is deleted afterwards."""
    with Workspace(tempfile.mkdtemp(prefix="local-hbase-")).supervised(delete=True) as workspace:
        yield workspace
