"""Whoosh's highlighter, showing our excerpts unless the application has asked for other ones."""

from collections.abc import Iterator
from functools import cached_property
from html import escape
from typing import Any

from whoosh import analysis, highlight

from hypergeo_whoosh.adapter.internals.results import merge_matched_tokens
from hypergeo_whoosh.adapter.results.marking import Excerpt, Marker

_TYPED = 1e6  # More than Whoosh's scorer gives any fragment of a usual size.
_ONE_MATCH = 100  # What Whoosh's scorer gives a fragment with one match.
_CLASSES = 5  # Whoosh's HTML formatter numbers the words that it marks, and then starts again.
_USUAL_SCORER = highlight.BasicFragmentScorer()
_USUAL_CUT = vars(highlight.ContextFragmenter(charlimit=None))


class Highlighter(highlight.Highlighter):
    """Makes a fragmenter or a formatter only when one is asked for, as most pages need neither."""

    scorer = _USUAL_SCORER
    order = staticmethod(highlight.FIRST)
    always_retokenize = False
    _usual_fragmenter: Any = None

    def __init__(self) -> None:
        self._classes: dict[str, int] = {}

    @cached_property
    def fragmenter(self) -> Any:
        self._usual_fragmenter = highlight.ContextFragmenter(charlimit=None)
        return self._usual_fragmenter

    @cached_property
    def formatter(self) -> Any:
        formatter = highlight.HtmlFormatter(tagname="b")
        formatter.seen = self._classes
        return formatter

    def highlight_hit(
        self,
        hitobj: Any,
        fieldname: str,
        text: str | None = None,
        top: int = 3,
        minscore: float = 1,
        **options: Any,
    ) -> Any:
        results, given = hitobj.results, vars(self)
        if (
            text is None
            and (text := hitobj.fields().get(fieldname)) is None
            and fieldname in hitobj
        ):
            text = hitobj[fieldname]  # From a column.
        # Whoosh's forks have options of their own, and it can do with a closed searcher's `terms`.
        foreign = any(options.values()) or not hasattr(results, "marker")
        if foreign or results.searcher.is_closed or not isinstance(text, str):
            return super().highlight_hit(hitobj, fieldname, text, top, minscore, **options)
        marker = results.marker(fieldname)
        if self.scorer is not _USUAL_SCORER or minscore > _ONE_MATCH or self._cuts_its_own():
            if self.can_load_chars(results, fieldname):
                return super().highlight_hit(hitobj, fieldname, text, top, minscore)
            analyzer = results.searcher.schema[fieldname].analyzer
            return self.formatter.format(self._fragments(marker, analyzer, text, top, minscore))
        excerpts = marker.excerpts(text, top)
        if "formatter" in given or "order" in given:
            fragments = [_fragment(marker, text, excerpt) for excerpt in excerpts]
            return self.formatter.format(sorted(fragments, key=self.order))
        return self._html(text, excerpts)

    def _cuts_its_own(self) -> bool:
        """Tell whether the application has set a fragmenter, or changed the one that was there."""
        return "fragmenter" in vars(self) and (
            self.fragmenter is not self._usual_fragmenter or vars(self.fragmenter) != _USUAL_CUT
        )

    def _html(self, text: str, excerpts: list[Excerpt]) -> str:
        """Write what Whoosh's default formatter would, without its tokens and fragments."""
        classes, shown = self._classes, []
        for at, end, marks in excerpts:
            whole = text[at:end]
            plain = "<" not in whole and ">" not in whole and "&" not in whole
            html = ""
            for first, last in marks:
                before, word = text[at:first], text[first:last]
                if not plain:
                    before, word = escape(before, quote=False), escape(word, quote=False)
                number = classes.setdefault(word, len(classes) % _CLASSES)
                html += f'{before}<b class="match term{number}">{word}</b>'
                at = last
            shown.append(html + (text[at:end] if plain else escape(text[at:end], quote=False)))
        return "...".join(shown)

    def _fragments(
        self, marker: Marker, analyzer: Any, text: str, top: int, minscore: float
    ) -> list[highlight.Fragment]:
        """Cut and score as the application asked. Whoosh's scorer is made to favour typed words."""
        sought, fragmenter = marker.sought, self.fragmenter
        typed = set(sought.leading)
        favouring = self.scorer is _USUAL_SCORER and len(typed) < len(sought.numbers)

        def score(fragment: highlight.Fragment) -> float:
            usual = self.scorer(fragment)
            favoured = favouring and usual >= minscore
            return usual + _TYPED * len(typed & fragment.matched_terms) if favoured else usual

        parts = [(0, len(text))]
        if len(text) > highlight.DEFAULT_CHARLIMIT and self._usual_fragmenter is fragmenter:
            parts = _surroundings(text, marker.excerpts(text, 3 * top), fragmenter.maxchars)
        fragments = (
            fragment
            for start, end in parts
            for fragment in fragmenter.fragment_tokens(
                text, merge_matched_tokens(_tokens(analyzer, text, start, end, marker))
            )
        )
        return highlight.top_fragments(fragments, top, score, self.order, minscore)


def _fragment(marker: Marker, text: str, excerpt: Excerpt) -> highlight.Fragment:
    start, end, marks = excerpt
    tokens = [
        analysis.Token(
            chars=True, text=marker.term(text[a:b]), startchar=a, endchar=b, matched=True
        )
        for a, b in marks
    ]
    return highlight.Fragment(text, tokens, start, end)


def _surroundings(text: str, excerpts: list[Excerpt], reach: int) -> list[tuple[int, int]]:
    """Return the parts of a long text that are worth analysing, in whole words."""
    parts: list[tuple[int, int]] = []
    for first, last, _ in excerpts:
        start = text.rfind(" ", 0, max(0, first - reach)) + 1
        if parts and start <= parts[-1][1]:
            start = parts.pop()[0]
        end = text.find(" ", last + reach)
        parts.append((start, end if end >= 0 else len(text)))
    return parts


def _tokens(analyzer: Any, text: str, start: int, end: int, marker: Marker) -> Iterator[Any]:
    part, terms = text[start:end], marker.sought.numbers
    marks = marker.marks(text, start, end) if marker.loose else []
    marked = {at for mark in marks for at in range(*mark)}
    for token in analyzer(part, positions=True, chars=True, mode="index", removestops=False):
        if start:
            token = token.copy()  # A filter may yield the same token again.
            token.startchar, token.endchar = start + token.startchar, start + token.endchar
        token.matched = (
            token.startchar in marked if token.text in marker.loose else token.text in terms
        )
        yield token
