import io
import sys
from collections import Counter

import pytest
from whoosh import fields, query
from whoosh.filedb.filestore import RamStorage

import hypergeo_whoosh as hg

BEACH = "A sheltered cove with fine sand, clear shallow water and a lifeguard for swimmers."
WINE = "The cellar pours red wine from old vines, and the grapes are picked by hand."


@pytest.mark.parametrize(
    ("preset", "settings", "floor"),
    [("default", {}, 0.9), ("mehrad", {}, 0.85), ("hypergeo", {"epochs": 3}, 0.6)],
)
def test_unseen_pages_get_their_topic(example_dir, pages, tmp_path, preset, settings, floor):
    known = {doc for doc in range(len(pages)) if doc % 5}
    geo = hg.attach(example_dir, model_dir=tmp_path)
    geo.train(preset, filter=known, **settings)
    with geo.searcher() as s:
        classifier = s.classifier("topic", known)
        right = [classifier.classify(page["text"]).label == page["topic"] for page in pages[::5]]
    assert sum(right) / len(right) > floor


def test_a_node_takes_its_documents_commonest_value(geo, pages):
    with geo.searcher() as s:
        atlas, subjects = s.atlas(), s.classifier("country").nodes()
        assert {subject.node for subject in subjects} == set(atlas.nodes.tolist())
        for subject in subjects:
            votes = Counter(
                pages[doc]["country"] for doc in atlas.docnums[atlas.nodes == subject.node]
            )
            assert subject.votes == votes[subject.label] == max(votes.values())
            assert subject.documents == votes.total()


def test_labels_come_only_from_allowed_documents(geo):
    with geo.searcher() as s:
        assert s.classifier("topic").classify(WINE).label == "wine"
        assert (
            s.classifier("topic", mask=query.Term("topic", "wine")).classify(WINE).label != "wine"
        )
        assert s.classifier("topic", set()).classify(WINE) is None  # None of its words is known.
        with pytest.raises(hg.HypergeoError, match="filter"):
            s.classifier("topic", set()).nodes()


def test_a_text_with_no_known_word_has_no_subject(geo):
    with geo.searcher() as s:
        assert s.classifier("topic").classify("the xyzzy") is None
        assert s.classifier("topic").classify("") is None


@pytest.mark.parametrize(
    ("field", "values", "label"),
    [
        (
            fields.KEYWORD(stored=True, commas=True, lowercase=True),
            ["a,Old Town", "Old Town, b"],
            "Old Town",
        ),
        (fields.STORED(), [["a", "z"], ("b", "z")], "z"),
        (fields.NUMERIC(stored=True), [0, 0], "0"),
        (fields.ID(stored=True), [" old  town", "old town"], "old town"),
    ],
)
def test_lists_keywords_and_numbers_are_subjects_and_blanks_are_not(field, values, label):
    ix = RamStorage().create_index(fields.Schema(body=fields.TEXT(), tags=field))
    with ix.writer() as writer:
        for value in [*values, None, None, None]:
            writer.add_document(body="hotel beach", tags=value)
    geo = hg.attach(ix)
    geo.train()
    with geo.searcher() as s:
        subject = s.classifier("tags").classify("hotel")
    assert (subject.label, subject.votes, subject.documents) == (label, 2, 2)


def test_the_command_classifies_each_text_and_file(run, example_dir, tmp_path):
    page = tmp_path / "page.txt"
    page.write_text(WINE, "utf-16")
    command = "classify", example_dir, "--label-field", "topic"
    rows = run(*command, "--text", BEACH, "--text", "xyzzy", "--file", page, "--json").json
    assert [row["label"] for row in rows] == ["beaches", None, "wine"]
    assert rows[2]["input"] == str(page)
    assert run(*command, "--text", BEACH).out.startswith("beaches (")
    assert len({row["label"] for row in run(*command, "--nodes", "--json").json}) == 15


def test_the_command_reads_standard_input(run, example_dir, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(WINE.encode())))
    assert run("classify", example_dir, "--label-field", "topic").out.startswith("wine (")


def test_the_command_names_the_stored_fields(run, example_dir):
    assert "topic" in run("classify", example_dir, "--label-field", "genre", "--text", WINE).error
