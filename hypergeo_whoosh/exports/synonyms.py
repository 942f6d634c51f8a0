"""The learned relatives in the synonym format of Solr, Elasticsearch and OpenSearch."""

import re
from collections.abc import Iterable, Iterator

from hypergeo_whoosh import Hypergeo
from hypergeo_whoosh.errors import ModelError

type Relatives = list[tuple[str, float]]


def export_synonyms(geo: Hypergeo, min_weight: float = 0.0, *, weights: bool = True) -> str:
    """Return the text of a synonym file, with rules such as `hotels => hotels, inn|0.5`.

    Only Solr reads the weights.
    """
    return "".join(solr_rules(relatives_by_word(geo, min_weight).items(), weights))


def relatives_by_word(geo: Hypergeo, min_weight: float) -> dict[str, Relatives]:
    """Return every spelling of each word, in order, with its relatives of at least `min_weight`."""
    with geo.searcher() as searcher:
        if not searcher.trained:
            raise ModelError(geo.status().advice)
        entries = sorted(searcher.synonyms(spellings=True))
    kept = ((word, [r for r in relatives if r[1] >= min_weight]) for word, relatives in entries)
    return {word: relatives for word, relatives in kept if relatives}


def solr_rules(entries: Iterable[tuple[str, Relatives]], weights: bool) -> Iterator[str]:
    """Rules go one way, as relatives do. `=>` replaces a word, so it is on both sides."""
    for word, relatives in entries:
        head = _escape(word)
        others = {_escape(name): weight for name, weight in relatives}
        # Solr refuses a query in which a synonym's weight is 0 or above 1.
        rest = [
            f"{name}|{weight:g}" if weights and weight < 1 else name
            for name, weight in others.items()
            if name not in ("", head) and weight > 0
        ]
        if head and rest:
            yield f"{head} => {', '.join([head, *rest])}\n"


def _escape(word: str) -> str:
    # The format has no way to write a line break, a control character or the bar before a weight.
    one_line = re.sub(r"[|\s\x00-\x1f\x7f-\x9f]+", " ", word).strip()
    return re.sub(r"[\\,=#]", r"\\\g<0>", one_line)
