"""How the documents use each word on the map, which tells how far its vector can be trusted."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from hypergeo_whoosh.core.arrays import Bools, Floats, Ints, Sparse, chunks, selection
from hypergeo_whoosh.core.model.cache import term_hashes
from hypergeo_whoosh.core.text.corpus import Part
from hypergeo_whoosh.core.text.vocabulary import Vocabulary

_TOPICAL = 0.82  # The burstiness below which a word is a filler.
_VARIED = 0.88  # The share of the usual variety below which it belongs to a stock phrase.
_POSITIONS = 1 << 20  # Enough text to show the stock phrases.
_COMMON = 1000


@dataclass(frozen=True)
class Usage:
    keys: list[str]  # Empty for a number or a code.
    holders: Sparse  # (words, documents): which of a sample have each word.
    named: Bools
    written: Bools  # Stored text has it as one word, unlike the "familyrun" of "family-run".
    topical: Bools  # Fillers, such as "see" and "following", are close to everything.
    varied: Bools  # A paragraph that is pasted into many pages makes all its words close.

    @classmethod
    def of(
        cls,
        parts: Sequence[Part],
        contexts: Sparse,
        vocabulary: Vocabulary,
        names: Collection[str],
        sample: int,
    ) -> Usage:
        """`contexts` is (passages, words), and `names` holds terms that take a capital."""
        count = vocabulary.mapped
        terms = [vocabulary.terms[term] for term in vocabulary.firsts[:count].tolist()]
        passages = np.concatenate([part.context_counts for part in parts])
        passages = passages[passages > 0]
        owners, step = np.arange(len(passages)).repeat(passages), len(passages) // sample + 1
        rows = (owners % step == 0).nonzero()[0]
        holders = contexts[rows].T @ selection(owners[rows] // step, sample)
        variety = _variety(parts, terms)
        tallies = (tally for part in parts for tally in part.tallies)
        written = {each.terms[term] for each in tallies for term in each.spellings.terms.tolist()}
        return cls(
            [key if is_word(key := vocabulary.keys[word]) else "" for word in range(count)],
            holders.tocsr().astype(bool),
            np.array([term in names for term in terms]),
            np.array([term in written for term in terms]),
            vocabulary.burstiness[:count] >= _TOPICAL,
            variety >= _VARIED * np.median(variety[:_COMMON]),
        )

    @property
    def words(self) -> Bools:
        return np.array([bool(key) for key in self.keys])

    @property
    def documents(self) -> Ints:
        return np.diff(self.holders.indptr)

    def meetings(self, words: Ints, others: Ints) -> Ints:
        """Count the documents that have both words of each pair."""
        both = (self.holders[words[s]] * self.holders[others[s]] for s in chunks(len(words), 2048))
        return np.concatenate([matrix.sum(axis=1) for matrix in both])


def is_word(key: str) -> bool:
    """Tell a word from a number, a year, a code or a lone letter, which match only themselves."""
    if key.isascii():
        return len(key) > 1 and key.replace("'", "").replace("-", "").isalpha()
    return not any(letter.isdigit() or letter in "._" for letter in key)


def _variety(parts: Sequence[Part], terms: list[str]) -> Floats:
    """Return the share of each term's uses that differ in the three terms on either side."""
    fields = range(len(parts[0].tallies))
    field = max(fields, key=lambda i: sum(part.tallies[i].occurrences.sum() for part in parts))
    text = np.zeros(0, np.uint64)
    for part in parts:
        tally = part.tallies[field]
        if len(text) < _POSITIONS:
            chosen = tally.text.terms[part.learnable.repeat(np.diff(tally.text.starts))]
            hashes = np.append(term_hashes(tally.terms), np.uint64(0))  # The last is a gap's.
            text = np.append(text, hashes[chosen[: _POSITIONS - len(text)]])
    windows = sum((np.roll(text, shift) >> np.uint64(shift + 3) for shift in range(-3, 4)), text)
    wanted, distinct = term_hashes(terms), text[np.unique(windows, return_index=True)[1]]
    uses, kinds = (
        ordered.searchsorted(wanted, "right") - ordered.searchsorted(wanted)
        for ordered in map(np.sort, (text, distinct))
    )
    return (kinds + 1) / (uses + 1)
