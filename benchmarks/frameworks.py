"""Haystack and Flask-Whooshee, with their stock backends and with ours.

Both sides are real applications on SQLite, each with its own copy of one index, and they take
turns at every operation. Times are processor time. A long query is ten words in a row from some
document, and a page's is one or two. A page has the count and ten titles with their snippets.
Whooshee makes no snippets, so on both of its sides the page shows each row's opening.
"""

import random
import shutil
import tempfile
import time
from importlib import import_module
from pathlib import Path
from statistics import mean, median

from benchmarks.corpora import Collection, words
from benchmarks.reporting import arguments, figure, milliseconds, print_table

SIDES = ("stock", "ours")


def compare(name, operation, inputs, averages=(median,)):
    """Yield a row for each average of `operation(side, input)`. The first input warms up."""
    times = {side: [] for side in SIDES}
    for turn, value in enumerate(inputs):
        for side in SIDES[:: 1 if turn % 2 else -1]:
            started = time.process_time()
            operation(side, value)
            times[side].append(1000 * (time.process_time() - started))
    for average in averages:
        stock, ours = (average(times[side][1:]) for side in SIDES)
        label = f"{name} ({average.__name__})"
        yield label, figure(stock), figure(ours), f"{figure(stock / ours)}×"


def haystack(folder, rows, queries, short, seeds, saves):
    import django
    from django.conf import settings

    engines = {
        "stock": "haystack.backends.whoosh_backend.WhooshEngine",
        "ours": "hypergeo_whoosh.contrib.haystack.HypergeoEngine",
    }
    options = {side: {"ENGINE": engines[side], "PATH": str(folder / side)} for side in SIDES}
    settings.configure(
        INSTALLED_APPS=["haystack", "django.contrib.contenttypes"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
        HAYSTACK_CONNECTIONS={"default": options["stock"], **options},
    )
    django.setup()
    from django.core.paginator import Paginator
    from django.db import connection, models
    from haystack import connections, indexes, signals
    from haystack.query import SearchQuerySet

    class Note(models.Model):
        title, body = models.TextField(), models.TextField()

        class Meta:
            app_label = "contenttypes"

    class NoteIndex(indexes.SearchIndex):
        text = indexes.CharField(document=True, model_attr="body")
        title = indexes.CharField(model_attr="title")

        def get_model(self):
            return Note

    class Router:
        def for_write(self, instance):
            return [instance.side]

    with connection.schema_editor() as editor:
        editor.create_model(Note)
    notes = Note.objects.bulk_create(
        Note(title=row["title"], body=f"{row['title']}\n{row['text']}") for row in rows
    )
    for alias in connections.connections_info:
        connections[alias].get_unified_index().build([NoteIndex()])
    for start in range(0, len(notes), 1000):  # As update_index does.
        connections["stock"].get_backend().update(NoteIndex(), notes[start : start + 1000])
    shutil.copytree(folder / "stock", folder / "ours")
    connections["ours"].get_backend().geo.train()
    realtime = signals.RealtimeSignalProcessor(connections, Router())

    def first_page(results):
        return results[:10], results.count()

    def search(side, text):
        return first_page(SearchQuerySet(side).auto_query(text))

    def page(side, text):
        hits = Paginator(SearchQuerySet(side).auto_query(text).highlight(), 10).page(1)
        return hits.paginator.count, [(hit.title, hit.highlighted) for hit in hits]

    def search_any(side, text):
        return first_page(SearchQuerySet(side).raw_search(" OR ".join(text.split())))

    def similar(side, n):
        return first_page(SearchQuerySet(side).more_like_this(notes[n]))

    def save(side, n):
        notes[n].side = side
        notes[n].save()

    def save_and_search(side, pair):
        save(side, pair[0])
        search(side, pair[1])

    yield from compare("A page", page, short)
    yield from compare("All of ten words", search, queries)
    yield from compare("Any of ten words", search_any, queries)
    yield from compare("More like this", similar, seeds)
    commits = (index := connections["ours"].get_backend().index).latest_generation()
    yield from compare("Save", save, saves, (median, mean))
    assert index.latest_generation() == commits + len(saves), "The saves did not reach the index."
    yield from compare("Save, then search", save_and_search, zip(seeds, queries, strict=True))
    realtime.teardown()


def whooshee(folder, rows, queries, short, seeds, saves):
    from flask import Flask
    from flask_sqlalchemy import SQLAlchemy

    def application(side, module):
        app = Flask(side)
        app.config.update(SQLALCHEMY_DATABASE_URI="sqlite://", WHOOSHEE_DIR=str(folder / side))
        db, extension = SQLAlchemy(app), import_module(module).Whooshee(app)

        @extension.register_model("title", "text")
        class Note(db.Model):
            id = db.Column(db.Integer, primary_key=True)
            title, text = db.Column(db.Text), db.Column(db.Text)

        with app.app_context():
            db.create_all()
            db.session.execute(db.insert(Note), [r | {"id": n} for n, r in enumerate(rows)])
            db.session.commit()
            if side == "stock":
                extension.reindex()
            else:
                shutil.copytree(folder / "stock", folder / side, dirs_exist_ok=True)
                extension.geo(Note).train()
        return app, db, Note

    modules = {"stock": "flask_whooshee", "ours": "hypergeo_whoosh.contrib.whooshee"}
    apps = {side: application(side, modules[side]) for side in SIDES}

    def search(shown=10, **options):
        def run(side, text):
            app, _, model = apps[side]
            with app.app_context():
                return model.query.whooshee_search(text, **options).limit(shown).all()

        return run

    def page(**options):
        def run(side, text):
            app, _, model = apps[side]
            with app.app_context():
                found = model.query.filter(model.id >= 0).whooshee_search(text, **options)
                rows = found.paginate(page=1, per_page=10)
                return rows.total, [(row.title, row.text[:200]) for row in rows]

        return run

    def similar(n):
        app, db, model = apps["ours"]
        with app.app_context():
            return model.query.more_like_this(db.session.get(model, n)).all()

    def save(side, n):
        app, db, model = apps[side]
        with app.app_context():
            db.session.get(model, n).text += " again"
            db.session.commit()

    yield from compare("A page", page(), short)
    yield from compare("A page, no substrings", page(match_substrings=False), short)
    yield from compare("Ten words", search(), queries)
    yield from compare("Ten words, limit=10", search(limit=10), queries)
    yield from compare("Ten words, no substrings", search(match_substrings=False), queries)
    yield from compare("The same, limit=10", search(match_substrings=False, limit=10), queries)
    yield from compare("The same, every row", search(None, match_substrings=False), queries)
    yield "More like this (median)", "none", figure(median(milliseconds(similar, seeds))), ""
    yield from compare("Save", save, saves, (median, mean))


def main():
    parser = arguments(__doc__)
    parser.add_argument("--collection", default="npl")
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--queries", type=int, default=30)
    parser.add_argument("--saves", type=int, default=300)
    parser.add_argument("--only", choices=["haystack", "whooshee"])
    args = parser.parse_args()
    documents = Collection(args.data_dir, args.collection).documents[: args.documents]
    rows = [{"title": row.get("title") or "", "text": row["text"]} for row in documents]
    rng = random.Random(0)
    runs = [run for row in rows if len(run := words(row["text"])[:10]) == 10]
    queries = [" ".join(run) for run in rng.sample(runs, args.queries + 1)]
    longer = ([word for word in query.split() if len(word) > 4] or [query] for query in queries)
    short = [" ".join(run[: 1 + turn % 2]) for turn, run in enumerate(longer)]
    seeds, saves = (rng.sample(range(len(rows)), n + 1) for n in (args.queries, args.saves))
    for framework in (haystack, whooshee):
        if args.only in (None, framework.__name__):
            with tempfile.TemporaryDirectory() as folder:
                print_table(
                    f"{framework.__name__.title()}, {len(rows):,} documents of {args.collection}",
                    ["Operation", "Stock, ms", "Ours, ms", "Speed"],
                    framework(Path(folder), rows, queries, short, seeds, saves),
                )


if __name__ == "__main__":
    main()
