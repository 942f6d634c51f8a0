"""Finds the header of a table, and cuts delimited text into cells."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, zip_longest
from typing import IO, Any

from hypergeo_whoosh.errors import UnreadableError
from hypergeo_whoosh.sources.columns import MAX_COLUMNS, Wanted, count_known, find_columns
from hypergeo_whoosh.sources.documents import clean
from hypergeo_whoosh.sources.files import MAX_DOCUMENT_BYTES

# Where a row is, and its (column, value) pairs or else what is wrong with it.
type Row = tuple[str, list[tuple[str, Any]] | str]
type _Cells = tuple[str, list[Any] | str]  # The same, before the cells have names.
type _Header = tuple[int, str, list[str]]  # Its line number, delimiter and cells.

PREAMBLE_LINES = 50  # How far down a header may be.
TOO_LONG = f"a row is longer than the limit of {MAX_DOCUMENT_BYTES / 1e6:.0f} MB"
_DELIMITERS = ",;\t|"


def lines(text: IO[str], start: int = 0) -> Iterator[str]:
    """Yield the lines of `text`, from its top, without the first `start`."""
    text.seek(0)
    for line in islice(iter(lambda: text.readline(MAX_DOCUMENT_BYTES), ""), start, None):
        if len(line) == MAX_DOCUMENT_BYTES:
            raise UnreadableError(TOO_LONG)
        # Files joined with `cat` have a byte order mark in the middle, and DOS ends one with ^Z.
        yield line.removeprefix("\ufeff").removesuffix("\x1a")


def delimited_rows(text: IO[str], wanted: Wanted) -> Iterator[Row]:
    """Yield the rows under the likeliest header."""
    start, delimiter, header = find_header(_candidates(text), wanted)
    return named_rows(header, _split(text, start, delimiter), f"; quote a {delimiter!r} in a cell")


def read_columns(content: str, wanted: Wanted) -> Iterator[tuple[str, list[str]]]:
    """Yield where each row of a small table is, and its cells in the `wanted` columns.

    `wanted` lists the names that each column may have. A table without such a header gives all
    its cells, and may also be cut at spaces. If two columns are wanted, the second takes the rest
    of such a line. A row that cannot be read raises an error.
    """
    text = io.StringIO(clean(content))
    top = enumerate(islice(text, PREAMBLE_LINES), 1)
    spaced = ((n, " ", line.split()) for n, line in top if set(line).isdisjoint(_DELIMITERS))
    # The query "7 text phone number" has the names of two columns in it. A header has no id at its
    # start, and one that is cut at spaces has at most one more cell, as TREC's unused column.
    candidates = [c for c in spaced if len(c[2]) <= len(wanted) + (len(wanted) > 2)]
    candidates += _candidates(text)
    plausible = (c for c in candidates if c[2] and not any(map(str.isdigit, c[2][0])))
    start, delimiter, header = find_header(plausible, wanted)
    places = find_columns(header, wanted)
    if None in places:
        yield from _unnamed_rows(text, len(wanted))
        return
    # Between spaces, the text at the end of a line is one cell.
    rows = _split(text, start, delimiter, as_written=delimiter == " " and len(header) == 2)
    for where, pairs in named_rows(header, rows, f"; quote a {delimiter!r} in a cell"):
        if isinstance(pairs, str):
            raise UnreadableError(f"{where} has {pairs}")
        yield where, [pairs[place][1] or "" for place in places if place is not None]


def find_header(candidates: Iterable[_Header], wanted: Wanted) -> _Header:
    """Return the first of the lines that name the most wanted columns."""

    def likelihood(candidate: _Header) -> tuple[int, bool]:
        cells = candidate[2]
        return count_known(cells[:MAX_COLUMNS], wanted), sum(map(bool, cells)) > 1

    return max([(0, ",", [""]), *candidates], key=likelihood)


def named_rows(header: Sequence[str], rows: Iterable[_Cells], advice: str = "") -> Iterator[Row]:
    """Pair each cell with its column, passing over empty rows and repeats of the header."""
    if len(header) > MAX_COLUMNS:
        raise UnreadableError(f"more than the limit of {MAX_COLUMNS} columns")
    for where, cells in rows:
        if isinstance(cells, str):
            yield where, cells
        elif _is_filled(cells[len(header) :]):
            yield where, f"more cells than the header{advice}"
        elif _is_filled(cells) and cells != header:
            yield where, list(zip_longest(header, cells[: len(header)]))


def _is_filled(cells: list[Any]) -> bool:
    return any(str(cell).strip() for cell in cells)


def _candidates(text: IO[str]) -> Iterator[_Header]:
    for number, line in enumerate(islice(lines(text), PREAMBLE_LINES), 1):
        for delimiter in _DELIMITERS:
            with suppress(csv.Error):
                reader = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
                yield number, delimiter, next(reader)


def _split(text: IO[str], start: int, delimiter: str, as_written: bool = False) -> Iterator[_Cells]:
    """Yield the cells of each row after line `start`. `as_written` keeps the spaces in a text."""
    if delimiter == " ":
        for number, line in enumerate(lines(text, start), start + 1):
            yield f"line {number}", line.split(maxsplit=1 if as_written else -1)
        return
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
    dialect: dict[str, Any] = {
        "delimiter": delimiter,
        "skipinitialspace": not as_written,
        "strict": True,
    }
    if delimiter == "\t":
        try:
            deque(csv.reader(lines(text, start), **dialect), maxlen=0)
        except csv.Error:  # Spreadsheets quote their cells; other TSV has quotes as plain text.
            dialect["quoting"] = csv.QUOTE_NONE
    reader = csv.reader(lines(text, start), **dialect)
    while True:
        first = start + reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error as error:
            yield f"lines {first} to {start + reader.line_num}", f"broken quoting ({error})"
            continue
        if cells is None:
            return
        yield f"line {first}", cells


def _unnamed_rows(text: IO[str], width: int) -> Iterator[tuple[str, list[str]]]:
    sample = list(islice(filter(str.strip, lines(text)), 1000))

    def fits(delimiter: str) -> bool:
        """It must cut most lines into enough cells, of which the first is an id."""
        rows = (line.strip(" ").split(delimiter) for line in sample)
        good = (len(r) >= width and (delimiter == "\t" or len(r[0].split()) < 2) for r in rows)
        return 2 * sum(good) >= len(sample)

    delimiter = next(filter(fits, "\t" + _DELIMITERS), " ")
    if width == 2 and sample and all(line.strip().count("\t") > 1 for line in sample):
        raise UnreadableError("more than two columns need a header that names them")
    for where, cells in _split(text, 0, delimiter, as_written=width == 2):
        if isinstance(cells, str):
            raise UnreadableError(f"{where} has {cells}")
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield where, [cells[0], delimiter.join(cells[1:])] if width == 2 else cells
