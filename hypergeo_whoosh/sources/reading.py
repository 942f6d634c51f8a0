"""Reads many files, on all cores, so that no one file can stop the rest."""

import faulthandler
import io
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
from typing import IO

from hypergeo_whoosh.decoding import decode
from hypergeo_whoosh.errors import HypergeoError, LimitError, UnreadableError, require
from hypergeo_whoosh.sources.documents import Document, ReadOptions, Setback, Skip
from hypergeo_whoosh.sources.files import (
    MAX_DOCUMENT_BYTES,
    File,
    StrPath,
    file_format,
    find_files,
    resolve_sources,
)
from hypergeo_whoosh.sources.places import OUTLINE_FIELD
from hypergeo_whoosh.sources.tables import read_table
lazy from hypergeo_whoosh.sources.pages import read_page

_TABLES = ("csv", "tsv", "xlsx", "json", "jsonl")
_BATCH = 4  # Files a task: enough to pay for the trip to a worker.
_AHEAD = 32  # Tasks in flight. It bounds memory, as Whoosh indexes more slowly than we extract.
_SECONDS_A_PAGE = 60  # A PDF of a thousand pages takes a few.


def read_sources(
    sources: StrPath | Iterable[StrPath], options: ReadOptions | None = None
) -> Iterator[Document | Skip]:
    """Yield the documents in files and folders, and a `Skip` for whatever gives none."""
    options = options or ReadOptions()
    found = list(find_files(list(resolve_sources(sources).values()), options.exclude))
    yield from (entry for entry in found if isinstance(entry, Skip))
    for _, items in read_files([entry for entry in found if isinstance(entry, File)], options):
        for item in items:
            if not isinstance(item, Skip):
                item.pop(OUTLINE_FIELD, None)  # The caller's own schema has no field for it.
            yield item


def read_text(source: StrPath | IO[bytes]) -> str:
    """Return all the text of one file, or of a stream. An unknown format is read as plain text."""
    if not isinstance(source, str | os.PathLike):
        if len(data := source.read(MAX_DOCUMENT_BYTES + 1)) > MAX_DOCUMENT_BYTES:
            raise LimitError(f"The input is past the limit of {MAX_DOCUMENT_BYTES // 10**6} MB.")
        return decode(io.BytesIO(data)).read().removeprefix("\ufeff")
    (path,) = resolve_sources(source).values()
    file = File(str(path), file_format(path.name) or "text", "")
    items = list(_rows(file, ReadOptions())) if file.format in _TABLES else [_page(file, None)]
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


def _page(file: File, encoding: str | None) -> Document | Skip:
    try:
        return read_page(file, encoding)
    except Exception as error:
        return _failure(file, error)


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

    def follow_parent() -> None:  # A worker whose parent is killed would otherwise wait forever.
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
                pages.append(_page(file, encoding))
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
