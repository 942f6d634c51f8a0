"""The words that a stem may have come from, for an index that keeps no text to tell.

These are guesses. Only the field's own analyzer can confirm that one gives the stem.
"""

import re

_COMMON = "", "e", "s", "es", "ed", "ing", "ion", "al", "er", "en", "a", "o"
ENDINGS = _COMMON + tuple(
    "ation ations ate ates ated ating ator ators ative ions ional ings ers ment ments ement "  # noqa: SIM905
    "ements ent ents ently ence ences ency ant ants ance ances ancy able ably ability ible ibly "
    "ibility ility ity ities ive ives ively ivity ic ics ical ically ication ications icate icates "
    "ize izes ized izing izer ization izations als ally ality ly ely ness eness ful fully ous "
    "ously ism y as os em ern".split()
)
KNOWN = frozenset(ENDINGS)
LONGEST = max(map(len, ENDINGS))
# English words seldom end like this, so a stem that does has lost an "e": "lodg", "templ".
_CLIPPED = re.compile(
    r"(?:v|[dr]g|.[^aeiou]ag|[^aeioulrwy]l|[^i]c|[^su]s|.[aeo]us|[^tz]z|[^aeo]u|.[st]ur|...[^aeo]at)$"
)


def likeliest(stem: str, english: bool) -> list[str]:
    """Return the few plainest words for a stem, the likeliest first."""
    likely = stem[:-1] + "y" if stem.endswith("i") else stem + "e" * bool(_CLIPPED.search(stem))
    return [likely] * english + [stem + ending for ending in _COMMON]


def grown(stem: str) -> list[str]:
    """Return a stem with every ending."""
    words = [stem + ending for ending in ENDINGS]
    if stem.endswith("i"):
        return [stem[:-1] + "y", stem[:-1] + "ying", *words]
    return words + [stem + stem[-1] + ending for ending in ("ed", "ing", "er")]


def heads(word: str) -> list[str]:
    """Return what a word's stem may be, the longest first."""
    cut = [word[:end] for end in range(len(word), max(len(word) - LONGEST, 3) - 1, -1)]
    return cut + [head[:-1] + "i" for head in cut if head.endswith("y")]
