"""Django Haystack: set a connection's ENGINE to `HypergeoEngine`.

This package is also the Django app that provides `manage.py hypergeo`.
"""

from hypergeo_whoosh.errors import require

require("haystack", "haystack")

from hypergeo_whoosh.contrib.haystack.backend import (  # noqa: E402
    HypergeoEngine,
    HypergeoSearchBackend,
)
from hypergeo_whoosh.contrib.haystack.queries import HypergeoSearchQuery  # noqa: E402

__all__ = ["HypergeoEngine", "HypergeoSearchBackend", "HypergeoSearchQuery"]
