import random

import numpy as np
import pytest
from whoosh import fields, query

import hypergeo_whoosh as hg


def labels_by(atlas, values, count=4):
    """Group the nodes by the commonest of their documents' values, and label the groups."""
    names = sorted(set(values))
    votes = np.zeros((len(atlas.document_map.lattice), len(names)))
    np.add.at(votes, (atlas.nodes, [names.index(values[doc]) for doc in atlas.docnums]), 1)
    groups = np.where(votes.any(axis=1), votes.argmax(axis=1), -1)
    return dict(zip(names, atlas.labels(groups, count), strict=False))


def test_labels_name_the_topics_of_the_example(geo, pages):
    with geo.searcher() as searcher:
        labels = labels_by(searcher.atlas(), [page["topic"] for page in pages])
    for topic, start in ("beaches", "beach"), ("wine", "wine"), ("castles", "castle"):
        assert any(label.startswith(start) for label in labels[topic]), labels[topic]


def test_a_node_has_the_labels_that_it_has_as_a_group_of_one(geo):
    with geo.searcher() as searcher:
        atlas = searcher.atlas()
        nodes = np.arange(len(atlas.document_map.lattice))
        together = atlas.labels(nodes)
        # Only a node whose name another has taken differs.
        differing = [node for node in nodes if atlas.node(node).labels != together[node]]
        names = [labels[:1] for labels in together]
        assert all(atlas.node(node).labels[:1] in names[:node] for node in differing)


@pytest.mark.parametrize(("stored", "name"), [(True, "Costa Brava"), (False, "costa brava")])
def test_a_name_is_kept_whole_with_or_without_stored_text(build, stored, name):
    rng = random.Random(0)
    pools = ["sand surf reef cove pier dune", "tram fare metro depot wagon track"]
    rows = []
    for number in range(60):
        words = [*rng.sample(pools[number % 2].split(), 3), "gt x27 2024"]
        words += [] if number % 2 else ["the Costa Brava"]
        rows.append({"body": " and ".join(rng.sample(words, len(words)))})
    geo = build(rows, body=fields.TEXT(hg.HypergeoAnalyzer(), stored=stored))
    with geo.searcher() as searcher:
        labels = labels_by(searcher.atlas(), [number % 2 for number in range(60)], 20)
    assert set(labels[0]) == {name, *pools[0].split()}
    assert set(labels[1]) == set(pools[1].split())


def test_labels_come_only_from_allowed_documents(mixed):
    with mixed.searcher() as searcher:
        everything, public = searcher.atlas(), searcher.atlas(query.Term("access", "public"))
        nodes = np.arange(len(public.document_map.lattice))
        assert "Zanzibar Protocol" in str(everything.labels(nodes, 10))
        assert "zanzibar" not in str(public.labels(nodes, 10)).lower()
        assert not any(searcher.atlas(set()).labels(nodes))


def labels_of_two(build, texts, language="english", count=4):
    """Label 60 documents that are in turn about trams and about what `texts(rng, n)` writes."""
    rng = random.Random(0)
    trams = ["tram", "fare", "metro", "depot", "wagon", "track", "signal", "platform"]
    rows = [{"body": " ".join(rng.sample(trams, 5)) if n % 2 else texts(rng, n)} for n in range(60)]
    geo = build(rows, body=fields.TEXT(hg.HypergeoAnalyzer(language), stored=True))
    with geo.searcher() as searcher:
        return labels_by(searcher.atlas(), [number % 2 for number in range(60)], count)[0]


def filler(rng, count):
    syllables = [a + b for a in "bdfgklmnprt" for b in "aiou"]
    return " ".join("".join(rng.sample(syllables, 3)) for _ in range(count))


@pytest.mark.parametrize(
    ("usual", "rare"), [("Gewerkschaft", "gewerkschaftlicher"), ("Flüchtlinge", "fluchtling")]
)
def test_a_label_has_the_commonest_form_of_its_word(build, usual, rare):
    def text(rng, number):
        return f"{filler(rng, 3)} {usual if number else rare}, {filler(rng, 3)}"

    assert labels_of_two(build, text, "german") == [usual]


def test_boilerplate_is_no_label(build):
    def text(rng, _):
        notice = "Syndicated fulltext supplied under licence by agency partners, all rights kept."
        return f"{filler(rng, 3)} glacier {filler(rng, 3)}. {notice}"

    assert labels_of_two(build, text) == ["glacier"]


def test_what_long_documents_open_with_beats_what_they_mention_later(build):
    def text(rng, _):
        later = " ".join(f"{filler(rng, 50)} taxis" for _ in range(4))
        return f"{filler(rng, 30)} Brazil {later}"

    assert labels_of_two(build, text)[0] == "Brazil"


@pytest.mark.parametrize(
    "text", ["All of these pages hold the very same long sentence.", "q7 x9 k2"]
)
def test_a_topic_with_no_good_label_still_has_a_name(build, text):
    assert labels_of_two(build, lambda *_: text)


def test_names_on_one_level_differ(geo):
    with geo.searcher() as searcher:
        atlas = searcher.atlas()
        for groups in *atlas.regions(), np.arange(len(atlas.counts)):
            names = [labels[0].lower() for labels in atlas.labels(groups) if labels]
            assert len(set(names)) == len(names) >= 16
