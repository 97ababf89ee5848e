"""Folders that are costly to fill, and so are filled once and whole."""

import fcntl
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


def cache_root() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hbase-presplit"


def digest(text: str) -> str:
    """A short name for a cache entry's inputs, so that a change makes a new entry."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Exclude other threads and processes that lock the same path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def fill_once(folder: Path, fill: Callable[[Path], None]) -> Path:
    """Fill a draft and rename it, so that an interruption leaves no half-filled folder."""
    with locked(folder.with_name(f".{folder.name}.lock")):
        if not folder.exists():
            with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder.parent) as scratch:
                draft = Path(scratch, folder.name)
                draft.mkdir()
                fill(draft)
                draft.rename(folder)
    return folder
