"""The map explorer: a page for browsing a collection, as one file or as a WSGI application."""

from collections.abc import Callable, Iterable
from typing import Any

from hypergeo_whoosh import Hypergeo
from hypergeo_whoosh.errors import HypergeoError, require
from hypergeo_whoosh.explorer.export import write_map
from hypergeo_whoosh.explorer.site import Site

__all__ = ["LOOPBACK", "create_app", "write_map"]

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


def create_app(
    geo: Hypergeo,
    *,
    filter: Any = None,
    request_filter: Callable[[Any], Any] | None = None,
    hosts: Iterable[str] = LOOPBACK,
    title: str | None = None,
    title_field: str | None = None,
    link: str | None = None,
    shade_by: Iterable[str] | None = None,
    show: Iterable[str] = (),
) -> Any:
    """Return a Flask application that serves the page and its JSON API, at any path.

    `filter` holds for everyone. Instead of it, `request_filter` is given each Flask request and
    returns that visitor's filter. `hosts` is the names that the `Host` header may hold. The other
    options are those of `write_map`.
    """
    require("flask", "serve")
    from hypergeo_whoosh.explorer.app import build_app

    hosts = [hosts] if isinstance(hosts, str) else list(hosts)
    if not hosts:
        raise HypergeoError("hosts is empty. Name the hosts that the site is reached by.")
    if filter is not None and request_filter:
        raise HypergeoError("Give filter or request_filter, not both.")

    def filter_for(request: Any) -> Any:
        if not request_filter:
            return filter
        # A function that forgets to return must not publish everything.
        if (chosen := request_filter(request)) is None:
            raise HypergeoError("request_filter returned None. To allow all, return query.Every().")
        return chosen

    return build_app(Site(geo, title, title_field, link, shade_by, show), filter_for, hosts)
