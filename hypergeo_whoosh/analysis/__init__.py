"""An analyzer for new indexes.

Whoosh pickles it into the user's schema, so this module's name, the class's name and its two
attributes never change. Nor do the terms of a released version: a change needs a new version.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from whoosh import lang
from whoosh.analysis import Analyzer, Token

from hypergeo_whoosh.analysis.folding import fold
from hypergeo_whoosh.analysis.reading import Purpose, Reading
from hypergeo_whoosh.analysis.stemmers import LANGUAGES
from hypergeo_whoosh.analysis.version2 import Version2
from hypergeo_whoosh.errors import HypergeoError
lazy from hypergeo_whoosh.analysis.version1 import Version1

__all__ = ["LANGUAGES", "HypergeoAnalyzer", "fold"]


class HypergeoAnalyzer(Analyzer):
    """Split text into words and identifiers, fold case and accents, and stem.

    >>> HypergeoAnalyzer().terms("Cafés with wi-fi")
    ['cafe', 'with', 'wifi', 'wi', 'fi']

    `language` is one of `LANGUAGES` or its ISO code. "none" has no stemmer and no stop words.
    """

    is_morph = True
    version = 1  # The first release's pickles record no version, and so get this one.

    def __init__(self, language: str = "english") -> None:
        code = lang.two_letter_code(language.lower())
        names = [n for n in LANGUAGES if n == language.lower() or lang.aliases.get(n, n) == code]
        if not names:
            raise HypergeoError(
                f"There is no stemmer for {language!r}. Choose from: {', '.join(LANGUAGES)}."
            )
        self.language = names[0]
        self.version = 2

    def __repr__(self) -> str:
        return f"HypergeoAnalyzer(language={self.language!r})"

    def terms(self, text: str) -> list[str]:
        """Return the terms that indexing `text` gives, in order."""
        return [token.text for token in self(text, mode="index")]

    def positions(self, text: str) -> dict[str, list[int]]:
        """Return each term that indexing `text` gives with its positions, without making tokens."""
        reading = _reading(self.version, self.language, Purpose.INDEX, True)
        places, position = defaultdict(list), 0
        for pieces, width in map(reading.__getitem__, reading.pattern(text).findall(text)):
            for term, offset, _, _, stopped in pieces:
                if not stopped:
                    places[term].append(position + offset)
            position += width
        return dict(places)

    def __call__(
        self,
        value: str,
        positions: bool = False,
        chars: bool = False,
        keeporiginal: bool = False,
        removestops: bool | None = None,
        start_pos: int = 0,
        start_char: int = 0,
        tokenize: bool = True,
        no_morph: bool = False,
        mode: str = "",
        **kwargs: Any,
    ) -> Iterator[Token]:
        # Whoosh does not say what it is parsing, but each part of it passes its own arguments.
        if not tokenize:
            purpose = Purpose.PATTERN
        elif mode != "query":
            purpose = Purpose.INDEX
        elif chars and not positions:
            purpose = Purpose.PHRASE
        else:
            purpose = Purpose.CLAUSE if removestops else Purpose.FREE_TEXT
        reading = _reading(self.version, self.language, purpose, not no_morph)
        if removestops is None:
            removestops = self.version == 1  # Later indexes have their stop words.

        token = Token(positions, chars, removestops, mode, **kwargs)
        position = start_pos
        for match in reading.pattern(value).finditer(value):
            pieces, width = reading[match[0]]
            for token.text, offset, start, end, token.stopped in pieces:
                if removestops and token.stopped:
                    continue
                token.boost, token.pos = 1.0, position + offset
                if keeporiginal:
                    token.original = match[0][start:end]
                if chars:
                    origin = start_char + match.start()
                    token.startchar, token.endchar = origin + start, origin + end
                yield token
            position += width


@cache
def _reading(version: int, language: str, purpose: Purpose, stem: bool) -> Reading:
    if version > 2:
        raise HypergeoError("A later release of hypergeo_whoosh built this index. Upgrade to it.")
    return (Version1 if version == 1 else Version2)(language, purpose, stem)
