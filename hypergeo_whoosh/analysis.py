"""An analyzer for new indexes.

Whoosh pickles it into the user's schema, so this module's name, the class's name and its one
attribute never change.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from typing import Any

from whoosh import lang
from whoosh.analysis import Analyzer, Token

from hypergeo_whoosh.core.text.stopwords import FUNCTION_WORDS
from hypergeo_whoosh.errors import HypergeoError

LANGUAGES = (
    *("arabic", "danish", "dutch", "english", "finnish", "french", "german", "hungarian"),
    *("italian", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish", "none"),
)

_LONGEST_WORD = 128  # Longer runs, such as base64, are cut into pieces.
_CACHED_WORDS = 200_000
_INVISIBLE = "\u00ad\u200c\u200d\u2060"  # Soft hyphens and joiners sit inside words.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Kana and Han.

# Latin, Greek and Cyrillic accents and Hebrew and Arabic vowel points. The marks of other scripts
# spell the word, as does the breve that turns "и" into "й".
_ACCENTS = re.compile(f"(?!(?<=и)\u0306)[\u0300-\u036f\u0591-\u05bd\u064b-\u0652{_INVISIBLE}]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
)

# Words are folded before they are stemmed, so that they are found with or without their accents.
# Snowball knows these common endings only with accents, so they get them back.
_ACCENTED_ENDINGS = {
    "french": {"ee": "ée", "ees": "ées", "iere": "ière", "ieres": "ières"},
    "portuguese": {"cao": "ção", "coes": "ções"},
    "spanish": {"cion": "ción"},
}


def fold(text: str) -> str:
    """Return `text` in lower case and without accents: "Straße Café" gives "strasse cafe"."""
    if text.isascii():
        return text.lower()
    letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", letters.translate(_PLAIN_LETTERS))


class HypergeoAnalyzer(Analyzer):
    """Split text into words, fold case and accents, drop stop words and stem.

    >>> [token.text for token in HypergeoAnalyzer()("The cafés of Málaga")]
    ['cafe', 'malaga']

    `language` is one of `LANGUAGES` or its ISO code. "none" neither stems nor drops words.
    """

    is_morph = True

    def __init__(self, language: str = "english") -> None:
        code = lang.two_letter_code(language.lower())
        names = [n for n in LANGUAGES if n == language.lower() or lang.aliases.get(n, n) == code]
        if not names:
            raise HypergeoError(
                f"There is no stemmer for {language!r}. Choose from: {', '.join(LANGUAGES)}."
            )
        self.language = names[0]

    def __repr__(self) -> str:
        return f"HypergeoAnalyzer(language={self.language!r})"

    def terms(self, text: str) -> list[str]:
        """Return the terms that indexing `text` gives, in order, without making tokens."""
        words = _word_pattern(text.isascii()).findall(text)
        found = map(_terms(self.language, stem=True).__getitem__, words)
        return [term for term, stopped in found if not stopped]

    def positions(self, text: str) -> dict[str, list[int]]:
        """Return each term that indexing `text` gives with its positions, without making tokens."""
        places: dict[str, list[int]] = {}
        for position, term in enumerate(self.terms(text)):
            places.setdefault(term, []).append(position)
        return places

    def __call__(
        self,
        value: str,
        positions: bool = False,
        chars: bool = False,
        keeporiginal: bool = False,
        removestops: bool = True,
        start_pos: int = 0,
        start_char: int = 0,
        tokenize: bool = True,
        no_morph: bool = False,
        **kwargs: Any,
    ) -> Iterator[Token]:
        token = Token(positions, chars, removestops=removestops, **kwargs)
        terms = _terms(self.language, stem=not no_morph)
        pattern = _word_pattern(value.isascii()) if tokenize else re.compile(r"(?s)\A.*")
        position = start_pos
        for match in pattern.finditer(value):
            word = match[0]
            text, stopped = terms[word]
            if stopped and removestops:
                continue
            token.text, token.stopped, token.boost, token.pos = text, stopped, 1.0, position
            # Whoosh's phrase queries know no gaps, so a stop word takes up no position.
            position += not stopped
            if keeporiginal:
                token.original = word
            if chars:
                token.startchar = start_char + match.start()
                token.endchar = start_char + match.end()
            yield token


class _Terms(dict[str, tuple[str, bool]]):
    """Maps a word as written to its term and to whether it is a stop word, on demand."""

    def __init__(self, language: str, stem: bool) -> None:
        self.language = language
        self.stem = stem
        self.stop_words = _stop_words(language)

    def __missing__(self, word: str) -> tuple[str, bool]:
        written = unicodedata.normalize("NFC", word.lower()).replace("’", "'")
        text = fold(word)
        stopped = written in self.stop_words or not text
        if not self.stem:
            text = written  # Spelling suggestions keep their accents.
        elif not stopped and len(text) > 2 and text.isalpha():  # Not numbers or wildcards.
            text = fold(_stemmer(self.language)(text)) or text
        if len(self) >= _CACHED_WORDS:
            self.clear()
        self[word] = text, stopped
        return text, stopped


_terms = cache(_Terms)


@cache
def _word_pattern(ascii_only: bool) -> re.Pattern[str]:
    """Match a word, with the tail of "3.11" or "isn't", or one character of an unspaced script."""
    tail = r"(?:(?<=\d)(?:\.\d+){1,8}|(?<=[nN])['’][tT]\b)?"
    if ascii_only:
        return re.compile(f"[a-zA-Z0-9]{{1,{_LONGEST_WORD}}}{tail}")
    # `\w` leaves out combining marks, which would cut Hindi or a decomposed "é" into pieces.
    codes = chain(range(0x300, 0x3100), range(0xA800, 0xAC00), range(0xFE00, 0xFE30))
    marks = "".join(c for c in map(chr, codes) if unicodedata.category(c)[0] == "M")
    letter = rf"[^\W_{_UNSPACED}]"
    word = f"{letter}(?:{letter}|[{marks}{_INVISIBLE}]){{0,{_LONGEST_WORD - 1}}}"
    return re.compile(rf"{word}{tail}|(?=\w)[{_UNSPACED}][\u3099\u309a]?")


def _stop_words(language: str) -> frozenset[str]:
    if language == "english":
        return FUNCTION_WORDS
    words = lang.stopwords_for_language(language) if lang.has_stopwords(language) else ()
    return frozenset(chain(words, map(fold, words)))


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    if language == "none":
        return str
    # Slow to import, so only when needed.
    from nltk.stem.porter import PorterStemmer
    from nltk.stem.snowball import SnowballStemmer

    if language == "english":
        return PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM).stem

    def stem(word: str) -> str:
        for plain, accented in _ACCENTED_ENDINGS.get(language, {}).items():
            if word.endswith(plain):
                word = word.removesuffix(plain) + accented
        # A new stemmer each time, as the Arabic one carries state from word to word.
        return SnowballStemmer(language).stem(word)

    return stem
