"""Have Whoosh's own collectors give our `Results`, as for a search with a time limit."""

from whoosh import collectors

from hypergeo_whoosh.adapter.results.results import Results
from hypergeo_whoosh.core.ranking.allowed import Allowed


class ResultsCollector(collectors.WrappingCollector):
    def __init__(self, child: collectors.Collector, allowed: Allowed) -> None:
        self.child, self.allowed = child, allowed

    def collect_matches(self) -> None:
        self.child.collect_matches()

    def results(self) -> Results:
        stock = self.child.results()
        stock.collector.allowed = self.allowed
        results = Results(stock.searcher, stock.q, stock.collector)
        results.__dict__.update(vars(stock), highlighter=results.highlighter)
        return results
