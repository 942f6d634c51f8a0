"""From a label word to the name that it is part of: "brava" is shown as "Costa Brava".

The word's occurrences are laid side by side, as in a concordance, and the label grows to the left
and right for as long as most of them agree. Only the few texts that the label describes are read,
so "costa" can be "Costa Brava" in one region and "Costa del Sol" in another.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from hypergeo_whoosh.core.labels.usage import bare
from hypergeo_whoosh.core.text.stopwords import FUNCTION_WORDS

_REACH = 3  # Words on either side.
_LONGEST = 32  # Characters. A longer label hides its neighbours.
_USES_IN_A_TEXT = 3
_FEW_TEXTS = 4  # Up to this many, a name from one of them can stand for all.
_WORD = r"[^\W\d_]+(?:['’][^\W\d_]+)?"
_RUN = re.compile(rf"(?:[ -]{_WORD}(?!\w)){{0,{_REACH}}}")  # Any punctuation ends a name.
_MID_SENTENCE = re.compile(r"\(| [\w,]|-")  # Read backwards from a word.
_STEP = re.compile(rf"[ -]{_WORD}")


class _Use(NamedTuple):
    """One occurrence. The neighbours run outwards from the word, each with its space or hyphen."""

    text: int
    word: str
    inside: bool  # A sentence, as opposed to at its start.
    sides: tuple[list[str], list[str]]

    def phrase(self, left: int, right: int) -> str:
        return "".join([*self.sides[0][:left][::-1], self.word, *self.sides[1][:right]])


def whole_name(
    word: str,
    texts: Sequence[tuple[str, str]],
    known: Callable[[str], bool],
    may_show: Callable[[str], bool],
) -> str:
    """Return a lower-case `word` as `texts` write it, with the words that usually come with it.

    Each text is given as written, and `bare`. `known` tells if a word carries meaning, and
    `may_show` if a name may be shown.
    The result is empty for a word that is only the start of many names.
    """
    uses = [
        use
        for n, text in enumerate(texts)
        for use in islice(_uses(word, n, *text), _USES_IN_A_TEXT)
    ]
    if not uses:
        return word
    # Titles and the starts of sentences have capitals anyway, so lower case counts for more.
    capitals = [use for use in uses if not use.word.islower()]
    telling = any(use.inside or _capitalised(use, 1, 0) for use in capitals)
    proper = len(capitals) > 0.7 * len(uses) if telling else len(capitals) == len(uses) > 1
    uses = capitals if proper else [use for use in uses if use.word.islower()] or uses
    agreeing, reach = _grow(uses, proper, len(texts))
    for side in (0, 1):
        while reach[side] and not all(
            _can_end(use.sides[side][reach[side] - 1], proper, known) for use in agreeing
        ):
            reach[side] -= 1
    phrases = [use.phrase(*reach) for use in agreeing]
    if proper and not any(reach) and all(ends := [_name_end(use) for use in uses]):
        # Like "Costa" or "San", it only ever opens a name, and these names differ.
        if len(texts) > _FEW_TEXTS:
            return ""
        phrases = [use.phrase(0, end) for use, end in zip(uses, ends, strict=True)]
    name = Counter(phrases).most_common(1)[0][0]
    if len(name) > _LONGEST or not may_show(name):
        return agreeing[0].word if proper else word
    return name if proper or any(reach) else word


def _uses(word: str, number: int, text: str, plain: str) -> Iterator[_Use]:
    end, sought = 0, bare(word)
    while (start := plain.find(sought, end)) >= 0:
        end = start + len(word)
        if text[start - 1 : start].isalnum() or text[end : end + 1].isalnum():
            continue
        if lower_in_place(text[start:end]) != word:  # The same letters with other accents.
            continue
        backwards = text[max(0, start - 60) : start][::-1]
        sides = [step[::-1] for step in _steps(backwards)], _steps(text[end : end + 60])
        yield _Use(number, text[start:end], bool(_MID_SENTENCE.match(backwards)), sides)
        end += len("".join(sides[1][:1]))  # "Baden-Baden" is one use.


def _steps(text: str) -> list[str]:
    run = _RUN.match(text)
    return _STEP.findall(run[0]) if run else []


def _capitalised(use: _Use, side: int, place: int) -> bool:
    steps = use.sides[side]
    return place < len(steps) and steps[place].strip(" -")[0].isupper()


def _name_end(use: _Use) -> int:
    """Return how many words follow in the name that a use opens, as 2 in "Costa del Sol"."""
    for place, step in enumerate(use.sides[1]):
        if _capitalised(use, 1, place):
            return place + 1
        if len(step) > 4 or step[1:] in FUNCTION_WORDS:
            break
    return 0


def _grow(uses: list[_Use], proper: bool, texts: int) -> tuple[list[_Use], list[int]]:
    """Return the uses that agree on a phrase, and how many words it reaches left and right."""
    majority = len(uses) / 2 if proper else 0.6 * len(uses)
    reach = [0, 0]
    while True:
        options: dict[tuple[int, str], list[_Use]] = {}
        for use in uses:
            for side in (0, 1):
                for step in use.sides[side][reach[side] : reach[side] + 1]:
                    if step.strip().lower() != use.word.lower():  # A heading, then its text.
                        options.setdefault((side, step.lower()), []).append(use)
        for (side, _), alike in sorted(options.items(), key=lambda option: -len(option[1])):
            # A phrase has to recur from text to text, unless it is a name and texts are few.
            named = proper and texts < 3 and _capitalised(alike[0], side, reach[side])
            if len(alike) > majority and (named or len({use.text for use in alike}) > 2 - proper):
                uses = alike
                reach[side] += 1
                break
        else:
            return uses, reach


def _can_end(step: str, proper: bool, known: Callable[[str], bool]) -> bool:
    word = step.strip(" -")
    if word.lower() in FUNCTION_WORDS:
        return False
    return word[0].isupper() if proper else known(word)


def lower_in_place(text: str) -> str:
    """Return `text` in lower case, with every character where it was."""
    return text.replace("İ", "I").lower()  # The one letter whose lower case is longer.
