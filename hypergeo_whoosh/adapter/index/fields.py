"""What we need to know of a schema's fields: which hold prose, and how they analyse it."""

import pickle
import re
from collections.abc import Sequence
from itertools import islice
from weakref import WeakValueDictionary

import numpy as np
from whoosh import analysis, fields
from whoosh.lang.stopwords import stoplists
from whoosh.reading import IndexReader, SegmentReader

from hypergeo_whoosh.adapter.index.memories import Habit, Memory, kept, stages
from hypergeo_whoosh.adapter.internals.postings import is_readable, read_lengths
from hypergeo_whoosh.core.text.corpus import Tally
from hypergeo_whoosh.core.text.stopwords import ENGLISH
from hypergeo_whoosh.errors import HypergeoError

_NOT_WORDS = (
    analysis.NgramFilter,
    analysis.NgramTokenizer,
    analysis.IDTokenizer,
    analysis.PathTokenizer,
)
_SHORT_FIELD = 24  # Terms in a document, on average.
_SAMPLED = 1000
_CODE = re.compile(rb"\w[:/=|;]")
_FEW_DOCUMENTS = 10
_ALIKE = 0.55  # The chance that a term of one document is in another too.
_LANGUAGE_SHARE = 0.15  # A language's stop words make up far more of a text than this.


def prose_fields(reader: IndexReader) -> tuple[str, ...]:
    """Return the text fields that hold words: no ids, codes, n-grams or spelling copies."""
    schema = reader.schema
    names = sorted(
        name for name in {*schema.names(), *reader.indexed_field_names()} if name in schema
    )
    names = [name for name in names if _is_prose(schema[name])]
    return tuple([name for name in names if names[1:] and not _holds_codes(reader, name)] or names)


class Analysis(dict[str, tuple[str, ...]]):
    """A field's query terms for each piece of text between spaces, worked out on first use."""

    def __init__(self, field: fields.FieldType) -> None:
        self.field, self.memory = field, Memory(field.analyzer)
        self.is_stock = self.memory.habit is Habit.STOCK_WORDS  # It then has no modes.
        self._cut = stages(field.analyzer)[0].expression.finditer if self.is_stock else None

    def __missing__(self, piece: str) -> tuple[str, ...]:
        if self._cut:
            terms = [term for word in self._cut(piece) if (term := self.memory.terms[word[0]])]
        else:
            terms = analyze(self.field, piece)
        return kept(self, piece, tuple(terms))

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__  # type: ignore[assignment]

    def terms(self, text: str) -> list[str]:
        return [term for piece in text.split() for term in self[piece]]

    def indexed(self, text: str) -> set[str]:
        """Return the terms that indexing a text would give."""
        if self._cut:
            return {*self.terms(text)}
        return {term for piece in text.split() for _, _, term in self.memory[piece]}


_ANALYSES: WeakValueDictionary[bytes, Analysis] = WeakValueDictionary()


def analysis_of(field: fields.FieldType) -> Analysis:
    """Fields with equal analyzers share one, and so does a field from commit to commit."""
    try:
        return _ANALYSES.setdefault(pickle.dumps(field.analyzer), Analysis(field))
    except pickle.PicklingError, AttributeError, TypeError:  # It was given as `schema=`.
        return Analysis(field)


def check_fields(names: Sequence[str], schema: fields.Schema) -> None:
    for name in names:
        if name not in schema or not schema[name].indexed or schema[name].self_parsing():
            usable = [
                n for n, field in schema.items() if field.indexed and not field.self_parsing()
            ]
            raise HypergeoError(f"There is no text field {name!r}. Use: {', '.join(usable)}.")


def analyze(field: fields.FieldType, text: str, mode: str = "query") -> list[str]:
    return [token.text for token in field.analyzer(text, mode=mode)]


def sole_term(field: fields.FieldType, written: str) -> str | None:
    """Return the term that a word is indexed under; of a whole and its parts, the whole."""
    return next((token.text for token in field.analyzer(written, mode="index")), None)


def is_stemmed(field: fields.FieldType) -> bool:
    probe = ["directories", "running", "hotels"]
    return not {term.lower() for term in analyze(field, " ".join(probe), "index")} >= set(probe)


def stop_terms(field: fields.FieldType, tallies: Sequence[Tally]) -> set[str]:
    """Return the field's terms for the stop words of English and of any language that it holds."""
    known = set().union(*stoplists.values())
    counts = dict.fromkeys(known, 0.0)
    for tally in tallies:
        for term, count in zip(tally.terms, tally.occurrences.tolist(), strict=True):
            if term in known:
                counts[term] += count
    enough = _LANGUAGE_SHARE * sum(tally.occurrences.sum() for tally in tallies)
    words = set(ENGLISH)
    for language, stoplist in stoplists.items():
        if language != "en" and sum(counts[word] for word in stoplist) > enough:
            words |= stoplist
    # "won't" must not make a stop word of "won".
    return set(analyze(field, " ".join(word for word in words if word.isalpha())))


def _holds_codes(reader: IndexReader, name: str) -> bool:
    """Tell whether a short field holds what programs write, such as rights or a content type.

    Its terms are then not words, or nearly all documents have the same few.
    """
    leaves = [leaf for leaf, _ in reader.leaf_readers() if isinstance(leaf, SegmentReader)]
    if not all(map(is_readable, leaves)):
        return False
    filled = sum(int(np.count_nonzero(read_lengths(leaf, name))) for leaf in leaves)
    if not filled or reader.field_length(name) > _SHORT_FIELD * filled:
        return False
    terms = [
        (term, info.doc_frequency()) for term, info in islice(reader.iter_field(name), _SAMPLED)
    ]
    uses = sum(count for _, count in terms)
    if 2 * sum(count for term, count in terms if _CODE.search(term)) > uses:
        return True
    shared = sum(count * count for _, count in terms) / max(1, uses) / filled
    return len(terms) < min(_SAMPLED, filled) and filled >= _FEW_DOCUMENTS and shared > _ALIKE


def _is_prose(field: fields.FieldType) -> bool:
    if type(field) is not fields.FieldType and not isinstance(field, fields.TEXT):
        return False
    return bool(field.indexed and field.analyzer) and not any(
        isinstance(stage, _NOT_WORDS) for stage in stages(field.analyzer)
    )
