"""The Flask extension, and `flask hypergeo`."""

from collections.abc import Callable
from contextlib import suppress
from inspect import getattr_static
from typing import Any

import click
import flask_whooshee
from flask import Flask
from flask.cli import AppGroup

import hypergeo_whoosh as hg
from hypergeo_whoosh.contrib.whooshee.queries import WhoosheeQuery
from hypergeo_whoosh.contrib.whooshee.whoosheers import AbstractWhoosheer, geo_of
from hypergeo_whoosh.errors import ModelError


class Whooshee(flask_whooshee.Whooshee):
    def __init__(self, app: Flask | None = None) -> None:
        super().__init__(app)
        self.query = type("WhoosheeQuery", (WhoosheeQuery,), {"app": app}) if app else WhoosheeQuery

    def init_app(self, app: Flask) -> None:
        super().init_app(app)
        app.extensions["hypergeo"] = {}
        app.cli.add_command(self._commands())

    def register_whoosheer(self, wh: Any) -> Any:
        # `register_model` derives its whoosheer from Flask-Whooshee's class, so give it our search.
        search = getattr_static(wh, "search", None)
        if search is vars(flask_whooshee.AbstractWhoosheer)["search"]:
            wh.search = vars(AbstractWhoosheer)["search"]
        for model in wh.models:
            if hasattr(wh, "_is_model_whoosheer"):
                model.whoosh_search = wh.search
            if getattr(model, "query_class", None) is WhoosheeQuery:
                model.query_class = self.query
        return super().register_whoosheer(wh)

    def reindex(self) -> None:
        super().reindex()
        for wh in self.whoosheers:
            with suppress(ModelError):  # The write has succeeded, and searches will warn of this.
                geo_of(wh).update()

    def geo(self, owner: Any) -> hg.Hypergeo:
        """Return the maps of a registered model or of a whoosheer."""
        return geo_of(getattr(owner, "_whoosheer_", owner))

    def _commands(self) -> AppGroup:
        commands = AppGroup("hypergeo", help="Train, update or inspect the indexes' maps.")
        names = click.argument("names", nargs=-1)

        @commands.command(help="Learn the maps of the named indexes, or of all.")
        @names
        @click.option("--preset", default="default", help="The method.")
        @click.option("--seed", default=0, help="The random seed.")
        def train(names: tuple[str, ...], preset: str, seed: int) -> None:
            self._report(names, lambda geo: geo.train(preset, seed))

        @commands.command(help="Place new documents on the maps, without training.")
        @names
        def update(names: tuple[str, ...]) -> None:
            self._report(names, lambda geo: f"Placed {geo.update():,} documents.")

        @commands.command(help="Say whether the maps are up to date.")
        @names
        def status(names: tuple[str, ...]) -> None:
            self._report(names, hg.Hypergeo.status)

        return commands

    def _report(self, names: tuple[str, ...], action: Callable[[hg.Hypergeo], object]) -> None:
        """Act on each index. One that fails, say an empty table's, does not hold up the rest."""
        known = {
            getattr(wh, "index_subdir", self.camel_to_snake(wh.__name__)): wh
            for wh in self.whoosheers
        }
        if unknown := set(names) - known.keys():
            raise click.UsageError(f"There is no index {min(unknown)}. Use: {', '.join(known)}.")
        failed = False
        for name in names or known:
            try:
                click.echo(f"{name}: {action(geo_of(known[name]))}")
            except hg.HypergeoError as error:
                click.echo(f"{name}: {error}", err=True)
                failed = True
        if failed:
            raise click.exceptions.Exit(1)
