"""The map explorer: a page for searching and browsing, as one file or served by Flask."""

from collections.abc import Callable, Iterable
from typing import Any

from hypergeo_whoosh import Hypergeo
from hypergeo_whoosh.errors import HypergeoError, require
from hypergeo_whoosh.explorer.export import write_map
from hypergeo_whoosh.explorer.site import Site
lazy from hypergeo_whoosh.explorer.app import build_app
lazy from hypergeo_whoosh.explorer.routes import build_blueprint

__all__ = ["LOOPBACK", "create_app", "create_blueprint", "write_map"]

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


def create_blueprint(
    geo: Hypergeo,
    *,
    filter: Any = None,
    request_filter: Callable[[Any], Any] | None = None,
    title: str | None = None,
    title_field: str | None = None,
    link: str | None = None,
    shade_by: Iterable[str] | None = None,
    show: Iterable[str] = (),
) -> Any:
    """Return the page and its JSON API as a blueprint, which shares a Flask site's login.

    `filter` holds for everyone. Instead of it, `request_filter` is given each Flask request and
    returns that visitor's filter. The other options are those of `write_map`.
    """
    require("flask", "serve")
    if filter is not None and request_filter:
        raise HypergeoError("Give filter or request_filter, not both.")

    def filter_for(request: Any) -> Any:
        if not request_filter:
            return filter
        # A function that forgets to return must not publish everything.
        if (chosen := request_filter(request)) is None:
            raise HypergeoError("request_filter returned None. To allow all, return query.Every().")
        return chosen

    return build_blueprint(Site(geo, title, title_field, link, shade_by, show), filter_for)


def create_app(geo: Hypergeo, *, hosts: Iterable[str] = LOOPBACK, **options: Any) -> Any:
    """Return the explorer as a WSGI application of its own, which works at any path.

    `hosts` is the names that the `Host` header may hold. The other options are those of
    `create_blueprint`.
    """
    hosts = [hosts] if isinstance(hosts, str) else list(hosts)
    if not hosts:
        raise HypergeoError("hosts is empty. Name the hosts that the site is reached by.")
    explorer = create_blueprint(geo, **options)
    return build_app(explorer, hosts)
