"""Reads many files, on all cores, so that no one file can stop the rest."""

import faulthandler
import os
import time
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from threading import Thread

from hypergeo_whoosh.errors import HypergeoError, require
from hypergeo_whoosh.sources.documents import Document, ReadOptions, Setback, Skip, UnreadableError
from hypergeo_whoosh.sources.files import File, StrPath, absolute_paths, file_format, find_files
from hypergeo_whoosh.sources.pages import read_page
from hypergeo_whoosh.sources.tables import read_table

_TABLES = ("csv", "tsv", "json", "jsonl")
_BATCH = 4  # Files a task: enough to pay for the trip to a worker.
_AHEAD = 32  # Tasks in flight. It bounds memory, as Whoosh indexes more slowly than we extract.
_SECONDS_A_PAGE = 60  # A PDF of a thousand pages takes a few.


def read_sources(
    sources: StrPath | Iterable[StrPath], options: ReadOptions | None = None
) -> Iterator[Document | Skip]:
    """Yield the documents in files and folders, and a `Skip` for whatever gives none."""
    options = options or ReadOptions()
    found = list(find_files(absolute_paths(sources), options.exclude))
    yield from (entry for entry in found if isinstance(entry, Skip))
    for _, items in read_files([entry for entry in found if isinstance(entry, File)], options):
        yield from items


def read_text(source: StrPath) -> str:
    """Return all the text of one file, in this process. An unknown format is read as plain text."""
    (path,) = absolute_paths(source)
    file = File(str(path), file_format(path.name) or "text", "")
    try:
        is_table = file.format in _TABLES
        items = list(read_table(file, ReadOptions())) if is_table else [read_page(file, None)]
    except Exception as error:
        items = [_failure(file, error)]
    documents = [item for item in items if not isinstance(item, Skip)]
    if not documents:
        raise HypergeoError(f"Cannot use {items[0]}")
    return "\n\n".join(document["text"] for document in documents)


def read_files(
    files: Iterable[File], options: ReadOptions
) -> Iterator[tuple[File, Iterable[Document | Skip]]]:
    """Yield each file with its contents: the tables first, then the pages, each in given order."""
    ordered = sorted(files, key=lambda file: file.format not in _TABLES)
    for is_table, group in groupby(ordered, key=lambda file: file.format in _TABLES):
        if is_table:
            yield from ((file, _rows(file, options)) for file in group)
        else:
            yield from ((file, [page]) for file, page in _pages(group, options.encoding))


def _rows(file: File, options: ReadOptions) -> Iterator[Document | Skip]:
    try:
        yield from read_table(file, options)
    except Exception as error:
        yield _failure(file, error)


def _pages(files: Iterator[File], encoding: str | None) -> Iterator[tuple[File, Document | Skip]]:
    # loky replaces a pool that has lost a worker. Its workers inherit no index lock, need no
    # `if __name__ == "__main__"` in the caller's script, and leave when they are idle.
    loky = require("loky", "files")
    pool = partial(loky.get_reusable_executor, initializer=_start_worker, initargs=(os.getpid(),))
    pending: deque[tuple[list[File], Future]] = deque()

    def submit(batch: list[File]) -> Future:
        try:
            return pool().submit(_read_batch, batch, encoding, _SECONDS_A_PAGE)
        except BrokenExecutor:  # It broke this very moment.
            return pool().submit(_read_batch, batch, encoding, _SECONDS_A_PAGE)

    def alone(file: File) -> Document | Skip:
        try:
            return submit([file]).result()[0]
        except BrokenExecutor:
            return Setback(
                file.path, f"it crashed the reader or took over {_SECONDS_A_PAGE} s", failed=True
            )

    while True:
        while len(pending) < _AHEAD and (batch := list(islice(files, _BATCH))):
            pending.append((batch, submit(batch)))
        if not pending:
            return
        try:
            yield from zip(pending[0][0], pending[0][1].result(), strict=True)
            pending.popleft()
        except BrokenExecutor:
            # Any file in flight may be the one that killed its worker.
            yield from ((file, alone(file)) for batch, _ in pending for file in batch)
            pending.clear()


def _start_worker(parent: int) -> None:
    faulthandler.disable()  # A crash is reported by the file's name, not by a traceback.

    def follow_parent() -> None:  # If it is killed, we would wait forever to hand it a result.
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    Thread(target=follow_parent, daemon=True).start()


def _read_batch(files: list[File], encoding: str | None, seconds: float) -> list[Document | Skip]:
    pages = []
    with Path(os.devnull).open("w") as nowhere:
        for file in files:
            # Nothing but ending the worker stops a parser that is stuck in C code.
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            try:
                pages.append(read_page(file, encoding))
            except Exception as error:
                pages.append(_failure(file, error))
            finally:
                faulthandler.cancel_dump_traceback_later()
    return pages


def _failure(file: File, error: Exception) -> Skip:
    match error:
        case UnicodeDecodeError():
            reason = f"not valid {error.encoding}; name its encoding, as in --encoding cp1252"
        case RecursionError():
            reason = "nested too deeply"
        case OSError(strerror=str(message)):
            return Setback(file.path, message.lower(), failed=True)
        case OSError() | EOFError() | zlib.error():
            reason = f"a broken gzip file ({error})"
        case UnreadableError():
            reason = str(error)
        case HypergeoError():  # A missing extra, which is no fault of this file.
            raise error
        case _:
            return Setback(file.path, f"the reader failed with {error!r}", failed=True)
    return Skip(file.path, reason, failed=True)
