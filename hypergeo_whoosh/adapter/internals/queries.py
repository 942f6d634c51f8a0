"""What Whoosh's queries, weightings and searchers know, but do not tell in public."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from whoosh import query, scoring, searching


def terms_of(q: Any, reader: Any) -> Iterable[str | bytes]:
    """Return the terms that a prefix, a range or another such query stands for."""
    return q._btexts(reader)


def pattern_of(q: Any) -> re.Pattern[str]:
    return re.compile(q._get_pattern())


def fixed_prefix(q: Any) -> str:
    """Return what every term that a pattern matches begins with."""
    return q._find_prefix(q.text)


def as_term_ranges(q: query.NumericRange, reader: Any) -> query.Query:
    return q._compile_query(reader)


def length_share(weighting: scoring.BM25F, fieldname: str) -> float:
    """Return BM25's b for a field."""
    return weighting._field_B.get(fieldname, weighting.B)


def formula_of(scorer: Any) -> Callable[[float, int], float] | None:
    """Return a scorer as a function of a posting's weight and length, if it needs no more."""
    match type(scorer).score:
        case scoring.WeightLengthScorer.score:
            return scorer._score
        case scoring.TF_IDFScorer.score:
            return lambda weight, _: weight * scorer.idf
        case scoring.WeightScorer.score:
            return lambda weight, _: weight
    return None


def index_of(searcher: searching.Searcher) -> Any:
    """Return the index that a searcher was opened on. A writer's own searcher has none."""
    return searcher._ix


class ParentSearcher(searching.Searcher):
    """Whoosh would make the searcher of each segment in the class of the one for all of them."""

    def _subsearcher(self, reader: Any) -> searching.Searcher:
        return searching.Searcher(reader, fromindex=self._ix, weighting=self.weighting, parent=self)
