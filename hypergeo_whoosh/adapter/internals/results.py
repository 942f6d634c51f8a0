"""The private parts of Whoosh's results and highlighter."""

from whoosh.highlight import Highlighter
from whoosh.searching import Results
from whoosh.sorting import FacetMap

# Takes tokens that have a `matched` flag, and joins the matched ones that overlap.
merge_matched_tokens = Highlighter._merge_matched_tokens


def add_facet(results: Results, name: str, groups: FacetMap) -> None:
    results._facetmaps[name] = groups
