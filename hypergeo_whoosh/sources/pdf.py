"""The title and text of a PDF, with the words that its lines and pages broke made whole."""

import re
from collections import Counter
from contextlib import closing, suppress
from functools import partial
from itertools import pairwise
from typing import IO

from hypergeo_whoosh.errors import UnreadableError, require
from hypergeo_whoosh.sources.documents import tidy
from hypergeo_whoosh.sources.files import MAX_DOCUMENT_BYTES
from hypergeo_whoosh.sources.outlines import Page, mark

_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN = re.compile(r"(?<![\w-])((?:\w++-)*\w++)-\n((?:\w++-\n)*+\w++(?:-\w++)*)")
_LINE_END = re.compile(r"(?<=\w)(?:[\x02\ufffe]\s*|[-\u2010] *\n *)")
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?\d{1,3}(?: ?(?:of|/) ?\d+)?\W*")
_MARGIN_LINES = 3  # How many lines a header or a footer may have.
_PREFIXES = frozenset(["self", "non", "well", "half", "cross"])  # Nearly always with a hyphen.
_CONJUNCTIONS = frozenset(["and", "und", "oder", "bzw"])  # As in "Ein- und Ausgang".


def read_pdf(stream: IO[bytes]) -> Page:
    pdfium = require("pypdfium2", "files")
    title, texts, size = "", [], 0
    try:
        with pdfium.PdfDocument(stream.read()) as pdf:
            with suppress(UnicodeDecodeError):  # The file's name will do for a garbled title.
                title = pdf.get_metadata_value("Title")
            for page in pdf:
                with closing(page):
                    texts.append(page.get_textpage().get_text_range())
                if (size := size + len(texts[-1])) > MAX_DOCUMENT_BYTES:
                    raise UnreadableError(f"more than {MAX_DOCUMENT_BYTES / 1e6:.0f} MB of text")
    except pdfium.PdfiumError as error:
        locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        raise UnreadableError("an encrypted PDF" if locked else "a broken PDF") from error
    pages = enumerate(join_broken_words(texts), 1)
    text = "\n\n".join(f"{mark(number)}{page}" for number, page in pages)
    return Page(title, text, {n: (f"page={n}", f"page {n}") for n in range(1, len(texts) + 1)})


def join_broken_words(texts: list[str]) -> list[str]:
    """Return the pages with each broken word in one piece, on the page where it starts."""
    # PDFium gives a control character for some hyphens at the end of a line, and not for others.
    texts = [_LINE_END.sub("-\n", re.sub("\xad\n?", "", tidy(text))).strip() for text in texts]
    pages = [text.split("\n") for text in texts]
    margins = Counter(
        pattern
        for lines in pages
        for pattern in set(map(_pattern, lines[:_MARGIN_LINES] + lines[-_MARGIN_LINES:]))
    )

    def body(lines: list[str], step: int) -> int:
        """Return the first (step 1) or last (step -1) line that is no header or footer."""
        order = range(len(lines))[::step][: _MARGIN_LINES + 1]
        for n in order:
            repeats = margins[_pattern(lines[n])] > max(1, min(len(pages) // 3, 3))
            if lines[n].endswith("-") or not (repeats or _PAGE_NUMBER.fullmatch(lines[n])):
                return n
        return order[0]

    for page, following in pairwise(pages):
        last, first = body(page, -1), body(following, 1)
        if re.search(r"\w-$", page[last][-2:]) and _WORD.match(following[first]):
            ending, _, following[first] = following[first].partition(" ")
            page[last] += f"\n{ending}"
    texts = ["\n".join(lines) for lines in pages]
    known = Counter(w for text in texts for w in _WORD.findall(_BROKEN.sub(" ", text).lower()))
    chains = [word.split("-") for word in known if word.count("-") > 1]
    known.update("-".join(pair) for chain in chains for pair in pairwise(chain))
    return [_BROKEN.sub(partial(_mend, known), text) for text in texts]


def _pattern(line: str) -> str:
    return re.sub(r"\d+", "0", line)


def _mend(known: Counter[str], broken: re.Match[str]) -> str:
    word = broken[1]
    for ending in broken[2].split("-\n"):
        word += _joint(word, ending, known) + ending
    return word


def _joint(start: str, ending: str, known: Counter[str]) -> str:
    """Return what stands between two halves, going by how the document spells them elsewhere."""
    left, right = start.rpartition("-")[2], ending.partition("-")[0]
    low_left, low_right = left.lower(), right.lower()
    # A plural is as good a witness as the word itself.
    forms = {low_right, f"{low_right}s", low_right.removesuffix("s")}
    solid = sum(known[low_left + form] for form in forms)
    hyphenated = sum(known[f"{low_left}-{form}"] for form in forms)
    if solid != hyphenated:
        return "" if solid > hyphenated else "-"
    if ending in _CONJUNCTIONS and len(left) > 2:
        return "- "
    # Hyphenation cuts only between letters of one case, and leaves at least two on each side.
    is_cut = (left + right).isalpha() and right[0].isupper() == left[-1].isupper()
    if not is_cut or min(len(left), len(right)) < 2 or low_left in _PREFIXES:
        return "-"
    are_words = all(len(half) > 3 and known[half] for half in (low_left, low_right))
    in_chain = "-" in start + ending and min(len(left), len(right)) < 4  # As in "up-to-date".
    return "-" if are_words or in_chain else ""
