"""How a few texts use a word: in which form most often, and whether only in a stock sentence."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from hypergeo_whoosh.core.arrays import Ints

_MENTIONS_IN_A_TEXT = 12  # So that one long text does not outvote the others.
_STOCK = 40  # Characters. Independent writers hardly ever agree on this many in a row.
_STOCK_WORDS = 5  # The same, in words.
_REPEATS = 3  # Texts that must have a run for it to be boilerplate.
_CASED = 0x2000  # The alphabets with case or accents lie below this code point.
_WORD = re.compile(r"\w+")


class Mention(NamedTuple):
    number: int  # Of the text.
    start: int
    written: str


def mentions(
    prefixes: Iterable[str], texts: Sequence[tuple[str, str]], is_form: Callable[[str], bool]
) -> list[Mention]:
    """Find a word's forms among those with some prefixes. A text is given as is, and `bare`."""
    prefixes = set(map(bare, prefixes))
    shortest = [p for p in prefixes if not any(p != o and p.startswith(o) for o in prefixes)]

    def find(number: int, text: str, plain: str, prefix: str) -> Iterator[Mention]:
        start = -1
        while (start := plain.find(prefix, start + 1)) >= 0:
            word = None if text[start - 1 : start].isalnum() else _WORD.match(text, start)
            if word and is_form(word[0]):
                yield Mention(number, start, word[0])

    return [
        mention
        for number, text in enumerate(texts)
        for prefix in sorted(shortest)
        for mention in islice(find(number, *text, prefix), _MENTIONS_IN_A_TEXT)
    ]


def commonest_form(found: Sequence[Mention]) -> str | None:
    counts = Counter(mention.written.lower() for mention in found)
    forms = (mention.written for mention in found)
    return min(forms, key=lambda form: (-counts[form.lower()], len(form)), default=None)


def is_boilerplate(found: Sequence[Mention], texts: Sequence[tuple[str, str]]) -> bool:
    """Tell whether most mentions stand in a run of words that several texts repeat."""

    def surroundings(mention: Mention) -> list[str]:
        starts = (mention.start - back for back in (0, _STOCK // 2, _STOCK - len(mention.written)))
        runs = (texts[mention.number][1][start : start + _STOCK] for start in starts if start >= 0)
        return [run for run in runs if len(run) == _STOCK]

    runs = [(mention.number, surroundings(mention)) for mention in found]
    repeats = Counter(run for _, run in {(number, run) for number, each in runs for run in each})
    return sum(any(repeats[run] >= _REPEATS for run in each) for _, each in runs) > len(found) / 2


def own_words(texts: Sequence[str]) -> list[list[str]]:
    """Split texts at their spaces, and drop the runs of words that several of them repeat."""
    split = [text.split() for text in texts]
    runs = [list(zip(*(words[i:] for i in range(_STOCK_WORDS)), strict=False)) for words in split]
    repeats = Counter(run for each in runs for run in set(each))
    for words, each in zip(split, runs, strict=True):
        for start, run in enumerate(each):
            if repeats[run] >= _REPEATS:
                words[start : start + _STOCK_WORDS] = [""] * _STOCK_WORDS
    return split


def bare(text: str) -> str:
    """Drop case and accents, leaving every letter where it was."""
    if text.isascii():
        return text.lower()
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    plain = np.where(codes < _CASED, _bare_letters().take(codes, mode="clip"), codes)
    return plain.tobytes().decode("utf-32-le")


@cache
def _bare_letters() -> Ints:
    letters = (unicodedata.normalize("NFD", chr(code).casefold())[0] for code in range(_CASED))
    return np.array([*map(ord, letters)], "<u4")
