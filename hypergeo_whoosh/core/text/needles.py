"""Find, in one pass and without analysing a text, the places where some terms may be written."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from ahocorasick_rs import AhoCorasick, BytesAhoCorasick, Implementation, MatchKind

type Matches = list[tuple[int, int, int]]  # Each needle's number, start and end, in order.
type Search[Text] = Callable[[Text], Matches]

_WORDS_ONLY = bytes(
    ord(c.lower()) if c.isalnum() or c == "_" else ord(" ") for c in map(chr, range(256))
)
# The library stops at every first byte if needles start with only a few different ones. Needles
# that match nothing make it choose its vector search instead, which is twenty times as fast.
_DECOYS = b"\1\1\1\1", b"\2\2\2\2", b"\3\3\3\3"
_QUICK_TO_BUILD = Implementation.NoncontiguousNFA
_REMEMBERED = 100_000


def beginning(term: str) -> str:
    """Return how the words with this term begin, if an English stemmer or none made it."""
    # Stemmers write these in place of an ending: "happi", "hope" for "hoping", "die", "possibl".
    term = term.lower()
    if len(term) > 1 and term[-1] in "eiy":
        term = term[:-2] if len(term) > 2 and term.endswith("ie") else term[:-1]
    return term[:-1] if len(term) > 2 and term.endswith("bl") else term


def one_byte_each(text: str) -> bytes:
    """Offsets into the result are offsets into the text. What Latin-1 lacks becomes "?"."""
    return text.encode("latin-1", "replace")


def joined(text: str) -> str:
    """Drop hyphens, apostrophes and dots, and with them all that Latin-1 lacks."""
    return text.encode("latin-1", "ignore").translate(None, b"-'`\xb4.").decode("latin-1")


def words_only(text: str) -> bytes:
    """Lower a text and blank its punctuation. A word's offset is that of the space before it."""
    return b" " + one_byte_each(text).translate(_WORDS_ONLY)


@lru_cache(_REMEMBERED)
def word_needle(term: str) -> bytes:
    """Return what to seek in `words_only`; nothing for a term that cannot be seen there."""
    if term.isascii() and term.isalnum():
        return b" " + beginning(term).encode()
    pieces = words_only(beginning(term)).split()
    return b" " + pieces[0] if pieces and max(term) <= "\xff" and "*" not in term else b""


def bytes_search(needles: Iterable[bytes]) -> Search[bytes]:
    automaton = BytesAhoCorasick([*needles, *_DECOYS], MatchKind.LeftmostFirst, _QUICK_TO_BUILD)
    return automaton.find_matches_as_indexes


def text_search(needles: list[str]) -> Search[str]:
    """Search for lower-case needles anywhere in a text, whatever its case."""
    if all(map(str.isascii, needles)):
        in_bytes = bytes_search(map(str.encode, needles))
        return lambda text: in_bytes(one_byte_each(text).lower())
    find = AhoCorasick(needles, MatchKind.LeftmostFirst).find_matches_as_indexes
    # The library takes no lone surrogates, and "İ" is the one letter whose lower case is longer.
    return lambda text: find(text.encode(errors="replace").decode().replace("İ", "I").lower())
