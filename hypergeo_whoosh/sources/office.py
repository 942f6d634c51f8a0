"""Word documents and spreadsheets."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from typing import IO, Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from hypergeo_whoosh.errors import UnreadableError, require
from hypergeo_whoosh.sources.files import MAX_DOCUMENT_BYTES, MAX_FILE_BYTES
from hypergeo_whoosh.sources.markup import read_html
from hypergeo_whoosh.sources.outlines import Page

_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"  # Office also wraps an encrypted file in it.
_PROPERTIES = "docProps/core.xml"
_TITLE = "{http://purl.org/dc/elements/1.1/}title"


def read_docx(stream: IO[bytes]) -> Page:
    mammoth = require("mammoth", "files")
    with _checked(stream, "Word document", MAX_DOCUMENT_BYTES) as archive:
        title = None
        if _PROPERTIES in archive.namelist():
            title = ElementTree.fromstring(archive.read(_PROPERTIES)).findtext(_TITLE)
        html = mammoth.convert_to_html(
            stream,
            style_map="p[style-name='Title'] => h1:fresh",
            include_embedded_style_map=False,
            convert_image=lambda image: [],
        ).value
    page = read_html(html.replace(">↑</a>", "></a>"), main_only=False)  # Footnotes' links back.
    # Templates leave their own title in the properties, so the one on the page comes first.
    return Page(page.title or title or "", page.text, dict.fromkeys(page.anchors, ("", "")))


def read_sheets(stream: IO[bytes]) -> Iterator[tuple[str, Iterator[list[Any]]]]:
    """Yield the name and the rows of each visible sheet. A formula gives its saved result."""
    openpyxl = require("openpyxl", "files")
    # openpyxl warns of each feature that it would lose if we saved the file.
    warnings.filterwarnings("ignore", module="openpyxl")
    with _checked(stream, "spreadsheet", MAX_FILE_BYTES):
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # Some programs state a wrong size.
                yield sheet.title, (list(map(_value, row)) for row in sheet.iter_rows())


def _value(cell: Any) -> Any:
    match cell.value:
        case None:
            return ""
        case datetime() as moment:
            return (moment.date() if moment.time() == time() else moment).isoformat()
        case int(number) if type(number) is int and set(cell.number_format) == {"0"}:
            return str(number).zfill(len(cell.number_format))  # A code with leading zeros.
        case float(number):
            return float(f"{number:.15g}")  # As many digits as a spreadsheet shows.
        case str() | int():
            return cell.value
    return str(cell.value)


@contextmanager
def _checked(stream: IO[bytes], kind: str, limit: int) -> Iterator[ZipFile]:
    """Open the archive if its XML is within the limit, and blame any failure on the file."""
    if stream.read(4) == _OLD_CONTAINER:
        raise UnreadableError(f"an encrypted or old-style {kind}")
    try:
        archive = ZipFile(stream)
        if sum(i.file_size for i in archive.infolist() if i.filename.endswith(".xml")) > limit:
            raise UnreadableError(f"larger than the limit of {limit / 1e6:,.0f} MB; split it")
        yield archive
    except (BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise UnreadableError(f"a broken {kind}") from error
