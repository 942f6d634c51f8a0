"""A Flask application on SQLite, built once with each import, on the same files."""

import shutil
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from types import SimpleNamespace
from uuid import UUID

import flask_whooshee
import pytest
from flask import Flask, current_app
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import types
from sqlalchemy.orm import joinedload, with_loader_criteria
from whoosh import fields, qparser

from hypergeo_whoosh import HypergeoError
from hypergeo_whoosh.contrib import whooshee as ours
from tests.encoders import Encoder


@contextmanager
def application(module, folder, **config):
    app, db, extension = Flask(__name__), SQLAlchemy(), module.Whooshee()

    class Author(db.Model):
        id = db.Column(db.Integer, primary_key=True)
        name = db.Column(db.Text)

    @extension.register_model("title", "text")
    class Page(db.Model):
        id = db.Column(db.Integer, primary_key=True)
        title, text, topic = db.Column(db.Text), db.Column(db.Text), db.Column(db.Text)
        author_id = db.Column(db.ForeignKey(Author.id), default=1)
        author = db.relationship(Author)

    @extension.register_model("text")
    class Tip(db.Model):
        slug = db.Column(db.Text, primary_key=True)
        text = db.Column(db.Text)

    @extension.register_whoosheer
    class Signed(module.AbstractWhoosheer):
        schema = fields.Schema(page_id=fields.NUMERIC(stored=True, unique=True), text=fields.TEXT)
        models = (Page, Author)
        update_author = staticmethod(lambda writer, author: None)

        @classmethod
        def update_page(cls, writer, page):
            writer.update_document(page_id=page.id, text=page.text)

    app.config.update(
        SQLALCHEMY_DATABASE_URI=f"sqlite:///{folder}/db", WHOOSHEE_DIR=f"{folder}/index", **config
    )
    db.init_app(app)
    extension.init_app(app)
    with app.app_context():
        models = {model.__name__: model for model in (Author, Page, Tip)}
        run = app.test_cli_runner().invoke
        yield SimpleNamespace(db=db, whooshee=extension, run=run, **models)
        db.session.remove()
        db.engine.dispose()


@pytest.fixture(scope="module")
def trained(pages, tmp_path_factory):
    with application(ours, folder := tmp_path_factory.mktemp("app")) as site:
        site.db.create_all()
        rows = {
            site.Author: [{"name": "Ann"}],
            site.Page: [{name: p[name] for name in ("title", "text", "topic")} for p in pages],
            site.Tip: [{"slug": f"it's 100% :{p['id']}", "text": p["text"]} for p in pages[::5]],
        }
        for model, values in rows.items():
            site.db.session.execute(site.db.insert(model), values)
        site.db.session.commit()
        site.whooshee.reindex()
        result = site.run(args="hypergeo train")
        assert result.exit_code == 0, result.output
    return folder


@pytest.fixture
def site(trained, tmp_path):
    with application(ours, shutil.copytree(trained, tmp_path / "app")) as site:
        yield site


@pytest.fixture
def stock(trained):
    def search(*arguments, **options):
        with application(flask_whooshee, trained) as site:
            return set(ids(site.Page.query.whooshee_search(*arguments, **options)))

    return search


@pytest.fixture
def beach(site):
    return site.Page.query.filter_by(topic="beaches").first()


def ids(rows):
    return [row.id for row in rows]


@pytest.mark.parametrize("match_substrings", [True, False])
@pytest.mark.parametrize("group", [qparser.OrGroup, qparser.AndGroup])
def test_a_search_finds_what_stock_does_and_more(site, stock, group, match_substrings):
    site.whooshee.geo(site.Page).pin("hotel", "hostel")
    options = {"group": group, "match_substrings": match_substrings}
    found = ids(site.Page.query.whooshee_search("old town", **options))
    assert set(found) >= stock("old town", **options) != set()
    assert set(ids(site.Page.query.whooshee_search("hotel", **options))) > stock("hotel", **options)


def test_learned_words_reach_every_way_of_searching(site, stock):
    found = ids(site.Page.query.whooshee_search("hotel"))
    assert set(found) > stock("hotel")
    assert site.Page.whoosh_search("hotel", values_of="id") == found
    joined = site.Page.query.join(site.Author).whooshee_search("hotel")
    assert any("hotel" not in f"{page.title} {page.text}".lower() for page in joined)


@pytest.mark.parametrize("text", ["otel", "agoo athedr", "ho?el"])
def test_substrings_still_match(site, stock, text):
    assert set(ids(site.Page.query.whooshee_search(text))) == stock(text) != set()


def test_a_number_still_finds_its_key(site):
    assert 417 in ids(site.Page.query.whooshee_search("417", match_substrings=False))


def test_the_word_ranks_above_a_relative_and_that_above_a_substring(site):
    site.whooshee.geo(site.Page).pin("ferry", "tram")
    site.db.session.add_all(
        site.Page(title=word, text=f"Take the {word}.", topic="new")
        for word in ("ferryman", "tram", "ferry")
    )
    site.db.session.commit()
    found = site.Page.query.whooshee_search("ferry").filter_by(topic="new")
    assert [page.title for page in found] == ["ferry", "tram", "ferryman"]


def test_every_row_is_in_order_of_relevance(site):
    ranked = site.Page.whoosh_search("the old town", values_of="id")
    assert len(ranked) > 100
    assert ids(site.Page.query.whooshee_search("the old town")) == ranked
    results = site.Page.query.whooshee_search("the old town", order_by_relevance=10)
    assert ids(results.order_by(site.Page.id)) == ranked[:10] + sorted(ranked[10:])


def test_a_search_applies_sql_filters_before_its_limit(site):
    museums = site.Page.query.filter_by(topic="museums")
    expected = ids(museums.whooshee_search("the beach"))[:5]
    assert ids(museums.whooshee_search("the beach", limit=5)) == expected
    assert len(expected) == 5


def test_similar_rows_share_the_topic(site, beach):
    for like in (beach, "a sandy beach with shallow water for a swim"):
        similar = site.Page.query.more_like_this(like).all()
        assert len(similar) == 10
        assert [page.topic for page in similar].count("beaches") >= 7
        assert like not in similar


def test_similar_rows_are_filtered_before_the_limit(site, beach):
    museums = site.Page.query.options(joinedload(site.Page.author)).filter_by(topic="museums")
    assert [page.topic for page in museums.more_like_this(beach, 7)] == ["museums"] * 7
    by = site.Page.query.join(site.Author).filter
    assert by(site.Author.name == "Ann").more_like_this(beach).count() == 10
    assert by(site.Author.name == "Bob").more_like_this(beach).all() == []


def test_a_filter_is_not_undone_by_a_sort_or_a_stale_index(site, beach):
    nearest = ids(site.Page.query.more_like_this(beach, 25))
    site.Page.query.filter(site.Page.id.in_(nearest)).delete()  # In bulk, which no event reports.
    assert site.Page.query.order_by(site.Page.title).more_like_this(beach).count() == 10


def test_keys_may_be_any_text(site):
    tips = site.Tip.query.whooshee_search("beach").all()
    assert [tip.slug for tip in tips] == site.Tip.whoosh_search("beach", values_of="slug") != []
    others = site.Tip.query.filter(site.Tip.slug.contains("de-"))
    assert others.more_like_this(tips[0], 4).count() == 4


def test_nothing_is_like_an_unsaved_row_or_unknown_words(site):
    assert site.Page.query.more_like_this(site.Page(text="beach")).all() == []
    assert site.Page.query.more_like_this("zzzq").all() == []
    with pytest.raises(HypergeoError, match="a Page or a text"):
        site.Page.query.more_like_this(site.Author())


def test_saves_deletes_and_reindex_show_at_once(site, beach):
    site.db.session.add(twin := site.Page(title=beach.title, text=beach.text))
    site.db.session.commit()
    assert site.Page.query.more_like_this(beach).first() is twin
    site.whooshee.reindex()
    assert site.Page.query.more_like_this(twin).first() is beach
    assert "page: Placed 0 " in site.run(args="hypergeo update page").output
    site.db.session.delete(twin)
    site.db.session.commit()
    assert site.Page.query.more_like_this(beach).count() == 10


@pytest.mark.filterwarnings("ignore::hypergeo_whoosh.HypergeoWarning")
def test_an_untrained_index_in_memory_searches_as_stock_does(trained, stock):
    with application(ours, trained, WHOOSHEE_MEMORY_STORAGE=True) as site:
        assert site.Page.query.whooshee_search("hotel").all() == []
        site.whooshee.reindex()
        assert set(ids(site.Page.query.whooshee_search("hotel"))) == stock("hotel")


def test_one_index_that_fails_does_not_hold_up_the_others(site, tmp_path):
    (tmp_path / "app/index/page/hypergeo-MAIN.current").unlink()
    result = site.run(args="hypergeo update")
    assert result.exit_code == 1
    assert "page: There is no model" in result.output
    assert "tip: Placed 0" in result.output


def test_the_command_names_its_indexes(site):
    assert "450" in site.run(args="hypergeo status page").output
    result = site.run(args="hypergeo train pages")
    assert result.exit_code == 2
    assert "page, tip, signed" in result.output


def _ids_of(site, found):
    return site.Page.id.in_(found.with_entities(site.Page.id))


WRITES = {
    "delete": lambda site, found: found.order_by(None).delete(),
    "update": lambda site, found: found.order_by(None).update({"topic": None}),
    "filtered later": lambda site, found: found.filter(site.Page.id > 0).order_by(None).delete(),
    "subquery": lambda site, found: site.Page.query.filter(_ids_of(site, found)).delete(),
    "union": lambda site, found: site.Page.query.filter(
        _ids_of(site, site.Page.query.filter_by(id=0).union(found.order_by(None)))
    ).delete(),
    "whereclause": lambda site, found: site.db.session.execute(
        site.db.delete(site.Page).where(found.whereclause)
    ),
    "core": lambda site, found: site.db.session.connection().execute(
        site.Page.__table__.update().where(_ids_of(site, found)).values(topic=None)
    ),
    "cte": lambda site, found: site.db.session.execute(
        site.db.delete(site.Page).where(site.Page.id.in_(site.db.select(found.cte().c.id)))
    ),
}


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("text", ["hotel", "hotle ferry"])
def test_a_bulk_write_reaches_only_rows_that_match_as_typed(site, stock, write, text):
    site.whooshee.geo(site.Page).pin("hotel", "lagoon")
    site.whooshee.geo(site.Page).pin("ferry", "lagoon")
    untouched = site.Page.query.filter(site.Page.topic.is_not(None))
    before, found = set(ids(untouched)), site.Page.query.whooshee_search(text)
    assert set(ids(found)) > stock(text)
    WRITES[write](site, found)
    assert before - set(ids(untouched)) == stock(text)


def test_a_write_through_an_overridden_search_is_as_typed_too(site, stock, monkeypatch):
    whoosheer, inherited = site.Page._whoosheer_, site.Page._whoosheer_.search

    def search(search_string, values_of, group, match_substrings, limit):
        return inherited(search_string.lower(), values_of, group, match_substrings, limit)

    monkeypatch.setattr(whoosheer, "search", search)
    found = site.Page.query.whooshee_search("HOTEL", order_by_relevance=0)
    assert found.count() > len(stock("hotel"))
    assert found.delete() == len(stock("hotel"))


def test_a_write_with_a_limit_stays_among_the_rows_shown(site):
    found = site.Page.query.whooshee_search("hotel", limit=5, order_by_relevance=0)
    before, shown = set(ids(site.Page.query)), set(ids(found))
    found.delete()
    assert set() < before - set(ids(site.Page.query)) <= shown


def test_a_bulk_write_of_similar_rows_is_refused(site, beach):
    with pytest.raises(HypergeoError, match="more_like_this"):
        site.Page.query.more_like_this(beach).order_by(None).delete()
    assert site.Page.query.count() == 450


@pytest.mark.parametrize("match_substrings", [True, False])
def test_a_word_in_quotes_is_not_expanded(site, stock, match_substrings):
    options = {"match_substrings": match_substrings}
    assert set(ids(site.Page.query.whooshee_search('"hotel"', **options))) == stock(
        "hotel", **options
    )


@pytest.mark.parametrize("reshape", ["plain", "filter", "join", "distinct", "sorted"])
def test_any_page_is_a_slice_of_the_whole_list(site, reshape):
    found = site.Page.query.whooshee_search("the old town")
    found = {
        "plain": found,
        "filter": found.filter_by(topic="museums"),
        "join": found.join(site.Author).options(joinedload(site.Page.author)),
        "distinct": found.distinct(),
        "sorted": found.order_by(None).order_by(site.Page.id.desc()),
    }[reshape]
    whole = ids(found)
    assert found.count() == len(whole) > 12
    assert found.first().id == whole[0]
    assert ids(found[3:9]) == whole[3:9]
    page = found.paginate(page=2, per_page=6)
    assert (ids(page.items), page.total) == (whole[6:12], len(whole))


def test_searches_can_be_chained_and_grouped(site):
    search = site.Page.query.whooshee_search
    both = set(ids(search("beach"))) & set(ids(search("ferry")))
    assert set(ids(search("beach").whooshee_search("ferry"))) == both != set()
    assert len(search("beach").whooshee_search("ferry")[:2]) == 2
    groups = search("beach", order_by_relevance=0).group_by(site.Page.topic)
    counts = groups.with_entities(site.Page.topic, site.db.func.count())
    assert sum(count for _, count in counts) == search("beach").count()


@pytest.fixture(scope="module")
def secretive(trained, tmp_path_factory):
    """Its secret rows are copies of the pages on beaches, with a code name for sand."""
    folder = shutil.copytree(trained, tmp_path_factory.mktemp("secretive") / "app")
    with application(ours, folder) as site:
        texts = [page.text for page in site.Page.query.filter_by(topic="beaches")]
        copies = [{"text": t.replace("sand", "zorblax sand"), "topic": "secret"} for t in texts]
        site.db.session.execute(site.db.insert(site.Page), copies)
        site.db.session.commit()
        site.whooshee.reindex()
        site.whooshee.geo(site.Page).train()
    return folder


def _public(site):
    return site.Page.topic != "secret"


HIDING = {
    "before": lambda site, text: site.Page.query.filter(_public(site)).whooshee_search(text),
    "after": lambda site, text: site.Page.query.whooshee_search(text).filter(_public(site)),
    "limited": lambda site, text: site.Page.query.whooshee_search(text, limit=3).filter(
        _public(site)
    ),
    "option": lambda site, text: site.Page.query.whooshee_search(text).options(
        with_loader_criteria(site.Page, _public(site))
    ),
}


@pytest.mark.parametrize("hide", HIDING)
@pytest.mark.parametrize("word", ["zorblax", "zorblaxes"])
def test_a_word_of_hidden_rows_finds_no_more_than_an_unknown_word(secretive, hide, word):
    with application(ours, secretive) as site:
        assert "beaches" in {page.topic for page in site.Page.query.whooshee_search(word)}
        found = HIDING[hide](site, word)
        assert (found.all(), found.count(), found.first()) == ([], 0, None)
        unknown = ids(HIDING[hide](site, "quuxle ferry"))
        assert ids(HIDING[hide](site, f"{word} ferry")) == unknown != []
        assert site.Page.query.filter(_public(site)).more_like_this(word).all() == []


@pytest.mark.parametrize("hide", HIDING)
def test_no_word_of_a_hidden_row_is_suggested(secretive, hide):
    with application(ours, secretive) as site:
        assert site.Page.query.whooshee_search("zorblux").corrected == "zorblax"
        assert HIDING[hide](site, "zorblux").corrected is None
        assert HIDING[hide](site, "zorblux").all() == []
        assert HIDING[hide](site, "zorblux lagon").corrected == "zorblux lagoon"
        assert site.Page.query.complete("zorb")[0] == "zorblax"
        assert site.Page.query.filter(_public(site)).complete("zorb") == []


@pytest.mark.parametrize("match_substrings", [True, False])
def test_a_misspelt_word_is_searched_as_meant(site, match_substrings):
    search = partial(site.Page.query.whooshee_search, match_substrings=match_substrings)
    assert set(ids(search("Quiet lagon"))) == set(ids(search("Quiet lagoon")))
    assert (search("Quiet lagon").corrected, search("lagoon").corrected) == ("Quiet lagoon", None)
    assert search("lagon", typos=False).all() == search('"lagon"').all() == []
    current_app.config["HYPERGEO_TYPOS"] = False
    assert search("lagon").all() == [] != search("lagon", typos=True).all()


@pytest.mark.parametrize("match_substrings", [True, False])
def test_the_last_word_may_be_unfinished(site, match_substrings):
    options = {"group": qparser.AndGroup, "match_substrings": match_substrings, "prefix": True}
    found = site.Page.query.whooshee_search("stone cathe", **options)
    assert "cathedral" in found.first().text.lower()
    assert found.corrected is None
    assert "stone cathedral" in site.Page.query.complete("stone cathe")


def test_the_encoder_of_the_application_teaches_the_maps(trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "app")
    with application(ours, folder, HYPERGEO_ENCODER=Encoder()) as site:
        assert site.run(args="hypergeo train tip").exit_code == 0
        assert site.whooshee.geo(site.Tip).status().encoder == "toy-0"


class PackedUuid(types.TypeDecorator):
    impl, cache_ok = types.BINARY(16), True

    def process_bind_param(self, value, dialect):
        return UUID(str(value)).bytes

    def process_result_value(self, value, dialect):
        return UUID(bytes=value)


KEYS = {
    "negative": (types.BigInteger, lambda n: -(n << 40)),
    "uuid": (types.Uuid, lambda n: UUID(int=n << 100)),
    "uuid as text": (types.Uuid(as_uuid=False), lambda n: str(UUID(int=n << 100))),
    "decorated": (PackedUuid, lambda n: UUID(int=n << 120)),
    "date": (types.Date, lambda n: date(2020, 1, n)),
    "datetime": (types.DateTime, lambda n: datetime(2020, 1, n, 12)),
    "decimal": (types.Numeric(6, 2), lambda n: Decimal(n) / 2),
    "digits": (types.String, lambda n: f"{n:03}"),
    "enum": (types.Enum(*"abcd"), lambda n: "abcd"[n]),
}


@pytest.mark.filterwarnings("ignore::hypergeo_whoosh.HypergeoWarning")
@pytest.mark.parametrize("kind", KEYS)
def test_a_key_may_be_of_any_type(kind, tmp_path):
    column, key = KEYS[kind]
    with application(ours, tmp_path) as site:

        @site.whooshee.register_model("text")
        class Row(site.db.Model):
            id = site.db.Column(column, primary_key=True)
            text = site.db.Column(site.db.Text)

        site.db.create_all()
        texts = ["a hotel by the old harbour", "hotel hotel", "a ferry in the old harbour"]
        site.db.session.add_all(Row(id=key(n), text=text) for n, text in enumerate(texts, 1))
        site.db.session.commit()
        assert ids(Row.query.whooshee_search("hotel")) == [key(2), key(1)]
        others = Row.query.filter(Row.id != key(2))
        assert ids(others.whooshee_search("hotel", limit=1)) == [key(1)]
        assert ids(others.more_like_this("hotel")) == [key(1)]
        assert Row.query.whooshee_search("hotel", order_by_relevance=0).delete() == 2
