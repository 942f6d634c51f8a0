"""How likely one word is as a slip for another. A cost of 1 is an ordinary wrong letter."""

import math
import unicodedata
from functools import cache
from itertools import pairwise

lazy from rapidfuzz.distance import OSA, Prefix

_ACCENT, _DOUBLING, _SWAP, _MISSING, _ALIKE, _EXTRA, _OTHER = 0.3, 0.5, 0.6, 0.8, 0.9, 1.0, 1.2
_AT_THE_START = 0.5  # People seldom get the first letter wrong, and many words differ only there.
# By the letters typed. Most short words are one edit from another: "form", "farm", "from".
_BUDGETS = 0, 0, 0, 0.3, 0.8, 1.2, 1.3, 1.5, 1.7, 1.9, 2.2
LIKELY = _ALIKE  # The budget of a word that is rare, but is a word.
BESIDE = 0.7  # What is added to the budget if documents have the word next to its typed neighbour.

_KEYBOARD = "qwertyuiop", "asdfghjkl", "zxcvbnm"
_SOUNDS = "aeiouy", "ckq", "csz", "dt", "bp", "fv", "gj"


def budget(typed: str) -> float:
    """Return the highest cost at which a word is taken for a slip, with no other evidence."""
    return _BUDGETS[min(len(typed), len(_BUDGETS) - 1)]


def cost(typed: str, meant: str, edits: int) -> float:
    """Return the cost of the cheapest slips between two words, if there are at most `edits`."""
    if typed == meant:
        return 0
    if OSA.distance(typed, meant, score_cutoff=edits) > edits:
        return math.inf
    at = Prefix.similarity(typed, meant)
    head, wrong, right = typed[:at], typed[at : at + 1], meant[at : at + 1]
    mended = []
    if wrong:
        mended.append((_DOUBLING if head[-1:] == wrong else _EXTRA, head + typed[at + 1 :]))
    if right:
        mended.append((_DOUBLING if head[-1:] == right else _MISSING, head + right + typed[at:]))
    if wrong and right:
        mended.append((_substitution(wrong, right), head + right + typed[at + 1 :]))
        if typed[at + 1 : at + 2] == right:
            mended.append((_SWAP, head + right + wrong + typed[at + 2 :]))
    return min(
        price + _AT_THE_START * (not at and price > _SWAP) + cost(word, meant, edits - 1)
        for price, word in mended
    )


def slips(typed: str) -> list[str]:
    """Return what a text is without one of the commonest slips, the likeliest first."""
    places = range(1, len(typed) - 1)
    return [
        *(typed[: at + 1] + typed[at:] for at in places),
        *(typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :] for at in places),
        *(typed[:at] + typed[at + 1 :] for at in places),
    ]


def _substitution(wrong: str, right: str) -> float:
    if unicodedata.normalize("NFD", wrong)[0] == unicodedata.normalize("NFD", right)[0]:
        return _ACCENT
    # We know which keys and sounds are close only for the Latin alphabet.
    return _ALIKE if wrong + right in _alike() or not right.isascii() else _OTHER


@cache
def _alike() -> set[str]:
    pairs = {a + b for group in _SOUNDS for a in group for b in group}
    pairs |= {a + b for row in _KEYBOARD for a, b in pairwise(row)}
    for upper, lower in pairwise(_KEYBOARD):
        pairs |= {key + above for at, key in enumerate(lower) for above in upper[at : at + 2]}
    return pairs | {pair[::-1] for pair in pairs}
