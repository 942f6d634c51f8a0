"""Which words are English, whether or not a document has them.

Without this, "water" would be a slip for "waiter" in any collection that has only the second.
"""

import re
from functools import cache

from hypergeo_whoosh.core.text import english

_COMMON = 20_000  # Of the listed words. The rest are as often typed by mistake: "calender".
# An ending, and what the word has in its place. "stop" must double its letter, so it has none here.
_INFLECTIONS = (
    (r"(?<=..[^s])s$", ""),
    (r"(?<=[sxh])es$", ""),
    (r"(?<=.[^aeiou])ie[sd]$", "y"),
    (r"(?<=...)(?:ed|ing)$", "e"),
    (r"(?:(?<=[^aeiou]{2})|(?<=[aeiou]{2}[^aeiou]))(?:ed|ing)$", ""),
)
_BRITISH_AND_AMERICAN = (
    (r"(?<=..[iy])s(?=e|ing|ation)", "z"),
    (r"(?<=..[iy])z(?=e|ing|ation)", "s"),
    (r"(?<=...)our", "or"),
    (r"(?<=...)or(?=s?$|ed|ing|ite|able|ful|hood)", "our"),
    (r"(?<=..[tb])er(?=s?$)", "re"),
    (r"(?<=..[tb])re(?=s?$)", "er"),
    (r"(?<=...[ae])l(?=ed|ing|er)", "ll"),
    (r"(?<=...[ae])ll(?=ed|ing|er)", "l"),
    (r"(?<=...en)se(?=s?$)", "ce"),
    (r"(?<=...en)ce(?=s?$)", "se"),
)

type _Rules = tuple[tuple[str, str], ...]


def is_common(word: str) -> bool:
    """Tell whether a lower-case word is in everyday use, or is a regular form of one that is."""
    return _is_among(word, _listed()[0])


def is_listed(word: str) -> bool:
    """As `is_common`, but names and rare nouns count too."""
    return _is_among(word, _listed()[1])


def other_spellings(word: str) -> list[str]:
    """Return how a word may be spelt on the other side of the Atlantic."""
    return _changed(word, _BRITISH_AND_AMERICAN)


def _is_among(word: str, words: frozenset[str]) -> bool:
    return word in words or not words.isdisjoint(_changed(word, _INFLECTIONS))


def _changed(word: str, rules: _Rules) -> list[str]:
    any_rule, each = _compiled(rules)
    if not any_rule.search(word):
        return []
    return [other for rule, letters in each if (other := rule.sub(letters, word)) != word]


@cache
def _compiled(rules: _Rules) -> tuple[re.Pattern[str], list[tuple[re.Pattern[str], str]]]:
    each = [(re.compile(pattern), letters) for pattern, letters in rules]
    return re.compile("|".join(pattern for pattern, _ in rules)), each


@cache
def _listed() -> tuple[frozenset[str], frozenset[str]]:
    words = english.words()
    return frozenset(words[:_COMMON]), frozenset(" ".join(words).lower().split())
