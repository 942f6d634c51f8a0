"""Files that hold one document a row: CSV, TSV, spreadsheets, JSON and JSON Lines."""

import json
from collections.abc import Iterator
from copy import replace
from itertools import chain, islice
from pathlib import PurePath
from typing import IO, Any

from hypergeo_whoosh.decoding import decode
from hypergeo_whoosh.errors import UnreadableError
from hypergeo_whoosh.sources.columns import (
    Layout,
    Wanted,
    as_text,
    count_known,
    field_name,
    wanted_columns,
)
from hypergeo_whoosh.sources.delimited import (
    PREAMBLE_LINES,
    TOO_LONG,
    Row,
    delimited_rows,
    find_header,
    lines,
    named_rows,
)
from hypergeo_whoosh.sources.documents import Document, ReadOptions, Skip, tidy
from hypergeo_whoosh.sources.files import MAX_DOCUMENT_BYTES, File
lazy from hypergeo_whoosh.sources.office import read_sheets

_SAMPLE_ROWS = 200  # JSON rows may leave columns out, so the layout comes from this many.


def read_table(file: File, options: ReadOptions) -> Iterator[Document | Skip]:
    with file.open() as stream:
        if file.format == "xlsx":
            sheets = (_sheet(name, rows, file.path, options) for name, rows in read_sheets(stream))
            items = chain.from_iterable(sheets)
            yield next(items, Skip(file.path, "no text"))
            yield from items
            return
        reader = {"jsonl": _json_lines, "json": _json}.get(file.format, delimited_rows)
        with decode(stream, options.encoding) as text:
            yield from _documents(reader(text, wanted_columns(options)), file.path, options)


def _documents(
    rows: Iterator[Row], path: str, options: ReadOptions, sheet: str = ""
) -> Iterator[Document | Skip]:
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        yield Skip(path, "no rows")
        return
    if all(isinstance(cells, str) for _, cells in sample):
        raise UnreadableError("no row can be read ({}: {})".format(*sample[0]))
    columns = (name for _, cells in sample if not isinstance(cells, str) for name, _ in cells)
    layout = Layout(columns, options)
    for number, (where, cells) in enumerate(chain(sample, rows), 1):
        if isinstance(cells, str):
            yield Skip(path, cells, where)
            continue
        document = layout.document(cells, path, f"{path}#{sheet}{number}")
        if len(document["text"]) > MAX_DOCUMENT_BYTES:
            yield Skip(path, TOO_LONG, where)
        else:
            empty = not (document["text"] or document["title"])
            yield Skip(path, "no text", where) if empty else document


def _sheet(
    name: str, rows: Iterator[list[Any]], path: str, options: ReadOptions
) -> Iterator[Document | Skip]:
    """Read a sheet as a table if it has a text column, and otherwise as one document."""
    top, wanted, where = (
        list(islice(rows, PREAMBLE_LINES)),
        wanted_columns(options),
        f"sheet {name}",
    )
    candidates = ((n, "", list(map(as_text, row))) for n, row in enumerate(top, 1))
    start, _, header = find_header(candidates, wanted)
    # A lone "Summary" is a heading above some figures, more likely than a table of one column.
    is_heading = sum(map(bool, header)) == 1 and any(sum(map(bool, row)) > 1 for row in top)
    is_table = not (is_heading or set(wanted[-1]).isdisjoint(map(field_name, header)))
    if is_table or (options.text_columns and any(map(any, top))):
        cells = enumerate(chain(top[start:], rows), start + 1)
        named = named_rows(header, ((f"row {n}", row) for n, row in cells))
        try:
            for item in _documents(named, path, options, f"{name}!"):
                if isinstance(item, Skip):
                    item = replace(item, where=f"{where}, {item.where}".removesuffix(", "))
                yield item
        except UnreadableError as error:  # The other sheets go on.
            yield Skip(path, str(error), where, failed=True)
        return
    texts, size = [], 0
    for row in chain(top, rows):
        if text := "\t".join(filter(None, map(as_text, row))):
            texts.append(text)
            if (size := size + len(text)) > MAX_DOCUMENT_BYTES:
                yield Skip(
                    path, f"more than {MAX_DOCUMENT_BYTES / 1e6:.0f} MB of text", where, True
                )
                return
    if text := tidy("\n".join(texts)):
        title = tidy(f"{PurePath(path.removesuffix('.gz')).stem}: {name}")
        yield {"id": f"{path}#{name}", "title": title, "text": text, "path": path}


def _json_lines(text: IO[str], wanted: Wanted) -> Iterator[Row]:
    is_array = text.read(100).lstrip("\ufeff \n").startswith("[")  # Whatever its name says.
    return _json(text, wanted) if is_array else _line_rows(text)


def _line_rows(text: IO[str]) -> Iterator[Row]:
    for number, line in enumerate(map(str.strip, lines(text)), 1):
        try:
            if line:
                yield f"line {number}", _cells(_decode_json(line))
        except json.JSONDecodeError as error:
            yield f"line {number}", f"not JSON ({error.msg}: column {error.colno})"


def _json(text: IO[str], wanted: Wanted) -> Iterator[Row]:
    text.seek(0)
    try:
        value = _decode_json(text.read().removeprefix("\ufeff").rstrip() or "[]")
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise UnreadableError(f"not JSON ({error})") from error
        yield from _line_rows(text)  # JSON Lines is often saved as .json.
        return
    for number, item in enumerate(_items(value, wanted), 1):
        yield f"item {number}", _cells(item)


_decode_json = json.JSONDecoder(strict=False).decode  # Tabs and such may stand in strings.


def _items(value: Any, wanted: Wanted) -> list[Any]:
    """Find the rows in `[row, ...]`, `{"data": [row, ...]}`, `{id: row, ...}` or a single row."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    lists = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    best = max(lists, key=lambda rows: count_known(rows[0], wanted), default=None)
    if best and count_known(best[0], wanted) >= count_known(value, wanted):
        return best
    if value and all(isinstance(row, dict) for row in value.values()):
        return [{"id": key} | row for key, row in value.items()]
    return [value]


def _cells(item: Any) -> list[tuple[str, Any]] | str:
    return list(item.items()) if isinstance(item, dict) else "not a JSON object"
