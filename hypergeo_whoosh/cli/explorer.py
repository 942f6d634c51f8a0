"""The `map` and `serve` verbs."""

import argparse
import logging
import sys
from pathlib import Path
from threading import Thread
from typing import Any

from hypergeo_whoosh.cli.common import (
    add_encoder,
    add_filter,
    add_verb,
    note,
    open_geo,
    print_json,
    safe,
)
from hypergeo_whoosh.errors import HypergeoError, require
lazy from hypergeo_whoosh.cli.opening import parse_filter
lazy from hypergeo_whoosh.explorer import LOOPBACK, create_app, write_map
lazy from hypergeo_whoosh.explorer.cards import Cards
lazy from hypergeo_whoosh.explorer.routes import LARGEST_BODY

_LARGEST_HEADERS = 65_536  # Bytes, the address included.


def add_commands(subparsers: Any) -> None:
    parser = add_verb(
        subparsers,
        "map",
        _map,
        "write the map as one page that works offline",
        "hypergeo map idx -o map.html",
        "hypergeo map idx --filter country:greece --link 'https://example.org/{id}'",
    )
    parser.add_argument(
        "-o", "--output", default="map.html", metavar="FILE", help="the page (default: map.html)"
    )
    parser.add_argument(
        "--text", action="store_true", help="put the documents' text in the page, to be read there"
    )
    _add_page_options(parser)

    parser = add_verb(
        subparsers,
        "serve",
        _serve,
        "serve the map with live search and a JSON API",
        "hypergeo serve idx",
        "hypergeo serve idx --host 0.0.0.0 --allow-host maps.example.org",
    )
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    add("--port", type=_port, default=8000, help="the port, or 0 for any (default: 8000)")
    add(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a name that visitors reach the server by, besides localhost; may be repeated",
    )
    add_encoder(parser, "the encoder that taught the model, to run queries through it")
    _add_page_options(parser)


def _add_page_options(parser: argparse.ArgumentParser) -> None:
    add_filter(parser)
    add = parser.add_argument
    add("--title", metavar="TEXT", help="the page's heading (default: Document map)")
    add("--title-field", metavar="FIELD", help="what names a document (default: title, name, ...)")
    add("--link", metavar="PATTERN", help="a document's address, as in '/page/{id}' or '{url}'")
    many: dict[str, Any] = {"action": "append", "default": [], "metavar": "FIELD"}
    add("--shade-by", help="offer to shade the map by a stored field; may be repeated", **many)
    add("--show", help="list a stored field under each title; may be repeated", **many)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _page_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: vars(args)[name] for name in ("title", "title_field", "link", "shade_by", "show")}


def _filter(geo: Any, args: argparse.Namespace) -> Any:
    with geo.searcher() as searcher:
        return parse_filter(args.filter, searcher)


def _map(args: argparse.Namespace) -> None:
    """Write the document map and the word map as one HTML file that needs no server and no
    network. It holds titles, links and every word that at least three documents have, but no
    text unless you add --text or --show.
    """
    geo = open_geo(args)
    count = write_map(
        geo, args.output, filter=_filter(geo, args), text=args.text, **_page_options(args)
    )
    size = Path(args.output).stat().st_size
    if args.json:
        print_json({"path": args.output, "documents": count, "bytes": size})
    else:
        print(f"Wrote {safe(args.output)}: {count:,} documents, {size / 1000:,.0f} kB.")
    if args.filter and not count:
        note("hypergeo: warning: No document matches the filter, so the map is empty.")


def _serve(args: argparse.Namespace) -> None:
    """Serve the map with live search, a reader and a JSON API, until Ctrl-C. It follows commits
    and retraining, and asks for no password: whoever can reach it can read the documents.
    """
    waitress = require("waitress", "serve")
    geo = open_geo(args)
    with geo.searcher() as searcher:  # A wrong filter or a missing model is reported now.
        readable = searcher.schema[searcher.atlas(_filter(geo, args)).text_field].stored
    if not (readable or Cards(geo.ix.schema, args.title_field, args.link, ()).title_field):
        note("hypergeo: warning: Documents are listed by id or number. Give a --title-field.")
    host = f"[{args.host}]" if ":" in args.host else args.host
    everywhere = args.host in ("0.0.0.0", "::")
    app = create_app(
        geo,
        # Parsed for each request, because a range of numbers depends on what the index holds.
        request_filter=(lambda _: _filter(geo, args)) if args.filter else None,
        hosts=[*LOOPBACK, *args.allow_host, *([] if everywhere else [host])],
        **_page_options(args),
    )

    # Labels are worked out once, here, so that the first visitor does not wait for them.
    app.test_client().get("/")
    Thread(target=app.test_client().get, args=["/api/nodes"], daemon=True).start()

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A short wait is no news.
    try:
        server = waitress.create_server(
            app,
            listen=f"{host}:{args.port}",
            max_request_header_size=_LARGEST_HEADERS,
            max_request_body_size=2 * LARGEST_BODY,
        )
    except (OSError, ValueError) as error:
        raise HypergeoError(
            f"Cannot listen on {host}:{args.port} ({error}). Choose another --port or --host."
        ) from error
    port = getattr(server, "effective_port", args.port)
    url = f"http://{'localhost' if everywhere else host}:{port}/"
    if args.json:
        print_json({"url": url})
    else:
        print(f"Serving the map at {safe(url)} until Ctrl-C.")
    sys.stdout.flush()
    server.run()
