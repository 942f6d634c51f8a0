"""`manage.py hypergeo train|update|status|map`."""

from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from haystack import connections
from haystack.constants import DEFAULT_ALIAS

from hypergeo_whoosh.contrib.haystack import HypergeoSearchBackend
from hypergeo_whoosh.errors import HypergeoError
lazy from hypergeo_whoosh import explorer


class Command(BaseCommand):
    help = "Train, update, inspect or draw the maps of a Haystack index."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("verb", choices=["train", "update", "status", "map"])
        add("-u", "--using", default=DEFAULT_ALIAS, help="the Haystack connection")
        add("--narrow", action="append", help="train, map: only the documents that match a query")
        add("--preset", default="default", help="train: the method")
        add("--seed", type=int, default=0, help="train: the random seed")
        add("-o", "--output", default="map.html", help="map: the file to write")
        add("--title-field", help="map: the stored field that names a document")
        add("--link", help="map: a document's address, as in '/notes/{django_id}/'")
        add("--shade-by", help="map: the stored field to colour by")

    def handle(self, *, verb: str, using: str, **options: Any) -> str:
        backend = using in connections.connections_info and connections[using].get_backend()
        if not isinstance(backend, HypergeoSearchBackend):
            raise CommandError(
                f"Set the ENGINE of the Haystack connection '{using}' to "
                "'hypergeo_whoosh.contrib.haystack.HypergeoEngine', or name another with --using."
            )
        try:
            return _run(verb, backend, options)
        except (HypergeoError, OSError) as error:
            raise CommandError(error) from error


def _run(verb: str, backend: HypergeoSearchBackend, options: dict[str, Any]) -> str:
    geo = backend.geo
    if verb == "status":
        return str(geo.status())
    if verb == "update":
        return f"Placed {geo.update():,} documents."
    allowed = backend.build_filter(options["narrow"] or ())
    if verb == "train":
        return str(geo.train(options["preset"], options["seed"], allowed))
    looks = {name: options[name] for name in ("title_field", "link", "shade_by")}
    count = explorer.write_map(geo, options["output"], filter=allowed, **looks)
    return f"Wrote {count:,} documents to {options['output']}."
