"""How the first release read text. The indexes that it built need exactly these terms."""

import re
import unicodedata
from functools import cache

from hypergeo_whoosh.analysis.folding import fold
from hypergeo_whoosh.analysis.reading import LONGEST_WORD, Reading, Run, marks
from hypergeo_whoosh.analysis.stemmers import nltk_stemmer

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Kana and Han.


class Version1(Reading):
    """A run is one word and gives one term. A stop word takes up no position."""

    def runs(self, text: str) -> re.Pattern[str]:
        return _word_pattern(text.isascii())

    def read(self, run: str) -> Run:
        written = unicodedata.normalize("NFC", run.lower()).replace("’", "'")
        term = fold(run)
        stopped = written in self.stop_words or not term
        if not self.stem:
            term = written  # Spelling suggestions keep their accents.
        elif not stopped and len(term) > 2 and term.isalpha():  # Not numbers or wildcards.
            term = fold(nltk_stemmer(self.language)(term)) or term
        return ((term, 0, 0, len(run), stopped),), int(not stopped)


@cache
def _word_pattern(ascii_only: bool) -> re.Pattern[str]:
    """Match a word, with the tail of "3.11" or "isn't", or one Chinese or Japanese letter."""
    tail = r"(?:(?<=\d)(?:\.\d+){1,8}|(?<=[nN])['’][tT]\b)?"
    if ascii_only:
        return re.compile(f"[a-zA-Z0-9]{{1,{LONGEST_WORD}}}{tail}")
    letter = rf"[^\W_{_UNSPACED}]"
    word = f"{letter}(?:{letter}|[{marks()}]){{0,{LONGEST_WORD - 1}}}"
    return re.compile(rf"{word}{tail}|(?=\w)[{_UNSPACED}][\u3099\u309a]?")
