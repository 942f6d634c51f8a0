"""The part of a text that best shows why it was found.

Whoosh's highlighter analyses a whole text and returns markup. This finds the place with
`str.find`, analyses a few lines there, and returns plain pieces.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

_LENGTH = 200  # Characters.
_LEAD_IN = 50
_TERMS_SOUGHT = 8
_PLACES_OF_A_TERM = 4
_ENOUGH_PLACES = 10
_CASED = 0x2000  # The alphabets with case or accents lie below this code point.


def snippet(text: str, field: Any, weights: Mapping[str, float]) -> list[str]:
    """Return pieces that are in turn plain and matched. `weights` holds the terms, best first."""
    start = _best_start(text, weights) if weights and len(text) > _LENGTH else 0
    end = start + _LENGTH
    if end < len(text):
        end = max(text.rfind(" ", start, end), end - 30)
    passage = " ".join(text[start:end].split())
    cuts = [0]
    for token in field.analyzer(passage, chars=True, mode="index") if weights else ():
        if token.text in weights and token.startchar >= cuts[-1]:
            cuts += token.startchar, token.endchar
    pieces = [passage[a:b] for a, b in zip(cuts, [*cuts[1:], None], strict=True)]
    pieces[0] = "… " * (start > 0) + pieces[0]
    pieces[-1] += " …" * (end < len(text))
    return pieces


def _plain(text: str) -> str:
    """Drop case and accents, leaving every letter where it was."""
    if text.isascii():
        return text.lower()
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    return _bare_letters().take(codes, mode="clip").tobytes().decode("utf-16-le", "replace")


@cache
def _bare_letters() -> np.ndarray:
    table = np.arange(1 << 16, dtype="<u2")
    table[:_CASED] = [
        ord(unicodedata.normalize("NFD", chr(code).lower())[0]) for code in range(_CASED)
    ]
    return table


def _best_start(text: str, weights: Mapping[str, float]) -> int:
    plain = _plain(text)
    places = []
    for term in list(weights)[:_TERMS_SOUGHT]:
        # A stemmer may have changed the last letter, as in "ferri".
        prefix = re.escape(_plain(term[:-1] if len(term) > 4 else term))
        starts = (match.start() for match in re.finditer(rf"\b{prefix}", plain))
        places += [(place, term) for place in islice(starts, _PLACES_OF_A_TERM)]
        if len(places) >= _ENOUGH_PLACES:
            break

    def worth(start: int) -> float:
        within = {term for place, term in places if 0 <= place - start < _LENGTH - 2 * _LEAD_IN}
        return sum(weights[term] for term in within)

    first = max(sorted(place for place, _ in places), key=worth, default=0)
    return 0 if first <= _LEAD_IN else text.find(" ", first - _LEAD_IN, first) + 1 or first
