"""How new indexes read text: names whole and by their parts, and stop words too."""

import re
import unicodedata
from collections.abc import Iterator

from hypergeo_whoosh.analysis.compounds import SPELT_OUT_UMLAUT, compound_parts
from hypergeo_whoosh.analysis.folding import fold
from hypergeo_whoosh.analysis.reading import Piece, Purpose, Reading, Run
from hypergeo_whoosh.analysis.splitting import (
    APOSTROPHES,
    HYPHENS,
    INITIALS,
    Span,
    is_simple,
    parts,
    run_pattern,
    split,
)
from hypergeo_whoosh.analysis.stemmers import quick_stemmer

_PLAIN_SIGNS = str.maketrans(dict.fromkeys(APOSTROPHES, "'") | dict.fromkeys(HYPHENS, "-"))
_CLITIC = re.compile(f"(?i)[{APOSTROPHES}](?:s|d|m|ll|re|ve)$")  # Or "we'll" would be "well".
_NEGATION = re.compile(f"(?i)n[{APOSTROPHES}]t$")
# What people write in one way or another: "e-mail", "O'Brien", "v2.7". "10-12" is not "1012".
_OPTIONAL = re.compile(r"'|(?<!\d)-|-(?!\d)|^v(?=\d+\.\d)")
_RANKED = Purpose.INDEX, Purpose.FREE_TEXT


class Version2(Reading):
    def __init__(self, language: str, purpose: Purpose, stem: bool) -> None:
        super().__init__(language, purpose, stem)
        self._stemmer = quick_stemmer(language)
        self._english = language == "english" and stem
        self._german = language == "german" and stem

    def runs(self, text: str) -> re.Pattern[str]:
        return run_pattern(text, self.language in ("french", "italian"))

    def read(self, run: str) -> Run:
        if self._english and run.isalpha() and run.isascii() and run[1:].islower():
            word = run.lower()  # The commonest case by far, without the calls below.
            if word not in self.stop_words:
                return ((self._stemmer(word), 0, 0, len(run), False),), 1
        if self.purpose is Purpose.PATTERN or (not self._german and is_simple(run)):
            term, stopped = self._term(run)
            piece = term, 0, 0, len(run), stopped
            if self._english and self.purpose in _RANKED and self._is_keyword(run):
                return ((run, *piece[1:]), piece), 1  # So that "IT" ranks above "it".
            return (piece,), 1

        spans, words = split(run, self.purpose)
        texts = [(span, run[span.start : span.end]) for span in dict.fromkeys(spans)]
        if self.purpose is Purpose.INDEX:
            texts += [part for word in words for part in self._parts(run, word)]
        pieces: dict[tuple[str, int], Piece] = {}
        # Whoosh's highlighter needs the text's order, with a whole before its parts.
        for span, text in sorted(texts, key=lambda each: (*each[0][:2], -each[0].end)):
            # A simple word has most likely been read before.
            term, stopped = (
                self._known(text)
                if self._english and text != run and is_simple(text)
                else self._term(text)
            )
            if term:
                pieces.setdefault((term, span.position), (term, *span, stopped))
        return tuple(pieces.values()), len(words)

    def _known(self, word: str) -> tuple[str, bool]:
        term, *_, stopped = self[word][0][-1]
        return term, stopped

    def _is_keyword(self, text: str) -> bool:
        """Tell a stop word in capitals, such as SQL's "HAVING"."""
        return len(text) > 1 and text.isupper() and text.lower() in self.stop_words

    def _parts(self, run: str, word: Span) -> Iterator[tuple[Span, str]]:
        text = run[word.start : word.end]
        if text == "NET" and run[: word.start].endswith("."):  # "ASP.NET", but not "example.net".
            yield word._replace(start=word.start - 1), ".NET"
        for start, end in parts(text):
            if not (_NEGATION.search(text) or _CLITIC.match(text, max(start - 1, 0))):
                yield Span(word.position, word.start + start, word.start + end), text[start:end]
        if self._german:
            yield from ((word, part) for part in compound_parts(text))

    def _term(self, text: str) -> tuple[str, bool]:
        """Return the term for a stretch of text, and whether a query may leave it out."""
        written = text.lower()
        plain = written.isascii() and written.isalnum()
        if not plain:
            written = _CLITIC.sub("", unicodedata.normalize("NFC", written.translate(_PLAIN_SIGNS)))
        stopped = listed = written in self.stop_words
        if listed:
            stopped = not (
                self.purpose in (Purpose.INDEX, Purpose.PATTERN) or self._is_keyword(text)
            )
        if not self.stem:
            return written, stopped  # Spelling suggestions keep their accents.

        term = written if plain else _without_signs(fold(written))
        if self._german:
            term = SPELT_OUT_UMLAUT.sub(lambda found: found[0][0], term)
        # English stop words stay whole, or "having" would be "have" and "does" would be "doe".
        if len(term) > 2 and term.isalpha() and not (listed and self._english):
            term = self._stemmer(term) or term
        return term, stopped


def _without_signs(text: str) -> str:
    if text.startswith("-"):  # A flag is found only as it is written.
        return text
    return text.replace(".", "") if INITIALS.fullmatch(text) else _OPTIONAL.sub("", text)
