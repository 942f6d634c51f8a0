"""Change files so that a crash leaves the old or the new, with the rights of the index's own."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

lazy from filelock import FileLock

from hypergeo_whoosh.errors import ModelError

_POSIX = os.name == "posix"


@contextmanager
def locked(path: Path, folder_like: Path) -> Iterator[None]:
    """Wait for a lock file, which dies with its holder. Whoever may write beside it may take it."""
    folder = path.parent
    try:
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            _grant(folder, folder_like.stat(), 0o777, 0o700)
        with suppress(FileExistsError), path.open("xb") as file:
            _grant(file.fileno(), folder.stat(), 0o666, 0o600)
        with FileLock(path):
            yield
    except OSError as error:
        raise ModelError(
            f"Cannot write to {folder}: {error.strerror}. "
            "Make room or grant access there, or choose another model_dir."
        ) from error


def replace(
    path: Path,
    write: Callable[[BinaryIO], object],
    like: os.stat_result | None,
    lasting: bool = True,
) -> None:
    """Write a draft, and rename it once it is on the disk. The caller holds a lock.

    Unless it must be `lasting`, a power cut may bring the old file back.
    """
    draft = path.with_name(path.name + ".tmp")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("x+b") as file:
            if like:
                _grant(file.fileno(), like, 0o666, 0o600)
            write(file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if not lasting:
        return
    with suppress(OSError):  # Not every system can sync a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _grant(target: Path | int, like: os.stat_result, most: int, least: int) -> None:
    """Copy an owner and a mode as far as we may: a cron job's own are seldom the right ones."""
    if _POSIX:
        with suppress(OSError):
            os.chmod(target, like.st_mode & most | least)  # noqa: PTH101
            os.chown(target, -1, like.st_gid)
            os.chown(target, like.st_uid, -1)
