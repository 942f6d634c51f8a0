"""The presets and their choices, on real Whoosh indexes."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from whoosh import fields, qparser, query
from whoosh.filedb.filestore import RamStorage

import hypergeo_whoosh as hg
from hypergeo_whoosh.core.arrays import unit
from tests import corpora

SMALL = {"word_map_side": 5, "document_map_side": 4}


def trained(ix, preset, **settings):
    geo = hg.attach(ix, strict=True)
    geo.train(preset, **SMALL | settings)
    return geo


def index_of(texts, field=None, **columns):
    schema = fields.Schema(body=field or fields.TEXT(), **dict.fromkeys(columns, fields.STORED()))
    ix = RamStorage().create_index(schema)
    with ix.writer() as writer:
        for row, text in enumerate(texts):
            writer.add_document(body=text, **{name: each[row] for name, each in columns.items()})
    return ix


def found(results):
    return [docnum for docnum, _ in results.items()]


def word_number(model, term):
    return model.vocabulary.find(term, False)


def purity(nodes, labels):
    labels = np.array(labels)
    return sum(max(Counter(labels[nodes == node]).values()) for node in set(nodes)) / len(nodes)


@pytest.fixture
def collection():
    return corpora.build(random.Random(0), segments=3, deleted=10)


@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        ("hypergeo", {}),
        ("hypergeo", {"word_vectors": "preceding", "lattice": "rectangular"}),
        ("hypergeo", {"initialisation": "random", "winner": "inner-product"}),
        ("hypergeo", {"word_trainer": "batch", "document_trainer": "batch"}),
        ("mehrad", {}),
        ("mehrad", {"feature_selection": "df", "category_field": "topic", "features": 40}),
        (
            "mehrad",
            {"feature_selection": "cf-df", "category_field": "topic", "category_threshold": 6},
        ),
        ("mehrad", {"document_trainer": "thresholds"}),
        ("default", {"word_vectors": "context", "document_trainer": "online"}),
    ],
)
def test_every_choice_finds_the_topics_and_is_stored(collection, preset, settings):
    ix, docs = collection
    geo = trained(ix, preset, **settings)
    status = geo.status()
    assert status.preset == preset
    assert settings.items() <= status.settings.items()
    with geo.searcher() as s:
        atlas = s.atlas()
        assert purity(atlas.nodes, [docs[doc]["topic"] for doc in atlas.docnums]) > 0.75
        assert atlas.document_map.lattice.hexagonal == ("lattice" not in settings)
        groups = s.search(query.Every(), groupedby="dm_node").groups()
        assert {int(n): len(group) for n, group in groups.items()} == Counter(atlas.nodes.tolist())


def test_the_papers_sizes_find_the_examples_topics(example_dir, pages, tmp_path):
    geo = hg.attach(example_dir, model_dir=tmp_path)
    report = geo.train("hypergeo")
    assert (report.word_map, report.document_map) == ((27, 27), (9, 9))
    with geo.searcher() as s:
        assert purity(s.atlas().nodes, [page["topic"] for page in pages]) > 0.85


def test_the_default_separates_the_examples_topics_on_81_nodes(example_dir, pages, tmp_path):
    geo = hg.attach(example_dir, model_dir=tmp_path)
    geo.train(document_map_side=9)
    with geo.searcher() as s:
        assert purity(s.atlas().nodes, [page["topic"] for page in pages]) >= 0.85


@pytest.mark.parametrize("preset", ["hypergeo", "mehrad"])
def test_a_seed_gives_one_model_however_the_index_is_cut(preset):
    def nodes(segments, seed):
        ix, _ = corpora.build(random.Random(0), segments=segments)
        with trained(ix, preset, seed=seed).searcher() as s:
            return s.atlas().nodes.tolist()

    assert nodes(1, 0) == nodes(3, 0) != nodes(1, 1)


def test_numbers_and_rare_words_stay_off_the_map_but_are_found():
    ix = index_of(["hotel 1999 beach b52"] * 4 + ["hotel zeppelin zeppelin"])
    with trained(ix, "hypergeo").searcher() as s:
        on_map = {
            w for w in ("hotel", "b52", "1999", "zeppelin") if s.atlas().category_of(w) is not None
        }
        assert on_map == {"hotel", "b52"}
        assert (len(s.search_text("1999")), len(s.search_text("zeppelin"))) == (4, 1)
    with trained(ix, "hypergeo", keep_numbers=True, min_occurrences=2).searcher() as s:
        assert None not in map(s.atlas().category_of, ["1999", "zeppelin"])


def test_bigrams_skip_removed_words_and_filtered_documents():
    texts = ["red the wine", "red 12 beer", "blue sea", "green wine"] * 3
    geo = hg.attach(index_of(texts))
    allowed = {doc for doc, text in enumerate(texts) if "green" not in text}
    geo.train("hypergeo", filter=allowed, word_vectors="preceding", **SMALL)
    with geo.searcher() as s:
        model = s.snapshot.model
        wine, beer, sea = (
            model.word_vectors[word_number(model, w)] for w in ("wine", "beer", "sea")
        )
        assert wine @ beer == pytest.approx(1, abs=0.01)
        assert abs(wine @ sea) < 0.3


def test_a_document_is_its_smoothed_and_normalised_histogram(collection):
    ix, docs = collection
    with trained(ix, "hypergeo", smoothing=0.8).searcher() as s:
        atlas = s.atlas()
        places, doc = atlas.word_map.lattice.positions, atlas.docnums[7]
        expected = np.zeros(len(places))
        for word in f"{docs[doc]['title']} {docs[doc]['body']}".split():
            for node, place in enumerate(places):
                distance = math.dist(place, places[atlas.category_of(word)])
                expected[node] += math.exp(-(distance**2) / (2 * 0.8**2))
        stored = unit(atlas.vectors(np.array([doc])))[0]
        assert stored == pytest.approx(unit(expected), abs=0.006)  # It is kept in eight bits.


def test_a_document_is_its_normalised_tfidf_weights():
    # The last is long enough to be cut into passages; N and n still count documents.
    texts = ["proton proton neutron", "neutron electron", "electron", "neutron " * 700]
    with trained(index_of(texts), "mehrad").searcher() as s:
        vector = unit(s.atlas().vectors(np.array([0])))[0]
    proton, neutron = 2 * math.log(4 / 1), 1 * math.log(4 / 3)
    length = math.hypot(proton, neutron)
    assert sorted(vector) == pytest.approx([0, neutron / length, proton / length], abs=0.006)


def test_a_keyword_finds_its_whole_category(collection):
    ix, docs = collection
    geo = trained(ix, "hypergeo")
    parser = qparser.MultifieldParser(geo.fields, ix.schema)
    parser.add_plugin(geo.plugin())
    with geo.searcher() as s:
        atlas = s.atlas()
        for word in "hostel", "sand", "tram":
            node = atlas.category_of(word)
            words = {w for w in corpora.WORDS if atlas.category_of(w) == node}
            expected = {
                doc
                for doc in atlas.docnums.tolist()
                if words & {*docs[doc]["title"].split(), *docs[doc]["body"].split()}
            }
            assert len(words) > 1
            assert set(found(s.search(parser.parse(word), limit=None))) == expected
            assert set(found(s.search_text(word, limit=None))) == expected
            assert set(found(s.search(query.Term("wcm", str(node)), limit=None))) == expected


def test_a_document_is_answered_by_its_winning_node(collection):
    ix, docs = collection
    with trained(ix, "hypergeo").searcher() as s:
        atlas = s.atlas()
        for doc, node in zip(atlas.docnums[::9].tolist(), atlas.nodes[::9], strict=True):
            members = set(atlas.node(node).docnums)
            assert set(found(s.more_like(doc, top=None))) == members - {doc}
            text = f"{docs[doc]['title']} {docs[doc]['body']}"
            assert set(found(s.more_like(text=text, top=None))) == members


def test_under_a_filter_the_best_node_with_an_allowed_document_wins(collection):
    ix, docs = collection
    with trained(ix, "hypergeo").searcher() as s:
        hits = found(s.more_like(text="sand surf reef", filter=query.Term("topic", "art")))
        assert {docs[doc]["topic"] for doc in hits} == {"art"}
        assert len(set(s.atlas().nodes_of(hits))) == 1
        assert not found(s.more_like(text="sand surf reef", filter=set()))


@pytest.mark.parametrize("radius", [0, 1])
def test_a_query_finds_its_cluster_and_those_near_it(collection, radius):
    ix, _ = collection
    with trained(ix, "mehrad", near_radius=radius).searcher() as s:
        atlas, text = s.atlas(), "museum fresco"
        winner = atlas.node(atlas.locate(text))
        nodes = [winner.number, *(winner.neighbours if radius else ())]
        results = s.search_text(text, limit=None, terms=True)
        assert set(found(results)) == {doc for n in nodes for doc in atlas.node(n).docnums}
        assert found(results) == found(s.more_like(text=text, top=None))
        assert "<b" in next(filter(None, (h.highlights("body", text="a fresco") for h in results)))
        assert {match.typed for doc in found(results) for match in s.explain(results.q, doc)} == {
            "museum",
            "fresco",
        }


def test_a_query_with_no_selected_word_is_searched_by_its_words(collection):
    ix, docs = collection
    with trained(ix, "mehrad", features=2).searcher() as s:
        word = next(word for word in corpora.WORDS[2:] if s.atlas().locate(word) is None)
        assert word in docs[found(s.search_text(word))[0]]["body"]
        assert not found(s.search_text("the"))


@pytest.mark.parametrize("preset", ["hypergeo", "mehrad"])
def test_new_documents_join_the_old_maps(collection, preset):
    ix, docs = collection
    geo = trained(ix, preset)
    with geo.searcher() as s:
        doc, node = int(s.atlas().docnums[0]), s.atlas().nodes[0]
    writer = ix.writer()
    writer.add_document(**docs[doc] | {"id": "copy"})
    writer.commit(merge=False)
    assert geo.update() == 1
    with geo.searcher() as s:
        assert s.atlas().nodes[-1] == node


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "texts",
    [["hotel"], ["hotel beach"] * 30, ["12 34", "56"], ["", "sand hotel", "hotel " * 70_000]],
    ids=["one word", "identical", "numbers", "empty and huge"],
)
@pytest.mark.parametrize(
    ("preset", "settings"),
    [("hypergeo", {}), ("mehrad", {}), ("mehrad", {"document_trainer": "thresholds"})],
)
def test_degenerate_collections_train_and_answer(texts, preset, settings):
    with trained(index_of(texts), preset, **settings).searcher() as s:
        assert np.isfinite(s.atlas().document_map.codebook).all()
        assert len(texts) - 1 in found(s.search_text(texts[-1][:11], limit=None))


def test_word_order_needs_positions():
    ix = index_of(["hotel beach"] * 5, fields.TEXT(phrase=False))
    with pytest.raises(hg.HypergeoError, match="phrase=True"):
        trained(ix, "hypergeo")
    assert trained(ix, "hypergeo", word_vectors="latent").status().trained


def test_categories_decide_which_words_are_kept():
    texts = ["proton cross section"] * 4 + ["neutron cross section"] * 4 + ["photon"] * 2
    ix = index_of(texts, subject=["elastic"] * 4 + [["fission"]] * 4 + [None] * 2)
    with trained(ix, "mehrad", feature_selection="cf-df", category_field="subject").searcher() as s:
        kept = {
            w for w in ("proton", "neutron", "cross", "photon") if s.atlas().locate(w) is not None
        }
    assert kept == {"proton", "neutron"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lattice": "round"}, "hexagonal, rectangular"),
        ({"feature_selection": "df"}, "category_field"),
        ({"category_field": "topic"}, "feature_selection"),
        ({"feature_selection": "df", "category_field": "body"}, "no stored field 'body'"),
        ({"epochs": 0}, "1 or more"),
        ({"learning_rate": 2}, "from 0 to 1"),
        ({"epsilon": math.inf}, "epsilon"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_is_written(collection, settings, message):
    geo = hg.attach(collection[0])
    with pytest.raises(hg.HypergeoError, match=message):
        geo.train("mehrad", **settings)
    assert not geo.status().trained
