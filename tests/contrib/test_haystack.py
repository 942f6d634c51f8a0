"""A Django site on SQLite. Its "stock" connection reads the same index with Haystack's engine."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from io import StringIO

import django
import pytest
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import transaction
from django.template import Context, Template

from hypergeo_whoosh import HypergeoError, HypergeoWarning

ENGINE = "hypergeo_whoosh.contrib.haystack.HypergeoEngine"
settings.configure(
    INSTALLED_APPS=["haystack", "hypergeo_whoosh.contrib.haystack", "tests.contrib.guide"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    HAYSTACK_CONNECTIONS={"default": {}, "stock": {}},
    HAYSTACK_SIGNAL_PROCESSOR="haystack.signals.RealtimeSignalProcessor",
)
django.setup()

from haystack import connections, indexes  # noqa: E402
from haystack.query import SQ, SearchQuerySet  # noqa: E402

from hypergeo_whoosh.contrib import haystack as extended  # noqa: E402
from tests.contrib.guide.models import Page, Tip  # noqa: E402
from tests.encoders import Encoder  # noqa: E402


def connect(path, **options):
    common = {"PATH": str(path), "SILENTLY_FAIL": False}
    settings.HAYSTACK_CONNECTIONS.update(
        default={"ENGINE": ENGINE, **common, **options},
        stock={"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", **common},
    )
    connections.reload("stock")
    return connections.reload("default").get_backend()


def manage(*arguments):
    call_command(*arguments, stdout=(output := StringIO()))
    return output.getvalue()


def ours():
    return SearchQuerySet("default")


def stock():
    return SearchQuerySet("stock")


def ids(results):
    return [result.id for result in results]


def every(results):
    return set(ids(results[:1000]))


@pytest.fixture(scope="module")
def trained(pages, tmp_path_factory):
    connect(path := tmp_path_factory.mktemp("site"))
    manage("migrate", "--run-syncdb")
    Page.objects.bulk_create(
        Page(title=p["title"], body=p["text"], country=p["country"], topic=p["topic"])
        for p in pages[:-30]
    )
    Tip.objects.bulk_create(Tip(body=p["text"]) for p in pages[-30:])
    manage("update_index", "--using=default")
    assert "450" in manage("hypergeo", "train")
    return path


@pytest.fixture(autouse=True)
def backend(trained, tmp_path):
    with transaction.atomic():
        yield connect(shutil.copytree(trained, tmp_path / "index"))
        transaction.set_rollback(True)


@pytest.fixture
def beach():
    return Page.objects.filter(topic="beaches").first()


@pytest.mark.parametrize(
    "ask",
    [
        lambda s: s.auto_query("hotel"),
        lambda s: s.auto_query("hotel?"),
        lambda s: s.filter(content="hotel"),
        lambda s: s.filter(text="hotel"),
        lambda s: s.filter(SQ(content="hotel") | SQ(topic="beaches")),
    ],
)
def test_content_is_expanded(ask):
    assert every(ask(ours())) > every(ask(stock())) > set()


@pytest.mark.parametrize(
    "ask",
    [
        lambda s: s.narrow("hotel"),
        lambda s: s.narrow("text:hotel").narrow("country:greece"),
        lambda s: s.filter(content__exact="hotel"),
        lambda s: s.filter(content__in=["hotel", "ferry"]),
        lambda s: s.filter(content__startswith="hote"),
        lambda s: s.filter(content__fuzzy="hotal"),
        lambda s: s.filter(title="hotel"),
        lambda s: s.filter(number__range=[5, 20]),
        lambda s: s.auto_query('"hotel"'),
        lambda s: s.exclude(content="hotel"),
        lambda s: s.filter(country="Spain").auto_query("-hotel"),
        lambda s: s.models(Tip),
        lambda s: s.all(),
    ],
)
def test_everything_else_matches_what_it_does_on_stock(ask):
    expected = every(ask(stock()))
    assert every(ask(ours())) == expected != set()
    assert ask(ours()).count() == len(expected)


def test_strength_0_turns_expansion_off(backend):
    connect(backend.path, EXPANSION={"strength": 0})
    assert every(ours().auto_query("hotel")) == every(stock().auto_query("hotel"))


def test_a_hit_through_a_relative_is_highlighted(backend):
    backend.geo.pin("hotel", "lagoon")
    literal = every(stock().auto_query("hotel"))
    hits = [hit for hit in ours().auto_query("hotel").highlight() if hit.id not in literal]
    assert [hit.text for hit in hits if "<em>" not in hit.highlighted["text"][0]] == []
    assert any("<em>lagoon</em>" in hit.highlighted["text"][0] for hit in hits)


def test_order_facets_and_spelling_work_on_the_expanded_hits(backend):
    connect(backend.path, INCLUDE_SPELLING=True)
    results = ours().models(Page).auto_query("hotel")
    numbers = [hit.number for hit in results.order_by("-number")]
    assert numbers == sorted((hit.number for hit in results), reverse=True)
    counts = results.facet("country").facet_counts()["fields"]["country"]
    assert sum(count for _, count in counts) == len(numbers)
    assert ours().auto_query("lagon").spelling_suggestion() == "lagoon"


@pytest.mark.parametrize("kind", ["search", "similar"])
def test_slices_counts_and_iteration_agree(kind, beach):
    def results():
        return ours().auto_query("beach") if kind == "search" else ours().more_like_this(beach)

    whole = ids(results())
    assert len(whole) == len(set(whole)) == results().count() > 25
    for cut in (slice(5, 10), slice(7, 23), slice(20, None), slice(900, 910)):
        assert ids(results()[cut]) == whole[cut]
        counted = results()
        assert counted.count() == len(whole)
        assert ids(counted[cut]) == whole[cut]


def test_similar_pages_share_the_topic(beach):
    hits = ours().models(Page).more_like_this(beach)[:10]
    assert [hit.topic for hit in hits].count("beaches") >= 7
    assert str(beach.pk) not in [hit.pk for hit in hits]


@pytest.mark.parametrize(
    "restrict",
    [
        lambda s: s.filter(topic="museums"),
        lambda s: s.filter(content="cheese"),
        lambda s: s.narrow("topic:museums").exclude(country="Greece"),
        lambda s: s.models(Tip),
    ],
)
def test_similar_documents_are_drawn_from_the_allowed_ones(restrict, beach):
    allowed = every(restrict(stock()))
    for results in (restrict(ours()).more_like_this(beach), restrict(ours().more_like_this(beach))):
        assert set(ids(results)) <= allowed
        assert results.count() == len(allowed) > 0


@pytest.mark.parametrize("nothing", ["country:atlantis", "the", "number:many"])
def test_a_narrow_that_matches_nothing_returns_nothing(nothing, beach):
    narrowed = ours().narrow(nothing).narrow("country:greece")
    for results in (narrowed, narrowed.auto_query("beach"), narrowed.more_like_this(beach)):
        assert (list(results), results.count()) == ([], 0)


def test_the_fields_of_similar_documents_can_be_chosen(backend, beach):
    chosen = ids(extended.SearchQuerySet().more_like_this(beach, fields=["country"])[:40])
    assert len(chosen) == 40
    assert set(chosen) <= every(stock().filter(country=beach.country))
    assert chosen != ids(ours().more_like_this(beach)[:40])
    connect(backend.path, SIMILAR_FIELDS=["country"])
    assert ids(ours().more_like_this(beach)[:40]) == chosen


def test_a_misspelt_word_is_searched_as_meant(backend):
    found = extended.SearchQuerySet().exclude(country="Spain").auto_query("water lagon -ferry")
    meant = ours().exclude(country="Spain").auto_query("water lagoon -ferry")
    assert ids(found) == ids(meant) != []
    assert found.corrected == "water lagoon -ferry"
    assert found.matching(typos=False).count() == 0
    assert extended.SearchQuerySet().auto_query("lagoon").corrected is None
    assert ours().auto_query('"lagon"').count() == ours().filter(topic="beachs hotle").count() == 0
    assert "<em>lagoon" in ours().auto_query("lagon").highlight()[0].highlighted["text"][0]


def test_with_typos_off_a_spelling_is_only_suggested(backend):
    connect(backend.path, TYPOS=False, INCLUDE_SPELLING=True)
    found = ours().auto_query("lagon")
    assert (found.count(), found.spelling_suggestion()) == (0, "lagoon")
    assert ours().spelling_suggestion("cathedrl") == "cathedral"


def test_the_last_word_may_be_unfinished():
    typing = extended.SearchQuerySet().matching(prefix=True, typos=False)
    assert (
        every(typing.auto_query("stone cathe"))
        >= every(stock().auto_query("stone cathedral"))
        != set()
    )
    assert typing.auto_query("stone cathe ").count() == 0
    assert "stone cathedral" in typing.complete("stone cathe")
    assert typing.none().complete("stone cathe") == []


def test_the_encoder_of_the_connection_teaches_the_maps(backend):
    connect(backend.path, ENCODER=Encoder())
    manage("hypergeo", "train")
    assert connections["default"].get_backend().geo.status().encoder == "toy-0"


def test_one_search_can_be_taken_as_typed():
    literal = extended.SearchQuerySet().matching(strength=0).auto_query("hotel")
    keys = literal.values_list("id", flat=True)
    assert set(keys) == every(stock().auto_query("hotel")) < every(ours().auto_query("hotel"))


def test_nothing_is_like_a_page_that_is_not_indexed():
    assert list(ours().more_like_this(Page(pk=9999))) == []


def test_the_template_tag(beach):
    template = Template(
        '{% load more_like_this %}{% more_like_this page as hits for "guide.tip" limit 3 %}'
        "{% for hit in hits %}{{ hit.id }} {% endfor %}"
    )
    shown = template.render(Context({"page": beach})).split()
    assert shown == ids(ours().models(Tip).more_like_this(beach))[:3]
    assert len(shown) == 3


def test_a_save_and_a_delete_show_at_once(beach):
    twin = Page.objects.create(title=beach.title, body=beach.body)
    assert ours().more_like_this(beach)[0].object == twin
    assert ours().more_like_this(twin)[0].object == beach
    twin.delete()
    assert ours().more_like_this(beach)[0].title != beach.title
    assert ours().count() == 450


def test_an_overlong_query_fails_as_the_connection_says(backend):
    with pytest.raises(HypergeoError, match="characters"):
        ours().auto_query("beach " * 5000).count()
    connect(backend.path, SILENTLY_FAIL=True)
    assert ours().auto_query("beach " * 5000).count() == 0


def test_remove_and_clear_delete_only_what_they_name(backend, beach):
    backend.geo.pin("tip", "page")
    backend.remove(beach)
    backend.clear([Tip])
    assert stock().count() == 450 - 1 - 30


def test_update_index_removes_stale_documents():
    Page.objects.filter(pk__lte=3)._raw_delete("default")
    manage("update_index", "--using=default", "--remove", "--batch-size=200")
    assert ours().count() == 447


@pytest.mark.parametrize("elsewhere", [False, True])
def test_learned_words_survive_a_rebuild(elsewhere, backend, beach):
    if elsewhere:
        connect(backend.path, MODEL_DIR=f"{backend.path}/model")
        manage("hypergeo", "train")
    expanded = every(ours().auto_query("hotel"))
    manage("clear_index", "--using=default", "--noinput")
    assert list(ours().auto_query("hotel")) == list(ours().more_like_this(beach)) == []
    manage("rebuild_index", "--using=default", "--noinput", "--batch-size=419")
    assert every(ours().auto_query("hotel")) == expanded > every(stock().auto_query("hotel"))
    assert "Placed 0 " in manage("hypergeo", "update")
    with connections["default"].get_backend().geo.searcher() as searcher:
        assert len(searcher.atlas().docnums) == 450


def test_threads_share_one_model(backend):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(lambda: connections["default"].get_backend().geo).result() is backend.geo


@pytest.mark.filterwarnings("ignore::hypergeo_whoosh.HypergeoWarning")
@pytest.mark.parametrize("storage", ["file", "ram"])
def test_an_untrained_index_searches_as_stock_does(storage, beach, tmp_path):
    expected = every(stock().auto_query("hotel"))
    connect(tmp_path / "new", STORAGE=storage)
    manage("rebuild_index", "--using=default", "--noinput")
    assert every(ours().auto_query("hotel")) == expected
    assert len(ours().more_like_this(beach)[:5]) == 5


def test_a_document_field_of_ngrams_is_searched_as_it_is(beach, tmp_path):
    class Prefixes(indexes.SearchIndex):
        text = indexes.EdgeNgramField(document=True, model_attr="title")
        body = indexes.CharField(model_attr="body")

        def get_model(self):
            return Page

    connect(tmp_path / "ngrams")
    for alias in "default", "stock":
        connections[alias].get_unified_index().build([Prefixes()])
    manage("update_index", "--using=default")
    assert "(body)" in manage("hypergeo", "train")
    assert every(ours().auto_query("bea")) == every(stock().auto_query("bea")) != set()
    assert len(ours().more_like_this(beach)[:5]) == 5


def test_the_command_reports_and_draws(beach, tmp_path):
    assert "450" in manage("hypergeo", "status")
    page = tmp_path / "map.html"
    count = stock().narrow("country:spain").count()
    assert f" {count} " in manage("hypergeo", "map", "-o", page, "--narrow", "country:spain")
    assert page.read_text(encoding="utf-8").lower().startswith("<!doctype html>")


def test_the_command_says_what_is_wrong(tmp_path):
    with pytest.raises(CommandError, match="ENGINE"):
        manage("hypergeo", "train", "--using=stock")
    with pytest.raises(CommandError, match="--using"):
        manage("hypergeo", "train", "--using=absent")
    connect(tmp_path / "empty")
    with pytest.raises(CommandError, match=r"(?i)train"), pytest.warns(HypergeoWarning):
        manage("hypergeo", "map", "-o", tmp_path / "map.html")


@pytest.mark.parametrize(
    "restrict",
    [
        lambda s: s.filter(topic__in=[]),
        lambda s: s.filter(topic__in=Page.objects.none().values_list("topic", flat=True)),
        lambda s: s.filter(topic__in=["the", ""]),
        lambda s: s.filter(topic__in=['atlantis" OR "beaches']),
        lambda s: s.filter(number__in=set()),
        lambda s: s.filter(content__in=[]),
        lambda s: s.filter(topic=""),
        lambda s: s.filter(topic="a"),
        lambda s: s.filter(topic__exact="the"),
        lambda s: s.filter(number="many"),
        lambda s: s.filter(SQ(topic__in=[]) | SQ(country="!")),
        lambda s: s.narrow(SQ(topic__in=[]) & SQ(country="Greece")),
        lambda s: s.narrow(SQ(topic="") & SQ(country="Greece")),
        lambda s: s.narrow("topic:a AND country:greece"),
        lambda s: s.raw_search("topic:() AND country:greece"),
    ],
)
def test_a_restriction_that_analyses_to_nothing_matches_nothing(restrict, beach):
    greek = ours().filter(country="Greece")
    for results in (ours(), greek, greek.auto_query("beach"), ours().more_like_this(beach)):
        assert (list(restrict(results)), restrict(results).count()) == ([], 0)


def test_an_empty_list_adds_nothing_to_an_or_and_excludes_nothing():
    greek = every(stock().filter(country="Greece"))
    assert every(ours().filter(SQ(topic__in=[]) | SQ(country="Greece"))) == greek
    assert every(ours().filter(country="Greece").exclude(topic__in=[])) == greek


@pytest.mark.parametrize("text", ["*:*", "beach) OR (beach", "beach) ANDMAYBE (beach"])
def test_no_search_text_undoes_a_restriction(text):
    assert {hit.country for hit in ours().raw_search(text).filter(country="Spain")} == {"Spain"}


def test_a_long_list_is_answered(beach):
    topics = ["museums", *(f"topic{number}" for number in range(3000))]
    museums = every(stock().filter(topic="museums"))
    assert every(ours().filter(topic__in=topics)) == museums
    assert every(ours().filter(topic__in=topics).more_like_this(beach)) == museums
    assert ours().filter(number__in=range(11, 5000)).count() == 410
    assert ours().exclude(topic__in=topics).count() == 450 - len(museums)


HIDING = [
    lambda s: s.filter(topic="beaches"),
    lambda s: s.filter(topic__in=["beaches", "museums"]),
    lambda s: s.exclude(topic="secret"),
    lambda s: s.narrow("topic:beaches"),
    lambda s: s.raw_search("topic:beaches"),
    lambda s: s.filter(topic="beaches") | s.filter(topic="museums"),
]


@pytest.mark.parametrize("hide", HIDING)
def test_a_word_of_hidden_documents_finds_no_more_than_an_unknown_word(hide):
    Page.objects.bulk_create(
        Page(title=page.title, body=page.body.replace("sand", "zorblax sand"), topic="secret")
        for page in Page.objects.filter(topic="beaches")
    )
    manage("update_index", "--using=default")
    manage("hypergeo", "train")
    assert "beaches" in {hit.topic for hit in ours().auto_query("zorblax")}
    assert list(hide(ours().auto_query("zorblax"))) == []


@pytest.mark.parametrize("hide", HIDING)
def test_no_word_of_a_hidden_document_is_suggested(hide, backend):
    connect(backend.path, INCLUDE_SPELLING=True)
    Page.objects.create(title="Plan", body="zorblax", topic="secret")
    assert ours().auto_query("zorblux").spelling_suggestion() == "zorblax"
    assert "zorblax" not in (hide(ours().auto_query("zorblux")).spelling_suggestion() or "")
    assert extended.SearchQuerySet().complete("zorb") == ["zorblax"]
    assert hide(extended.SearchQuerySet()).complete("zorb") == []
