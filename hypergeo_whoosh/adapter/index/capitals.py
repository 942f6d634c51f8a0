"""Which terms are names, as far as the capitals in a sample of the stored text tell."""

import re
from collections import Counter
from collections.abc import Sequence

from whoosh.reading import IndexReader

from hypergeo_whoosh.adapter.index.fields import sole_term
from hypergeo_whoosh.core.arrays import Ints

_DOCUMENTS, _CHARACTERS = 2000, 2000  # The sample, and what is read of each text in it.
_OPENING = re.compile(r"[.!?:\n]\W*\w+")  # Any word may have a capital at the start of a sentence.
_COMMON = 500
_NOUNS = 0.25  # With this share of the common words in capitals, they mark nouns, as in German.


def name_terms(reader: IndexReader, fieldnames: Sequence[str], docs: Ints) -> set[str]:
    """Return the terms that some documents nearly always write with a capital."""
    stored = [name for name in fieldnames if reader.schema[name].stored]
    if not stored:
        return set()
    name = max(stored, key=reader.field_length)  # A title may have capitals throughout.
    sample = docs[:: len(docs) // _DOCUMENTS + 1].tolist()
    texts = (reader.stored_fields(doc).get(name) for doc in sample)
    joined = "".join(f"\n{text[:_CHARACTERS]}" for text in texts if isinstance(text, str))
    chunks = Counter(_OPENING.sub(" ", joined).replace(",", " ").split())
    counts = Counter({word: count for word, count in chunks.items() if word.isalpha()})

    capitalised = {w for w in counts if w[0].isupper() and counts[w] > 2 * counts[w.lower()]}
    common = [word for word, _ in counts.most_common(_COMMON)]
    if len(capitalised.intersection(common)) > _NOUNS * len(common):
        return set()
    # "Jobs" must not make a name of "job", which has the same stem.
    field, beginnings = reader.schema[name], {word[:3].lower() for word in capitalised}
    balance = Counter[str]()
    for word, count in counts.items():
        if word[:3].lower() in beginnings and (term := sole_term(field, word)):
            balance[term] += count if word[0].isupper() else -2 * count
    return set(+balance)
