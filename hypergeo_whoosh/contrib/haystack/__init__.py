"""Django Haystack: set a connection's ENGINE to `HypergeoEngine`.

This package is also the Django app that provides `manage.py hypergeo`.
"""

from hypergeo_whoosh.errors import require
lazy from hypergeo_whoosh.contrib.haystack.backend import HypergeoEngine, HypergeoSearchBackend
lazy from hypergeo_whoosh.contrib.haystack.queries import HypergeoSearchQuery, SearchQuerySet

require("haystack", "haystack")

__all__ = ["HypergeoEngine", "HypergeoSearchBackend", "HypergeoSearchQuery", "SearchQuerySet"]
