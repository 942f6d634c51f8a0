"""Reads queries and relevance judgements in the forms of TREC, BEIR and spreadsheets."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any
from unicodedata import normalize

from hypergeo_whoosh.errors import HypergeoError, LimitError
from hypergeo_whoosh.sources import decode, find_columns, read_columns

type StrPath = str | PathLike[str]
type _Row = tuple[str, list[str]]  # Where a row is, and its cells.
type _Columns = Sequence[Sequence[str]]  # For each column, the names that it goes by, best first.

MAX_BYTES = 200_000_000
_QUERY_ID = ("query_id", "qid", "topic_id", "question_id")
_QUERY_COLUMNS = (
    (*_QUERY_ID, "id", "num", "number", "topic"),
    ("query", "query_text", "text", "question", "title"),
)
_QREL_COLUMNS = (
    (*_QUERY_ID, "query", "topic"),
    ("doc_id", "document_id", "corpus_id", "docno", "pid", "document", "doc", "id"),
    ("relevance", "grade", "score", "rel", "label", "rating", "judgement", "judgment", "relevant"),
)
_COMMENT = re.compile(r"^(?:#(?:[ #].*)?|//.*|```\w*)$", re.MULTILINE)
_TOPIC = re.compile(r"<num>\s*(?:Number:)?([^<]*)(?:</num>)?.*?<title>([^<]*)", re.DOTALL)


def read_queries(path: StrPath, encoding: str | None = None) -> dict[str, str]:
    """Return `{query id: text}`."""
    queries: dict[str, str] = {}
    for where, cells in _rows(path, encoding, _QUERY_COLUMNS):
        query, text = cells[0], " ".join(" ".join(cells[1:]).split())
        if not (query and text):
            raise HypergeoError(f"{where}: a query needs an id and then its text.")
        if queries.setdefault(query, text) != text:
            raise HypergeoError(f"{where}: two queries have the id {query!r}. Give each its own.")
    return queries


def read_qrels(path: StrPath, encoding: str | None = None) -> dict[str, dict[str, int]]:
    """Return `{query id: {document id: grade}}`."""
    qrels: dict[str, dict[str, int]] = {}
    width = 0
    for where, cells in _rows(path, encoding, _QREL_COLUMNS):
        width = width or len(cells)
        if len(cells) != width or width not in (3, 4) or not all(cells):
            raise HypergeoError(
                f"{where}: a judgement needs a query id, a document id and a grade, "
                "as in 'q1 0 doc7 1'."
            )
        # The second of TREC's four columns is not used.
        query, document, grade = cells[0], cells[-2], _grade(where, cells[-1])
        if qrels.setdefault(query, {}).setdefault(document, grade) != grade:
            raise HypergeoError(
                f"{where}: {document!r} has two grades for query {query!r}. Remove one."
            )
    return qrels


def _grade(where: str, text: str) -> int:
    with suppress(ValueError):
        if (number := float(text.replace(",", "."))).is_integer():
            return int(number)
    raise HypergeoError(f"{where}: the grade {text!r} must be a whole number, such as 1.")


def _rows(path: StrPath, encoding: str | None, columns: _Columns) -> Iterator[_Row]:
    text = _COMMENT.sub("", _read(path, encoding))
    if text.lstrip().startswith(("{", "[")):
        rows = _json_rows(text, columns)
    elif "<top>" in text and columns is _QUERY_COLUMNS:
        topics = enumerate(text.split("<top>")[1:], 1)
        rows = ((f"topic {n}", _topic(topic)) for n, topic in topics)
    else:
        rows = read_columns(text, columns)
    where = None
    try:
        for where, cells in rows:
            yield f"{path}, {where}", [normalize("NFC", cell).strip() for cell in cells]
    except (ValueError, RecursionError, HypergeoError) as error:
        raise HypergeoError(f"{path}: {error}.") from error
    if where is None:
        raise HypergeoError(f"{path} has no rows. Check that it is the right file.")


def _read(path: StrPath, encoding: str | None) -> str:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise LimitError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB. Use a sample.")
        # Files that were joined with `cat` have a byte order mark in the middle.
        return decode(io.BytesIO(data), encoding).read().replace("\ufeff", "").rstrip("\x1a")
    except OSError as error:
        raise HypergeoError(f"Cannot read {path}: {error.strerror}.") from error
    except (UnicodeError, LookupError) as error:
        raise HypergeoError(f"Cannot read {path} as {encoding}. Check --encoding.") from error


def _topic(text: str) -> list[str]:
    found = _TOPIC.search(text)
    return list(found.groups()) if found else [""]


def _json_rows(text: str, columns: _Columns) -> Iterator[_Row]:
    """Read rows that name their columns, or `{id: text}`, or `{id: {document: grade}}`."""
    # Numbers stay as they were written, since an id is not a quantity.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
    values, end, content = [], 0, re.compile(r"\S")
    while start := content.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        values += value if isinstance(value, list) else [value]
    for number, value in enumerate(values, 1):
        where = f"item {number}"
        if not isinstance(value, dict):
            raise ValueError(f"{where} must be a JSON object")
        places = [place for place in find_columns(value, columns) if place is not None]
        if len(places) == len(columns):
            cells = list(value.values())
            yield where, _strings(where, *(cells[place] for place in places))
        elif len(values) > 1:
            raise ValueError(f"{where} needs the keys {', '.join(c[0] for c in columns)}")
        else:
            for key, inner in value.items():
                where = f"key {key!r}"
                nested = isinstance(inner, dict) and columns is _QREL_COLUMNS
                for rest in inner.items() if nested else [[inner]]:
                    yield where, _strings(where, key, *rest)


def _strings(where: str, *values: Any) -> list[str]:
    if not all(isinstance(value, str) for value in values):
        raise ValueError(f"{where} must hold only text and numbers")
    return list(values)
