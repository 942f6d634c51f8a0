"""What a word that no allowed document has was meant to be."""

import math
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache

lazy from rapidfuzz.distance import Postfix, Prefix

from hypergeo_whoosh.adapter.spelling import candidates
from hypergeo_whoosh.adapter.spelling.candidates import Candidate
from hypergeo_whoosh.adapter.spelling.context import Context
from hypergeo_whoosh.core.text import typos
from hypergeo_whoosh.core.text.english import usage
from hypergeo_whoosh.core.text.stopwords import ENGLISH, FUNCTION_WORDS
from hypergeo_whoosh.core.text.wordlist import LONGEST

# What is joined by these signs, or has a digit, is one name or code: "KX-4410", "a@b.org".
_RUN = re.compile(r"[\w'’]+(?:(?:[.@]|::|-(?=\w*\d)|(?<=\d)-)[\w'’]+)*")
_QUOTES = re.compile(r"^['’]+|['’]s?$")
_NAME = re.compile(r"[^\W\d]+(?:\.[^\W\d]+)*")
_LETTERS = re.compile(r"[^\W\d_]+")
_ACRONYM = 5  # Up to this many capitals are an abbreviation. More are a stuck key.
_NAME_PART = 5  # Letters that the part of a name needs to be respelt: "row_id" is not "row_io".
_UNSPACED = "\u2e80"  # From here on a character is a syllable or a word, not a letter.
_SHARPNESS = 7.0  # Each unit of cost makes a slip e to this power times rarer.
_CONTENDING = 0.65  # A word that costs this much more than the cheapest hardly ever wins.


def respelt(piece: str, fields: Collection[str], context: Context) -> str:
    """Return a text with no spaces, with its unknown words as they were most likely meant."""

    def mend(run: re.Match[str]) -> str:
        typed = _QUOTES.sub("", run[0])
        seek = _word if is_word(typed) else _name if _is_name(typed) else None
        if not seek or not context.book.lacks(typed, context.allowed):
            return run[0]
        meant = seek(
            typed.lower(), fields, context.between(piece[: run.start()], piece[run.end() :])
        )
        return run[0].replace(typed, cased(meant, typed)) if meant else run[0]

    is_flag = piece.startswith("-")
    return piece if is_flag or len(piece) > 2 * LONGEST else _RUN.sub(mend, piece)


def differences(piece: str, meant: str) -> dict[str, str]:
    """Return the words of a respelt piece that changed: {as typed: as searched}."""
    pairs = zip(_RUN.findall(piece), _RUN.findall(meant), strict=False)
    return {_QUOTES.sub("", old): _QUOTES.sub("", new) for old, new in pairs if old != new}


def is_word(text: str) -> bool:
    """Tell a word from a number, a code, an abbreviation and a name such as "parseHeader"."""
    if not (text.isalpha() and len(text) <= LONGEST and max(text) < _UNSPACED):
        return False
    return len(text) > _ACRONYM if text.isupper() else text[1:] == text[1:].lower()


def is_sound(word: str) -> bool:
    """Tell whether a lower-case word is so common that it is never taken for a slip."""
    return word in ENGLISH or usage.is_common(word)


def cased(word: str, typed: str) -> str:
    """Give a lower-case word the capitals of what was typed for it."""
    lower = typed.lower()
    if typed == lower or len(typed) != len(lower):
        return word
    if len(typed) > 1 and typed.isupper():
        return word.upper()
    head = Prefix.similarity(word, lower)
    tail = Postfix.similarity(word[head:], lower[head:])
    wrong, right = typed[head : len(typed) - tail], word[head : len(word) - tail]
    return (
        typed[:head]
        + (right.capitalize() if wrong[:1].isupper() else right)
        + typed[len(typed) - tail :]
    )


def _is_name(text: str) -> bool:
    """Tell a name such as "os.path" from a code, which has a digit or is all capitals."""
    return (
        text.isascii()
        and len(text) <= LONGEST
        and not text.isupper()
        and bool(_NAME.fullmatch(text))
    )


def _word(typed: str, fields: Collection[str], context: Context) -> str | None:
    book, allowed = context.book, context.allowed
    if other := next((w for w in usage.other_spellings(typed) if book.writes(w, allowed)), None):
        return other
    if is_sound(typed):
        return None
    if len(typed) > 2 and not usage.is_listed(typed) and (stop := _stop_words().get(typed)):
        return stop
    shelves, budget = book.within(fields), typos.budget(typed)
    if usage.is_listed(typed):
        budget = min(budget, typos.LIKELY)
    turns = (candidates.written, 1), (candidates.plural, 1), (candidates.written, 2)
    for seek, edits in turns[: 0 if len(typed) < 3 else 1 if len(typed) < 6 else 3]:
        found = [
            each
            for each in candidates.candidates(seek, shelves, typed, edits, allowed)
            if each.cost <= budget
            or (each.cost <= budget + typos.BESIDE and _is_beside(each, context))
        ]
        if found:
            return _best(found, context)
    return None


def _name(typed: str, fields: Collection[str], context: Context) -> str | None:
    """A name may have one slip, in a part that is long enough to tell and is no word."""
    shelves, found = context.book.within(fields), []
    for each in candidates.candidates(candidates.from_stems, shelves, typed, 1, context.allowed):
        ours, theirs = _LETTERS.findall(typed), _LETTERS.findall(each.word)
        if len(ours) == len(theirs) and _NAME.fullmatch(each.word):
            part = next((a for a, b in zip(ours, theirs, strict=True) if a != b), "")
            if len(part) >= _NAME_PART and not usage.is_common(part):
                found.append(each)
    return _best(found, context) if found else None


@cache
def _stop_words() -> dict[str, str]:
    """Function words by each swap of two of their letters."""
    return {
        word[:at] + word[at + 1] + word[at] + word[at + 2 :]: word
        for word in sorted(FUNCTION_WORDS)
        for at in range(len(word) - 1)
    }


def _is_beside(candidate: Candidate, context: Context) -> bool:
    return any(context.is_beside(s.name, s.cache.terms[term]) for s, term in candidate.terms)


def _best(found: list[Candidate], context: Context) -> str:
    found.sort(key=lambda each: (each.cost, each.word))
    # Words with the same terms find the same documents, so only the cheapest of them competes.
    rivals: dict[str, Candidate] = {}
    for each in found:
        if each.cost <= found[0].cost + _CONTENDING:
            shelf, term = each.terms[0]
            rivals.setdefault(shelf.cache.terms[term], each)
    if len(rivals) == 1:
        return found[0].word

    support, shelved = defaultdict[str, float](float), defaultdict(list)
    for word, _, terms in rivals.values():
        for name, text in sorted({(shelf.name, shelf.cache.terms[term]) for shelf, term in terms}):
            support[word] += context.adjacent(name, text)
        for shelf, term in terms:
            shelved[shelf].append((word, term))
    for shelf, pairs in shelved.items():
        words, numbers = zip(*pairs, strict=True)
        for word, votes in zip(words, context.support(shelf, numbers), strict=True):
            support[word] += votes
    return max(rivals.values(), key=lambda c: math.log(support[c.word]) - _SHARPNESS * c.cost).word
