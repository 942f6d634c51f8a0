"""All that knows Whoosh."""

from hypergeo_whoosh.adapter.internals.distribution import check_distribution

# This comes before any other import, which an unsupported Whoosh would fail with a riddle.
check_distribution()
