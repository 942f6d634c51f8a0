"""A filter holds on every route, before the top is taken, and no shown word gets round it."""

import random

import numpy as np
import pytest
from whoosh import analysis, collectors, fields, idsets, index, query, sorting

import hypergeo_whoosh as hg
from hypergeo_whoosh.adapter.query import filters
from tests import corpora
from tests.live.common import add, files, heard, parse, ranked


class OnlyContains(idsets.DocIdSet):
    def __init__(self, docs):
        self.docs = docs

    def __contains__(self, docnum):
        return docnum in self.docs


def by_ids(s, docs):
    return query.Or([query.Term("id", s.stored_fields(doc)["id"]) for doc in docs])


def with_id_among(s, docs):
    wanted = {s.stored_fields(doc)["id"] for doc in docs}
    return lambda stored: stored["id"] in wanted


KINDS = {
    "query": by_ids,
    "set": lambda s, docs: set(docs),
    "array": lambda s, docs: np.array(sorted(docs)),
    "results": lambda s, docs: s.search(by_ids(s, docs), limit=1),
    "page": lambda s, docs: s.search_page(by_ids(s, docs), 1, 2),
    "bit set": lambda s, docs: idsets.BitSet(docs, size=300),
    "only contains": lambda s, docs: OnlyContains(docs),
    "predicate": with_id_among,
}


def collected(s, q, **options):
    """Whoosh's own recipe for a time limit, under which its filter is ignored."""
    timed = collectors.TimeLimitCollector(s.collector(**options), 60, use_alarm=False)
    s.search_with_collector(q, timed)
    return timed.results()


LIKE = hg.MoreLikeThis(text="hotel room", top=None)
ROUTES = {
    "search": lambda s, q, **f: s.search(q, limit=5, **f),
    "stock query": lambda s, q, **f: s.search(query.Every(), limit=5, **f),
    "page": lambda s, q, **f: s.search_page(q, 1, 5, **f).results,
    "sorted": lambda s, q, **f: s.search(q, limit=5, sortedby="year", terms=True, **f),
    "composed": lambda s, q, **f: s.search(LIKE & q, limit=5, **f),
    "collector": lambda s, q, **f: collected(s, q, limit=5, **f),
    "text": lambda s, q, **f: s.search_text("hotel town visit summer local", 5, **f),
    "like a document": lambda s, q, **f: s.more_like(1, top=5, **f),
    "like a text": lambda s, q, **f: s.more_like(text="hotel town visit summer", top=5, **f),
    "top in a collector": lambda s, q, **f: collected(s, hg.MoreLikeThis(1, top=5), **f),
}
SEEDED = "like a document", "top in a collector"
UNSEEDED = {name: route for name, route in ROUTES.items() if name not in SEEDED}


@pytest.fixture
def s(geo):
    with geo.ix.writer() as writer:
        for number in range(0, 200, 9):
            writer.delete_document(number)
    with geo.searcher() as searcher:
        yield searcher


@pytest.fixture
def q(geo):
    return parse(geo, "hotel OR town OR visit OR summer")


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_every_route_fills_its_page_from_allowed_documents_that_rank_low(s, q, docs, kind):
    live = set(s.reader().all_doc_ids())
    allowed = {doc for doc in live if docs[doc]["topic"] == "rail"} | {1}
    for name, route in ROUTES.items():
        filtered = route(s, q, filter=kind(s, allowed))
        masked = route(s, q, mask=kind(s, live - allowed))
        assert filtered.scored_length() == 5 and filtered.docs() <= allowed, name
        assert [*filtered.items()] == [*masked.items()] and len(filtered) == len(masked), name
        if "like" not in name and "top" not in name and name != "text":
            assert len(filtered) == len(route(s, q).docs() & allowed), name


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_an_empty_filter_allows_nothing_and_an_empty_mask_hides_nothing(s, q, kind):
    nothing = kind(s, set())
    for name, route in UNSEEDED.items():
        results = route(s, q, filter=nothing)
        assert (len(results), [*results], results.docs()) == (0, [], set()), name
    for name, route in ROUTES.items():
        assert [*route(s, q, mask=nothing).items()] == [*route(s, q).items()], name
    assert s.related("hotel", nothing) == [*s.synonyms(nothing)] == []
    best = s.search(q)[0].docnum
    assert s.explain(q, best) and s.explain(q, best, nothing) == []
    assert not any(s.expansions(q, nothing).values())
    atlas = s.atlas(nothing)
    assert not len(atlas.docnums) and atlas.category_of("hotel") is None
    assert atlas.node(0).labels == atlas.node(0).docnums == atlas.category(0).words == []


@pytest.mark.parametrize("route", SEEDED)
def test_a_hidden_seed_is_refused_as_one_that_does_not_exist(s, q, route):
    def refusal(**options):
        with pytest.raises(hg.HypergeoError, match="no document") as caught:
            ROUTES[route](s, q, **options)
        return str(caught.value)

    assert refusal(filter={2, 3}) == refusal(mask={1})
    with pytest.raises(hg.HypergeoError) as caught:
        s.more_like(1000, filter={2, 3})
    assert str(caught.value).replace("1000", "1") == refusal(filter={2, 3})


def test_filters_hold_without_a_model(geo, folder, q, docs):
    files(folder, "*.current")[0].unlink()
    allowed = {doc for doc in range(2, 200) if docs[doc]["topic"] == "rail"} | {1}
    with heard(), geo.searcher() as s:
        for name, route in ROUTES.items():
            assert set() < route(s, q, filter=allowed).docs() <= allowed, name
        for name, route in UNSEEDED.items():
            assert not len(route(s, q, filter=set())), name


def test_facets_and_collapsing_count_only_allowed_documents(s, q, docs):
    allowed = set(range(1, 200, 4))
    expected = s.search(q, limit=None).docs() & allowed
    for name in "dm_node", "topic":
        counts = s.search(q, filter=allowed, groupedby=name, maptype=sorting.Count).groups()
        assert sum(counts.values()) == len(expected)
    collapsed = s.search(q, filter=allowed, collapse="topic")
    assert len(collapsed) == len({docs[doc]["topic"] for doc in expected})
    assert s.search(q, limit=1)[0].more_like_this("body", filter=allowed).docs() <= allowed


def test_a_filter_query_is_never_expanded(geo, s):
    typed = s.search(query.Term("body", "hostel"), limit=None).docs()
    assert s.search(query.Every(), filter=parse(geo, "hostel")).docs() == typed


def test_a_predicate_is_asked_about_few_documents_and_each_once(s, q):
    asked = []
    s.search(q, limit=5, filter=lambda stored: asked.append(stored["id"]) or True)
    assert len(set(asked)) == len(asked) <= 20


@pytest.mark.parametrize(
    "given",
    [
        "topic:sea",
        False,
        0,
        {},
        {"1"},
        [True],
        iter([1]),
        set(map(str, range(filters._LISTED + 1))),
    ],
    ids=["text", "False", "0", "dict", "ids", "booleans", "iterator", "many ids"],
)
def test_what_is_not_a_filter_is_refused_and_not_ignored(s, q, given):
    for role in "filter", "mask":
        with pytest.raises(hg.HypergeoError, match="filter"):
            s.search(q, **{role: given})


def test_results_from_before_a_merge_are_refused_as_a_filter(geo, s, q):
    allowed = s.search(query.Term("topic", "sea"))
    add(geo.ix, [{"id": "new", "body": "hotel"}], merge=False)
    with geo.searcher() as later:
        assert {hit["topic"] for hit in later.search(q, filter=allowed)} == {"sea"}
    geo.ix.optimize()
    with geo.searcher() as later, pytest.raises(hg.HypergeoError, match="renumbered"):
        later.search(q, filter=allowed)


def test_forbidden_documents_give_no_feedback(geo, rng):
    """They outrank every allowed one, and whatever they are about, nothing changes."""

    def search_beside(topic):
        bodies = [
            " ".join(["town", "zanzibar"] * 3 + rng.sample(corpora.TOPICS[topic], 4))
            for _ in range(20)
        ]
        add(geo.ix, [{"id": f"x{n}", "body": body} for n, body in enumerate(bodies)], optimize=True)
        with geo.searcher() as s:
            assert s.search_text("town zanzibar")[0]["id"].startswith("x")
            return ranked(s.search_text("town zanzibar", 50, mask=query.Prefix("id", "x")))

    assert search_beside("rail") == search_beside("food")


@pytest.fixture(params=["stored", "unstored", "spelling"])
def secrets(request, tmp_path):
    """Stemmed documents. Only the secret ones say "casino" or "balconies"."""
    rng, kind = random.Random(2), request.param
    body = fields.TEXT(
        analysis.StemmingAnalyzer(), stored=kind == "stored", spelling=kind == "spelling"
    )
    ix = index.create_in(
        tmp_path, fields.Schema(id=fields.ID(unique=True), who=fields.ID, body=body)
    )
    docs = []
    for number in range(200):
        doc = corpora.document(rng, number)
        secret = doc["topic"] == "stay" and number % 2
        text = doc["body"] + " casino casino balconies" * secret + " porters" * (not secret)
        text = text.replace("porter ", "porter " if secret else "")
        docs.append({"id": doc["id"], "who": "secret" if secret else "all", "body": text})
    add(ix, docs)
    geo = hg.attach(ix)
    geo.train()
    geo.pin("hotel", "casino", "porter")
    return geo


def shown(geo, s, mask=None):
    q, atlas = parse(geo, "hotel OR lobby OR casino"), s.atlas(mask=mask)
    pairs = s.related("hotel", mask=mask) + s.related("lobby", mask=mask)
    pairs += [pair for each in s.expansions(q, mask=mask).values() for pair in each]
    words = [word for word, _ in pairs]
    for word, relatives in s.synonyms(mask=mask):
        words += [word, *(relative for relative, _ in relatives)]
    for query_ in q, hg.MoreLikeThis(text="casino hotel"):
        for hit in s.search(query_, limit=30, mask=mask):
            words += [match.found for match in s.explain(query_, hit.docnum, mask=mask)]
    words += [w for n in range(len(atlas.document_map.lattice)) for w in atlas.node(n).labels]
    words += [w for n in range(len(atlas.word_map.lattice)) for w in atlas.category(n).words]
    return {word.lower() for word in words}


def test_no_word_is_shown_that_only_forbidden_documents_have(secrets):
    with secrets.searcher() as s:
        assert "casino" in shown(secrets, s)
        words = shown(secrets, s, query.Term("who", "secret"))
    assert "hostel" in words and not words & {"casino", "balconies"}


def test_no_word_is_shown_that_only_deleted_documents_had(secrets):
    with secrets.searcher() as s:
        shown(secrets, s)
    with secrets.ix.writer() as writer:
        writer.delete_by_term("who", "secret")
    for _ in "deleted", "merged":
        with secrets.searcher() as s:
            words = shown(secrets, s)
        assert "hostel" in words and not words & {"casino", "balconies"}
        secrets.ix.optimize()


def test_a_spelling_list_lends_no_word_of_a_forbidden_or_deleted_document(tmp_path):
    body = fields.TEXT(analysis.StemmingAnalyzer(), spelling=True)
    ix = index.create_in(tmp_path, fields.Schema(id=fields.ID(unique=True), body=body))
    add(ix, [{"id": "0", "body": "hotel adoptions"}, {"id": "1", "body": "adopter"}])
    geo = hg.attach(ix)
    geo.train(), geo.pin("hotel", "adopted")

    def words(**options):
        with geo.searcher() as s:
            matches = s.explain(parse(geo, "hotel"), 0, **options)
            return {m.found for m in matches} | dict(s.related("hotel", **options)).keys()

    assert "adopter" in words() and "adopter" not in words(mask={1})
    with ix.writer() as writer:
        writer.delete_document(1)
    assert "adopter" not in words()


def test_a_model_stays_marked_as_filtered_when_the_filter_excluded_nothing(geo):
    geo.train(filter=query.Every())
    assert geo.status().filtered


def test_a_tenants_model_is_the_one_that_its_documents_alone_would_give(geo, docs, tmp_path):
    topics = "stay", "sea", "food"
    tenant = hg.attach(geo.ix, model_dir=tmp_path / "tenant")
    report = tenant.train(filter=query.Or([query.Term("topic", topic) for topic in topics]))
    (tmp_path / "alone").mkdir()
    alone = hg.attach(index.create_in(tmp_path / "alone", corpora.schema()))
    add(alone.ix, [doc for doc in docs if doc["topic"] in topics])
    assert alone.train().documents == report.documents
    with tenant.searcher() as ours, alone.searcher() as theirs:
        assert ours.related("hotel")
        for word in corpora.WORDS:
            assert dict(ours.related(word)) == pytest.approx(dict(theirs.related(word)), abs=0.01)
    others = {w for doc in docs for w in doc["body"].split()}
    others -= {w for d in docs if d["topic"] in topics for w in f"{d['title']} {d['body']}".split()}
    raw = files(tmp_path / "tenant", "*.model")[0].read_bytes()
    assert others and not any(word.encode() in raw for word in others)
    assert tenant.status().filtered and not geo.status().filtered


def test_training_on_an_empty_filter_learns_from_nothing(geo, tmp_path):
    tenant = hg.attach(geo.ix, model_dir=tmp_path / "tenant")
    assert tenant.train(filter=set()).documents == 0 and not tenant.status().trained
