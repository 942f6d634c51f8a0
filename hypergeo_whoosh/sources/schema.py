"""The index that we build: its fields, and how we know it for ours."""

import re
from pathlib import Path
from typing import Any

from whoosh import analysis, fields, index
from whoosh.filedb.filestore import FileStorage

from hypergeo_whoosh import HypergeoAnalyzer
from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.sources.columns import as_text
from hypergeo_whoosh.sources.places import OUTLINE_FIELD

_SEPARATOR = "\x1f"  # Between the values of a list, each of which is a term.
_LONGEST_TERM = 2000  # A longer value is stored, but nobody will type it into a filter.


def open_or_create(directory: Path, name: str, language: str | None) -> index.FileIndex:
    """Open an index that we made earlier, or make one where it harms nothing."""
    analyzer = HypergeoAnalyzer(language or "english")
    if not re.fullmatch(r"[^\W_][\w-]*", name):
        raise HypergeoError(f"{name!r} cannot name an index. Use letters, digits, - and _.")
    if directory.exists() and not directory.is_dir():
        raise HypergeoError(f"{directory} is a file. Name the index directory before the sources.")
    # With mmap, Whoosh copies a segment's postings into memory as it opens them.
    storage = FileStorage(str(directory), supports_mmap=False)
    if any(directory.glob(f"_{name}_*.toc")):
        ix = storage.open_index(name)
        if not is_ours(ix.schema):
            raise HypergeoError(
                f"{directory} holds an index that 'hypergeo index' did not create. Choose another "
                "directory, or use 'hypergeo train' to learn from it as it is."
            )
        if language and ix.schema["text"].analyzer.language != analyzer.language:
            raise HypergeoError(
                f"The index in {directory} is in {ix.schema['text'].analyzer.language}. "
                f"Choose another directory for one in {analyzer.language}."
            )
        return ix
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
    directory.mkdir(parents=True, exist_ok=True)
    return storage.create_index(schema, name)


def is_ours(schema: fields.Schema) -> bool:
    return "path" in schema and hasattr(schema["path"], "hypergeo_sources")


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
