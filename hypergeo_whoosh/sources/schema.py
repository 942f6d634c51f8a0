"""The index that we build: its fields, and how we know it for ours."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from whoosh import analysis, fields, index
from whoosh.filedb.filestore import FileStorage
lazy from filelock import FileLock, Timeout

from hypergeo_whoosh import HypergeoAnalyzer
from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.sources.columns import as_text
from hypergeo_whoosh.sources.files import StrPath, path_text, resolve
from hypergeo_whoosh.sources.places import OUTLINE_FIELD

_SEPARATOR = "\x1f"  # Between the values of a list, each of which is a term.
_LONGEST_TERM = 2000  # A longer value is stored, but nobody will type it into a filter.


@contextmanager
def locked_index(directory: Path, name: str, language: str | None) -> Iterator[index.FileIndex]:
    """Open an index that we made earlier, or make one where it harms nothing, for one run alone."""
    analyzer = HypergeoAnalyzer(language or "english")
    if not re.fullmatch(r"[^\W_][\w-]*", name):
        raise HypergeoError(f"{name!r} cannot name an index. Use letters, digits, - and _.")
    if directory.exists() and not directory.is_dir():
        raise HypergeoError(f"{directory} is a file. Name the index directory before the sources.")
    lock = directory / f"hypergeo-{name}.sources.lock"
    if _exists(directory, name) and not lock.exists():
        _open(directory, name)  # Someone else's index is refused before it gets a lock file.
    directory.mkdir(parents=True, exist_ok=True)
    try:
        # Whoosh's own lock does not cover the making of an index, which deletes any that is there.
        with FileLock(lock, timeout=0):
            exists = _exists(directory, name)
            ix = _open(directory, name) if exists else _create(directory, name, analyzer)
            if language and (own := ix.schema["text"].analyzer.language) != analyzer.language:
                raise HypergeoError(
                    f"The index in {directory} is in {own}. "
                    f"Choose another directory for one in {analyzer.language}."
                )
            yield ix
    except Timeout, index.LockError:
        raise HypergeoError(
            f"Another program is writing to {directory}. Wait for it to finish, and try again."
        ) from None


def _exists(directory: Path, name: str) -> bool:
    return any(directory.glob(f"_{name}_*.toc"))


def _storage(directory: Path) -> FileStorage:
    # With mmap, Whoosh copies a segment's postings into memory as it opens them.
    return FileStorage(str(directory), supports_mmap=False)


def _open(directory: Path, name: str) -> index.FileIndex:
    ix = _storage(directory).open_index(name)
    if not is_ours(ix.schema):
        raise HypergeoError(
            f"{directory} holds an index that 'hypergeo index' did not create. Choose another "
            "directory, or use 'hypergeo train' to learn from it as it is."
        )
    return ix


def _create(directory: Path, name: str, analyzer: HypergeoAnalyzer) -> index.FileIndex:
    for pattern in (f"{name}_*", f"_{name}_*", f"{name}.tmp"):
        for path in directory.glob(pattern):
            raise HypergeoError(f"Whoosh would delete {path}. Choose another index directory.")
    schema = fields.Schema(
        id=fields.ID(stored=True, unique=True),
        path=fields.ID(stored=True),
        title=fields.TEXT(analyzer, stored=True),
        text=fields.TEXT(analyzer, stored=True),
    )
    # Unlike a marker file, this is written with the index and goes when the index is replaced.
    schema["path"].hypergeo_sources = True
    return _storage(directory).create_index(schema, name)


def is_ours(schema: fields.Schema) -> bool:
    return "path" in schema and hasattr(schema["path"], "hypergeo_sources")


def documents_of_file(searcher: Any, name: StrPath) -> list[int]:
    """Return the numbers of the documents that 'hypergeo index' made of a file."""
    if not is_ours(searcher.schema):
        return []
    return list(searcher.document_numbers(path=path_text(resolve(Path(name)))))


def new_field(name: str) -> fields.FieldType:
    """Return the field for an outline, or for a table's column: whole values, in any case."""
    if name == OUTLINE_FIELD:
        return fields.STORED()
    whole_values = analysis.RegexTokenizer(f"[^{_SEPARATOR}]+") | analysis.LowercaseFilter()
    return fields.KEYWORD(stored=True, analyzer=whole_values)


def column_text(value: Any) -> str:
    """Return a cell as the text that its column's field indexes."""
    terms = (" ".join(as_text(v).split()) for v in (value if isinstance(value, list) else [value]))
    return _SEPARATOR.join(term for term in terms if len(term) <= _LONGEST_TERM)
