"""Query expansion, similar documents and a browsable map for any Whoosh index."""

from hypergeo_whoosh.errors import HypergeoError, HypergeoWarning

# Loaded on first use: a process that only writes to an index needs neither numpy nor scipy.
lazy from hypergeo_whoosh.adapter.browse.atlas import Atlas, Category, Node, Word
lazy from hypergeo_whoosh.adapter.browse.classifying import Classifier, Subject
lazy from hypergeo_whoosh.adapter.browse.explaining import Match
lazy from hypergeo_whoosh.adapter.query.queries import MoreLikeThis
lazy from hypergeo_whoosh.adapter.results.results import Hit, Results, ResultsPage
lazy from hypergeo_whoosh.adapter.searcher import Searcher
lazy from hypergeo_whoosh.adapter.upkeep import Report, Status
lazy from hypergeo_whoosh.analysis import HypergeoAnalyzer
lazy from hypergeo_whoosh.core.ranking.steering import Steering
lazy from hypergeo_whoosh.core.som.lattice import Lattice
lazy from hypergeo_whoosh.core.som.maps import Map
lazy from hypergeo_whoosh.core.text.excerpts import Passage
lazy from hypergeo_whoosh.facade import Hypergeo, attach

__all__ = [
    "Atlas",
    "Category",
    "Classifier",
    "Hit",
    "Hypergeo",
    "HypergeoAnalyzer",
    "HypergeoError",
    "HypergeoWarning",
    "Lattice",
    "Map",
    "Match",
    "MoreLikeThis",
    "Node",
    "Passage",
    "Report",
    "Results",
    "ResultsPage",
    "Searcher",
    "Status",
    "Steering",
    "Subject",
    "Word",
    "attach",
]
