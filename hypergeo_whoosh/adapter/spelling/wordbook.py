"""The words that the documents have, as they are written. Every answer holds to a filter."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from hypergeo_whoosh.adapter.index.fields import Analysis
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.dictionary import Dictionary
from hypergeo_whoosh.core.text.wordlist import Wordlist

_REMEMBERED = 50_000


class _Memory[Item](set[Item]):
    def add(self, item: Item) -> None:
        if len(self) >= _REMEMBERED:
            self.clear()
        super().add(item)


class Shelf:
    """One field of one segment. Its `words` are its terms, unless stored text spells its stems."""

    def __init__(self, snapshot: Snapshot, name: str, segment: int) -> None:
        self.name, self.segment, leaf = name, segment, snapshot.leaves[segment]
        self.dictionary, self.analysis = snapshot.dictionaries[name], snapshot.analyses[name]
        self.start, self.cache = leaf.start, self.dictionary.caches[segment]
        spellings = self.cache.spellings
        self.is_spelt = len(spellings.written) > 0
        self.only_stems = self.dictionary.field.stemmed and not self.is_spelt
        self.terms, written = (
            leaf.segment.remember(("wordlist", id(lexicon)), partial(Wordlist, lexicon))
            for lexicon in (self.cache.terms, spellings.written)
        )
        self.words = written if self.is_spelt else self.terms
        self.holders = spellings.holders if self.is_spelt else self.cache.term_rows

    def term_of(self, word: int) -> int:
        return self.cache.spellings.terms.item(word) if self.is_spelt else word

    def shows(self, word: int, allowed: Allowed) -> bool:
        """Tell whether an allowed document writes one of `words`."""
        return allowed.everything or allowed.any(self.holders[word][0], None, self.start)

    def shows_term(self, term: int, allowed: Allowed) -> bool:
        return allowed.everything or allowed.any(self.cache.term_rows[term][0], None, self.start)

    def count(self, word: int, allowed: Allowed) -> int:
        docs = self.holders[word][0]
        if allowed.everything:
            return len(docs)
        return int(allowed(docs.astype(int) + self.start).sum())

    def find(self, written: str) -> int:
        """Return the number of a lower-case text among `words`, or -1."""
        terms = self.analysis[written] if self.only_stems else (written,)
        return self.words.lexicon.find(terms[0]) if terms else -1


class Wordbook:
    """It lasts as long as the segments, the model and the owner's lists stay the same."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.dictionaries = snapshot.dictionaries
        self.analyses = snapshot.analyses if self.dictionaries else {}
        self.size = snapshot.size
        segments = range(len(snapshot.leaves))
        shelves = (Shelf(snapshot, name, each) for name in self.dictionaries for each in segments)
        self.shelves = [shelf for shelf in shelves if len(shelf.cache.terms)]
        self.anyone = Allowed(self.size)
        # Most queries are of pieces of text that were seen before, and that need no help.
        self.settled = _Memory[str]()  # Those that are not to be respelt, if nothing is hidden.
        self.alone = _Memory[Sequence[str]]()  # Those, and pairs, written in no other way.
        self.spelt: dict[tuple[str, ...], str | None] = {}  # What `Speller` has worked out.

    @staticmethod
    def of(snapshot: Snapshot) -> Wordbook:
        return snapshot.shared.latest("wordbook", snapshot.dictionaries, lambda: Wordbook(snapshot))

    def drops(self, piece: str) -> bool:
        """Tell whether no field has a term for a piece, as for a stop word."""
        return not any(terms for _, terms in self.terms(piece))

    def within(self, fields: Collection[str]) -> list[Shelf]:
        return [shelf for shelf in self.shelves if shelf.name in fields]

    def alike(self, fields: Collection[str]) -> list[list[str]]:
        """Group the fields whose terms are the same."""
        groups: dict[Analysis, list[str]] = {}
        for name in self.dictionaries:
            if name in fields:
                groups.setdefault(self.analyses[name], []).append(name)
        return [*groups.values()]

    def terms(self, text: str) -> Iterator[tuple[Dictionary, tuple[str, ...]]]:
        """Yield each field's terms for a text with no spaces."""
        for name, dictionary in self.dictionaries.items():
            yield dictionary, self.analyses[name][text]

    def lacks(self, text: str, allowed: Allowed) -> bool:
        """Tell whether a text has terms, and no field knows them all."""
        lacking = False
        for name, dictionary in self.dictionaries.items():
            if terms := self.analyses[name][text]:
                for term in terms:
                    if not knows(dictionary, term, allowed):
                        lacking = True
                        break
                else:
                    return False
        return lacking

    def cuts(self, written: str) -> list[int]:
        """Return where a lower-case word may have a shorter one at its start."""
        found: set[int] = set()
        for shelf in self.shelves:
            lengths = shelf.words.prefixes(written)
            found.update(lengths, [length + 1 for length in lengths if shelf.only_stems])
        return sorted(found)

    def writes(self, written: str, allowed: Allowed) -> bool:
        """Tell whether an allowed document has a lower-case word in this very form."""
        for shelf in self.shelves:
            if (word := shelf.find(written)) >= 0 and shelf.shows(word, allowed):
                return True
        return False


def knows(dictionary: Dictionary, term: str, allowed: Allowed) -> bool:
    """Tell whether an allowed document has a term's word, or other words stand for it."""
    entry = dictionary.entry(term, allowed)
    return entry.word >= 0 or entry.held or bool(entry.rows)
