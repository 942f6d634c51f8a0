"""Whoosh's highlighter, with related words marked and the typed ones preferred in an excerpt."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from whoosh import analysis, highlight

from hypergeo_whoosh.adapter.query.terms import typed_and_related
from hypergeo_whoosh.adapter.spelling.readable import prefixes_of, word_starts
from hypergeo_whoosh.core.labels.names import lower_in_place

# Each of these turns one word into one term, whatever stands beside it.
_WORD_BY_WORD = {
    analysis.LowercaseFilter,
    analysis.StopFilter,
    analysis.StemFilter,
    analysis.CharsetFilter,
}
_REMEMBERED_WORDS = 100_000
_LONG, _OPENING = 1200, 300  # Characters.
_TYPED = 1e6  # More than Whoosh's scorer gives any fragment of a usual size.


class Highlighter(highlight.Highlighter):
    """Serves one `Results`, whose terms it works out once."""

    def __init__(self) -> None:
        super().__init__()
        self._usual_scorer, self._terms = self.scorer, dict[Any, Any]()

    def highlight_hit(
        self,
        hitobj: Any,
        fieldname: str,
        text: str | None = None,
        top: int = 3,
        minscore: float = 1,
        **options: Any,
    ) -> Any:
        results = hitobj.results
        snapshot = getattr(results.searcher, "snapshot", None)
        if text is None and fieldname in hitobj:
            text = hitobj[fieldname]
        unusual = any(options.values()) or self.can_load_chars(results, fieldname)
        if unusual or snapshot is None or not isinstance(text, str):
            return super().highlight_hit(hitobj, fieldname, text, top, minscore, **options)

        field = snapshot.schema[fieldname]
        if (known := self._terms.get(fieldname)) is None or known[0] is not results.q:
            known = self._terms[fieldname] = (
                results.q,
                *(
                    {field.from_bytes(term) for name, term in terms if name == fieldname}
                    for terms in typed_and_related(snapshot, results.q)
                ),
            )
        _, typed, related = known
        favouring = typed and related and self.scorer is self._usual_scorer

        def score(fragment: highlight.Fragment) -> float:
            usual = self.scorer(fragment)
            favoured = favouring and usual >= minscore
            return usual + _TYPED * len(typed & fragment.matched_terms) if favoured else usual

        oldest = snapshot.leaves[0].segment.key  # A rebuilt index may have another analyzer.
        terms = snapshot.shared.latest(f"terms of {fieldname}", oldest, dict)
        tokens = partial(_tokens, field.analyzer, text, typed | related, terms)

        def fragments_in(spans: list[list[int]]) -> list[highlight.Fragment]:
            merged = (self._merge_matched_tokens(tokens(*span)) for span in spans)
            return [f for each in merged for f in self.fragmenter.fragment_tokens(text, each)]

        fragments = []
        if favouring and type(self.fragmenter) is highlight.ContextFragmenter and len(text) > _LONG:
            # Fragments with typed words win, so the rest of a long text is seldom needed.
            fragments = fragments_in(_around(text, typed, self.fragmenter))
        if len(fragments) < top or not any(typed & f.matched_terms for f in fragments):
            fragments = fragments_in([[0, len(text)]])
        return self.formatter.format(
            highlight.top_fragments(fragments, top, score, self.order, minscore)
        )


def _around(text: str, terms: set[str], fragmenter: Any) -> list[list[int]]:
    """Return the opening of a text and the spans around what may be these terms, in whole words."""
    lowered, reach = lower_in_place(text[: fragmenter.charlimit or None]), 3 * fragmenter.surround
    prefixes = {lower_in_place(prefixes_of(term)[0]) for term in terms if term}
    spans = [[0, 0]]
    for middle in sorted([_OPENING, *(s for p in prefixes for s in word_starts(p, lowered))]):
        start = text.rfind(" ", 0, max(0, middle - reach)) + 1
        end = text.find(" ", middle + 2 * reach) % (len(text) + 1)
        if start <= max(spans[-1][1], _OPENING):
            spans[-1][1] = end
        else:
            spans.append([start, end])
    return spans


def _tokens(
    analyzer: Any, text: str, wanted: set[str], terms: dict[str, str], start: int, end: int
) -> Iterator[Any]:
    """Analysis is most of the cost of a highlight, so each word's term is kept in `terms`."""
    tokenizer, *filters = getattr(analyzer, "items", [analyzer])
    simple = type(tokenizer) is analysis.RegexTokenizer and not tokenizer.gaps
    if not (simple and _WORD_BY_WORD.issuperset(map(type, filters))):
        part = text[start:end]
        for token in analyzer(part, positions=True, chars=True, mode="index", removestops=False):
            moved = token.copy() if start else token  # A filter may yield the same token again.
            moved.startchar, moved.endchar = start + token.startchar, start + token.endchar
            moved.matched = token.text in wanted
            yield moved
        return
    if len(terms) > _REMEMBERED_WORDS:
        terms.clear()
    token = analysis.Token(positions=True, chars=True)
    for token.pos, match in enumerate(tokenizer.expression.finditer(text, start, end)):
        term = terms.get(word := match[0])
        if term is None:
            whole = analyzer(word, tokenize=False, removestops=False, mode="index")
            term = terms[word] = next(whole).text
        token.text, token.matched = term, term in wanted
        token.startchar, token.endchar = match.span()
        yield token
