"""`more_like`, `Hit.more_like_this` and `MoreLikeThis`, on an index that stores no text."""

import pickle
import random

import pytest
from whoosh import fields, query
from whoosh.filedb.filestore import RamStorage

import hypergeo_whoosh as hg
from tests import corpora
from tests.indexes import docnums, parse, topical, trained

Like = hg.MoreLikeThis


@pytest.fixture(scope="module")
def case():
    ix, docs = corpora.build(random.Random(2), 300, segments=3, deleted=20)
    geo = hg.attach(ix, strict=True)
    geo.train()
    return geo, docs


@pytest.fixture
def s(case):
    with case[0].searcher() as searcher:
        yield searcher


def seed(s, topic):
    return s.search(query.Term("body", corpora.TOPICS[topic][1]) & query.Term("topic", topic))[0]


def share(results, *topics):
    return sum(hit["topic"] in topics for hit in results) / results.scored_length()


def test_similar_documents_share_the_topic_and_are_never_the_seed(s):
    shares = []
    for hit in s.search(query.Every(), limit=60):
        results = s.more_like(hit.docnum)
        assert len(results) == results.scored_length() == 10
        assert results.docs() <= set(s.reader().all_doc_ids()) - {hit.docnum}
        assert [h.score for h in results] == sorted((h.score for h in results), reverse=True)
        shares.append(share(results, hit["topic"]))
    assert sum(shares) / 60 > 0.75


def test_whooshs_own_calls_work(s):
    hit = seed(s, "rail")
    expected = docnums(s.more_like(hit.docnum, "body", top=5))
    assert len(expected) == 5
    assert docnums(hit.more_like_this("body", top=5, numterms=3)) == expected
    assert docnums(s.more_like(hit.docnum, "body", None, 5, 5, None, False, None)) == expected


def test_a_new_text_finds_its_topic(s):
    assert share(s.more_like(text="A tram, then the metro: which platform?"), "rail") > 0.8


def test_a_text_stands_for_the_document_that_it_is_given_with(s):
    hit = seed(s, "rail")
    results = hit.more_like_this("body", text="train ticket tram", top=200)
    assert results
    assert hit.docnum not in results
    assert results.q != Like(text="train ticket tram", fields="body", top=200)


@pytest.mark.parametrize("text", ["", "   ", "?!", "the of", "zzyzx qwertz"])
def test_a_text_of_unknown_words_finds_nothing(s, text):
    assert len(s.more_like(text=text)) == len(s.search_text(text)) == 0


def test_several_seeds_each_have_a_say(s):
    seeds = [seed(s, "rail").docnum, seed(s, "art").docnum]
    results = s.search(Like(seeds, top=80), limit=None)
    assert not results.docs() & set(seeds)
    assert share(results, "rail", "art") > 0.9
    assert min(share(results, "rail"), share(results, "art")) > 0.15


def test_unlike_documents_push_their_topic_away(s):
    text, unlike = "tram metro museum fresco", seed(s, "art").docnum
    before, after = (s.search(Like(text=text, unlike=u, top=90), limit=None) for u in ((), unlike))
    assert share(after, "art") < share(before, "art")
    assert unlike not in after


def test_the_chosen_fields_decide():
    texts, topics = topical(200)
    schema = fields.Schema(title=fields.TEXT(), body=fields.TEXT())
    docs = [{"title": title, "body": body} for title, body in zip(texts[::-1], texts, strict=True)]
    with trained(schema, docs).searcher() as s:
        for name, topic_of in ("body", topics), ("title", topics[::-1]):
            found = [(doc, other) for doc in range(30) for other in docnums(s.more_like(doc, name))]
            assert sum(topic_of[a] == topic_of[b] for a, b in found) > 0.7 * len(found)


def test_a_field_outside_the_model_is_compared_by_its_terms(s):
    assert share(s.more_like(seed(s, "art").docnum, "topic"), "art") == 1
    with pytest.raises(hg.HypergeoError, match="bodyy"):
        s.more_like(seed(s, "art").docnum, "bodyy")


def test_the_page_is_full_although_every_allowed_document_ranks_low(s):
    doc, food = seed(s, "rail").docnum, query.Term("topic", "food")
    with_seed = s.search(food).docs() | {doc}
    for results in (
        s.more_like(doc, filter=with_seed),
        s.more_like(doc, filter=lambda stored: stored["topic"] == "food", any_seed=True),
        s.more_like(doc, mask=set(range(s.doc_count_all())) - with_seed),
        s.search(Like(doc, top=10) & food),
        s.search(food & Like(doc, top=10)),
    ):
        assert (len(results), share(results, "food")) == (10, 1)
    assert not s.more_like(doc, filter=set(), any_seed=True)


def test_the_query_composes_pages_and_sorts(case, s):
    like = Like(seed(s, "stay").docnum, top=30)
    whole = docnums(s.search(like, limit=None))
    assert len(whole) == 30
    assert [doc for n in (1, 2, 3) for doc in docnums(s.search_page(like, n))] == whole
    years = [hit["year"] for hit in s.search(like, sortedby="year", limit=None)]
    assert years == sorted(s.stored_fields(doc)["year"] for doc in whole)
    hostels, art = parse(case[0], "hostel"), query.Term("topic", "art")
    assert s.search(like | art).docs() == set(whole) | s.search(art).docs()
    assert set() < s.search(like & hostels).docs() <= s.search(hostels).docs()
    without = s.search(like - query.Term("body", "hostel"), limit=None)
    assert len(without) == 30
    assert not without.docs() & s.search(query.Term("body", "hostel")).docs()
    assert s.search(like.with_boost(2))[0].score == pytest.approx(2 * s.search(like)[0].score)
    assert s.search(query.Every(), filter=like).docs() == set(whole)
    assert len(s.search(Like(like.docnums, top=None))) == s.doc_count() - 1


def test_a_plain_searcher_runs_the_query(case, s):
    like = Like(seed(s, "sea").docnum, top=25)
    with case[0].ix.searcher() as plain:
        for q in like, like & query.Term("topic", "art"), pickle.loads(pickle.dumps(like)):
            results = plain.search(q, terms=True)
            assert (results.top_n, len(results)) == (s.search(q).top_n, 25)


def test_a_mistaken_seed_is_named(s):
    deleted = min(set(range(300)) - set(s.reader().all_doc_ids()))
    for docnum in -1, 300, deleted, "7", 1.5:
        with pytest.raises(hg.HypergeoError, match=str(docnum)):
            s.more_like(docnum)
    with pytest.raises(hg.HypergeoError, match="text"):
        s.more_like()


def test_letters_that_differ_in_date_and_amount_are_each_others_nearest(pages):
    letter = (
        "Dear guest, your statement for {} is enclosed. The balance of {} euros for your hotel "
        "room and breakfast falls due on the {}th. Kindly quote account Zephyr when paying."
    )
    months = ["January", "February", "March", "April"]
    letters = [letter.format(month, 120 + 37 * n, 10 + n) for n, month in enumerate(months)]
    texts = letters + [page["text"] for page in pages[:200]]
    with trained(fields.TEXT(), texts).searcher() as s:
        for doc in range(4):
            assert s.more_like(doc, top=3).docs() == {0, 1, 2, 3} - {doc}


def test_a_near_copy_comes_before_the_topic(geo, pages):
    with geo.searcher() as s:
        for doc in range(0, 450, 15):
            words = pages[doc]["text"].split()
            edited = " ".join(word for place, word in enumerate(words) if place % 4)
            assert s.more_like(text=edited)[0].docnum == doc


def test_a_near_copy_comes_first_among_hundreds_on_the_same_topic():
    rng, topics = random.Random(0), list(corpora.TOPICS.values())
    texts = [[*rng.choices(topics[n % 5], k=20), f"ref{n}", f"code{n}"] for n in range(500)]
    geo = hg.attach(RamStorage().create_index(fields.Schema(body=fields.TEXT())))
    with geo.ix.writer() as writer:
        for words in texts:
            writer.add_document(body=" ".join(words))
    geo.train()
    with geo.searcher() as s:
        copies = [" ".join(rng.choices(topics[n % 5], k=3) + texts[n][3:]) for n in range(40)]
        assert [s.more_like(text=copy)[0].docnum for copy in copies] == list(range(40))
