"""What the versions of the analyzer share: a remembered map from runs of text to their terms."""

import re
import unicodedata
from abc import ABC, abstractmethod
from enum import StrEnum, auto
from functools import cache
from itertools import chain

from whoosh import lang

from hypergeo_whoosh.analysis.folding import INVISIBLE, fold
from hypergeo_whoosh.core.text.stopwords import FUNCTION_WORDS

# A term, its position, start and end within its run, and whether it may be left out.
type Piece = tuple[str, int, int, int, bool]
# A run's pieces, and how many positions the run takes up.
type Run = tuple[tuple[Piece, ...], int]

LONGEST_WORD = 128  # Anything longer, such as base64, is cut.
_REMEMBERED_RUNS = 200_000
_EVERYTHING = re.compile(r"(?s)\A.*")


class Purpose(StrEnum):
    """What the terms are for. "wi-fi" has three in the index, but a query may need fewer."""

    INDEX = auto()
    FREE_TEXT = auto()  # Any of the terms may match.
    CLAUSE = auto()  # A word in Whoosh's query language. All the terms may have to match.
    PHRASE = auto()  # Each term must follow the one before.
    PATTERN = auto()  # A wildcard, or the end of a range. The whole text is one term.


class Reading(dict[str, Run], ABC):
    """Maps a run of characters, as written, to its terms. Most runs are met again and again."""

    def __init__(self, language: str, purpose: Purpose, stem: bool) -> None:
        self.language, self.purpose, self.stem = language, purpose, stem
        if language == "english":
            self.stop_words = FUNCTION_WORDS
        else:
            words = lang.stopwords_for_language(language) if lang.has_stopwords(language) else ()
            self.stop_words = frozenset(chain(words, map(fold, words)))

    def __missing__(self, run: str) -> Run:
        if len(self) >= _REMEMBERED_RUNS:
            self.clear()
        found = self.read(run)
        if len(run) <= LONGEST_WORD:
            self[run] = found
        return found

    def pattern(self, text: str) -> re.Pattern[str]:
        """Return the expression that finds the runs of `text`."""
        return _EVERYTHING if self.purpose is Purpose.PATTERN else self.runs(text)

    @abstractmethod
    def runs(self, text: str) -> re.Pattern[str]: ...

    @abstractmethod
    def read(self, run: str) -> Run: ...


@cache
def marks() -> str:
    r"""Return what `\w` leaves out of words. Without it, Hindi or a decomposed "é" falls apart."""
    codes = chain(range(0x300, 0x3100), range(0xA800, 0xAC00), range(0xFE00, 0xFE30))
    return "".join(c for c in map(chr, codes) if unicodedata.category(c)[0] == "M") + INVISIBLE
