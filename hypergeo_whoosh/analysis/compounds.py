"""The parts of German compounds: "Fahrradversicherung" is also "Fahrrad" and "Versicherung"."""

import re
import unicodedata
from functools import cache

lazy from charsplit_fst import Splitter

_SHORTEST = 7
_SURE = 0.5  # Below this score, most of the splitter's cuts of news words are wrong.
# "Vertrag" has little to do with "tragen".
_PREFIXES = frozenset(
    "all auf aus bei ein ent ins mit nach über unter ver vor zer".split()  # noqa: SIM905
)
_UMLAUTS = {"ae": "ä", "oe": "ö", "ue": "ü"}
SPELT_OUT_UMLAUT = re.compile(r"ae|oe|(?<![aeq])ue")  # Not in "Bauer", "neue" or "Quelle".


def compound_parts(word: str) -> list[str]:
    """Return the parts of a word, and their parts in turn."""
    if len(word) < _SHORTEST:
        return []
    # The splitter has learnt from words with umlauts.
    word = unicodedata.normalize("NFC", word.lower())
    word = SPELT_OUT_UMLAUT.sub(lambda found: _UMLAUTS[found[0]], word)
    score, first, last = _splitter().split_compound(word)[0]
    if score < _SURE or first.lower() in _PREFIXES or max(len(first), len(last)) >= len(word):
        return []
    return [first, *compound_parts(first), last, *compound_parts(last)]


@cache
def _splitter() -> Splitter:
    return Splitter()
