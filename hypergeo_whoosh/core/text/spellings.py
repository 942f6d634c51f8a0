"""How a stemmed field's terms are written in its stored text, and in which documents."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from zlib import crc32

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Ints, Rows, Sparse, among, offsets
from hypergeo_whoosh.core.text.inflections import word_key
from hypergeo_whoosh.core.text.lexicon import Lexicon

_LETTERS = re.compile(r"[^\W\d_]{2,50}")


@dataclass(frozen=True)
class Spellings:
    """The sorted, lower-case `written` forms. It is empty for a field that stores no text."""

    written: Lexicon
    terms: Ints  # Each form's term, by its number in the segment.
    holders: Rows  # Each form's documents. It has no values.
    forms: Rows  # Each term's forms, with the `key_hash` of each as its value.

    @classmethod
    def of(
        cls,
        texts: Iterable[str],
        analyze: Callable[[str], str | None],
        terms: list[str],
        postings: Sparse,
    ) -> Spellings:
        """`texts` has a text for each document, and `analyze` gives a written form's term."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        entries: list[int] = []
        starts = [0]
        for text in texts:
            found = _LETTERS.findall(" ".join(set(text.lower().split())))
            entries += map(numbers.__getitem__, set(found))
            starts.append(len(entries))
        number_of = {term: number for number, term in enumerate(terms)} if numbers else {}
        term_of = {form: number_of.get(analyze(form) or "", -1) for form in sorted(numbers)}
        written = [form for form, term in term_of.items() if term >= 0]

        size = postings.shape[1]
        parts = np.ones(len(entries), bool), np.array(entries, np.int32), starts
        matrix = scipy.sparse.csr_array(parts, (len(starts) - 1, len(numbers))).T.tocsr()
        matrix = matrix[np.array([numbers[form] for form in written], int)]
        owners = np.array([term_of[form] for form in written], np.int32)
        if written:
            # A stored text can differ from the indexed one. A form counts only where it is found.
            indexed = np.arange(len(terms)).repeat(np.diff(postings.indptr)) * size
            stored = owners.astype(np.int64).repeat(np.diff(matrix.indptr)) * size
            matrix.data = among(stored + matrix.indices, indexed + postings.indices)
            matrix.eliminate_zeros()
        used = np.diff(matrix.indptr).nonzero()[0]
        written, owners = [written[form] for form in used.tolist()], owners[used]
        holders = Rows.of(matrix[used], np.uint8)

        by_term = owners.argsort(kind="stable").astype(np.int32)
        hashes = np.fromiter(map(key_hash, written), np.uint32)
        firsts = offsets(np.bincount(owners, minlength=len(terms) if written else 0))
        return cls(
            Lexicon.of(written),
            owners,
            Rows(holders.starts, holders.ids, holders.values[:0]),
            Rows(firsts, by_term, hashes[by_term]),
        )


def key_hash(form: str) -> int:
    """Equal for inflections of one word, and not for strangers with one stem: "universe(ity)"."""
    return crc32(word_key(form).encode(errors="replace"))
