"""Which words of a query to mark in a field, and the excerpts of a text that show them best."""

from collections.abc import Iterable
from itertools import count
from math import log

from whoosh import query

from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query.pins import pins_in
from hypergeo_whoosh.adapter.query.terms import sought
from hypergeo_whoosh.adapter.query.tree import Word, asked_for
from hypergeo_whoosh.adapter.results.finders import Wanted, finder
from hypergeo_whoosh.adapter.results.together import phrase_finder
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.text.excerpts import (
    LENGTH,
    Mention,
    Passage,
    Span,
    add_spans,
    around,
    best_span,
    merged,
)

type Excerpt = tuple[int, int, list[Span]]  # Its start, its end and its marks.

_FEW_WORDS = 4  # In a query this short, a stop word was typed for a reason: "group by".
_MOST_WORDS = 6  # The commonest words of a longer query take the most time and tell the least.
_STOP_WEIGHT = 0.1


class Marker:
    """Serves one query in one field."""

    def __init__(
        self, snapshot: Snapshot, q: query.Query, fieldname: str, allowed: Allowed
    ) -> None:
        memory = snapshot.analysis(fieldname).memory
        self.q, self.sought = q, _sought(snapshot, q, fieldname, allowed)
        pins = [pin for pin in pins_in(snapshot, q) if pin.fieldname == fieldname]
        self.loose: set[str] = set()  # The terms that count only as parts of a pinned phrase.
        if phrases := [each for pin in pins for each in pin.phrases if allowed.any(each.docs)]:
            alone = self.sought.numbers
            self.sought, self._finder = phrase_finder(memory, self.sought, phrases)
            self.loose = self.sought.numbers.keys() - alone
        else:
            self._finder = finder(memory, self.sought)
        leading, weights = self.sought.leading.values(), self.sought.weights
        # Where only these occur, a relative says more.
        self._stop_words = {word for word in leading if weights[word] <= _STOP_WEIGHT}

    def marks(self, text: str, start: int, end: int) -> list[Span]:
        return merged(self._finder.mentions(text, start, end)) if self.sought.numbers else []

    def term(self, marked: str) -> str:
        """Return the term that some marked characters stand for."""
        terms = (term for _, _, term in self._finder.memory[marked] if term in self.sought.numbers)
        return next(terms, marked)

    def excerpts(self, text: str, top: int) -> list[Excerpt]:
        """Return the `top` best excerpts that have marks, in the order of the text."""
        wanted, finder = self.sought, self._finder
        leads = finder.leads(text, top == 1) if wanted.leading else []
        if self._stop_words and self._stop_words.issuperset(word for _, _, word in leads):
            leads = []
        if top == 1:
            if not (leads := leads or self._others(text)):
                return []
            start, end = best_span(text, leads, wanted.weights)
            return [(start, end, merged(finder.mentions(text, start, end)))]
        spans: list[Span] = []
        add_spans(spans, top, text, leads, wanted.weights)
        if len(spans) < top:
            add_spans(spans, top, text, self._others(text), wanted.weights)
        return [(start, end, self.marks(text, start, end)) for start, end in spans]

    def _others(self, text: str) -> list[Mention]:
        """Return what to show where the leading words do not occur."""
        more = self._stop_words or len(self.sought.leading) < len(self.sought.numbers)
        return self._finder.mentions(text, 0, len(text)) if more else []

    def passage(self, text: str) -> Passage:
        """Return the best excerpt, or the opening of a text that has none of the words."""
        excerpts = self.excerpts(text, 1)
        if not excerpts:
            first = len(text) - len(text.lstrip())
            excerpts = [(*around(text, (first, first), LENGTH, first, len(text)), [])]
        start, end, marks = excerpts[0]
        return Passage(text[start:end], start, end, tuple(marks))


def _sought(snapshot: Snapshot, q: query.Query, fieldname: str, allowed: Allowed) -> Wanted:
    """Each leaf of the query is one word, with all its forms. A phrase is several."""
    numbers: dict[str, int] = {}
    words: list[str] = []  # The first term of each.
    related: list[str] = []
    for leaf in asked_for(q):
        if leaf.field() not in (fieldname, None):
            continue
        word, several = -1, isinstance(leaf, query.Phrase)
        for term, weight in _terms(snapshot, leaf, fieldname, allowed):
            if weight is not None:
                related.append(term)
            elif term and term not in numbers:
                if several or word < 0:
                    word = len(words)
                    words.append(term)
                numbers[term] = word
    weights = [_rarity(snapshot, fieldname, term) for term in words] if words[1:] else [1.0]
    least = _STOP_WEIGHT if len(words) > _FEW_WORDS and max(weights) > _STOP_WEIGHT else 0
    rarest = sorted(weights)[-_MOST_WORDS:][0]
    leading = {
        term: w for term, w in numbers.items() if weights[w] > least and weights[w] >= rarest
    }
    everything = dict(zip(related, count(len(weights)), strict=False)) | numbers
    return Wanted(everything, leading, weights + [1.0] * len(related))


def _terms(
    snapshot: Snapshot, leaf: query.Query, fieldname: str, allowed: Allowed
) -> Iterable[tuple[str, float | None]]:
    if isinstance(leaf, Word):
        return leaf.sought(snapshot, allowed)
    found = sought(snapshot, leaf, allowed)
    return ((term.decode(errors="replace"), x) for (name, term), x in found if name == fieldname)


def _rarity(snapshot: Snapshot, fieldname: str, term: str) -> float:
    thesaurus = snapshot.thesauri.get(fieldname)
    if thesaurus is None:
        return 1 + log((snapshot.size + 1) / (snapshot.reader.doc_frequency(fieldname, term) + 1))
    if (word := thesaurus.word(term)) < 0:
        return log(2 * snapshot.size + 4)  # It is newer than the model, and as rare as can be.
    return thesaurus.vocabulary.salience.item(word) + _STOP_WEIGHT
