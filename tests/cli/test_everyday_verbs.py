"""`index`, `train`, `update`, `status`, `related`, `block` and `pin`."""

import json
import subprocess
import sys

import pytest
from whoosh import index

from hypergeo_whoosh.cli import _parser
from tests.encoders import Encoder


@pytest.fixture
def save(tmp_path):
    def save(name, rows):
        (path := tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return save


@pytest.fixture
def idx(run, tmp_path, save, pages):
    assert (
        run("index", tmp_path / "idx", save("a.jsonl", pages[:150]), "--json").json["added"] == 150
    )
    return tmp_path / "idx"


def test_index_reports_and_trains(run, tmp_path, save, pages):
    source = save("a.jsonl", [*pages[:50], pages[0]])
    out = run("index", tmp_path / "idx", source).out
    assert f"Skipped {source}: duplicate id {pages[0]['id']!r}" in out
    assert "50 added, 0 changed, 0 removed, 0 unchanged, 1 skipped." in out
    assert "Trained on 50 documents" in out


def test_a_small_change_is_placed_and_a_large_one_retrains(run, idx, save, pages):
    model = run("index", idx, save("b.jsonl", pages[150:153]), "--json").json["model"]
    assert model == {"trained": False, "placed": 3}
    assert (
        run("index", idx, save("b.jsonl", pages[150:]), "--json").json["model"]["documents"] == 450
    )


def test_a_run_without_training_is_made_up_for_later(run, idx, save, pages):
    source = save("b.jsonl", pages[150:153])
    assert run("index", idx, source, "--no-train", "--json").json["model"] is None
    assert run("index", idx, source, "--json").json["model"]["placed"] == 3


def test_an_unchanged_run_loads_no_numerical_library(idx):
    code = (
        "import sys, hypergeo_whoosh.cli as c; c.main(sys.argv[1:]); print('numpy' in sys.modules)"
    )
    command = [sys.executable, "-c", code, "index", idx, idx.parent / "a.jsonl"]
    assert subprocess.check_output(command, text=True).endswith("up to date.\nFalse\n")


def test_a_search_loads_no_library_that_only_training_needs(idx):
    code = "import sys, hypergeo_whoosh.cli as c; c.main(); print(*sys.modules)"
    out = subprocess.check_output([sys.executable, "-c", code, "search", idx, "beaches"], text=True)
    assert "*beach" in out
    assert not {"nltk", "minisom", "scipy", "urllib.request"} & set(out.split())


def test_nothing_to_index_is_an_error_with_the_cause(run, tmp_path, save):
    assert "--text-column" in run("index", tmp_path / "idx", save("a.jsonl", [{"x": "y"}])).error


def test_status_and_update_follow_another_writer(run, idx):
    with index.open_dir(idx).writer() as writer:
        writer.add_document(id="new", text="A quiet beach")
    assert run("status", idx, "--json").json["unplaced"] == 1
    assert run("update", idx).out == "Placed 1 document on the maps.\n"
    assert "0 not yet placed" in run("status", idx).out


def test_if_stale_trains_only_when_due_and_as_before(run, idx, save, pages):
    run(
        "train", idx, "--seed", 7, "--set", "epochs=3", "--set", "min-cosine=.4", "--fields", "text"
    )
    assert run("train", idx, "--if-stale", "--json").json == {"trained": False, "placed": 0}
    run("index", idx, save("b.jsonl", pages[150:]), "--no-train")
    assert run("train", idx, "--if-stale", "--json").json["documents"] == 450
    status = run("status", idx, "--json").json
    assert (status["seed"], status["fields"]) == (7, ["text"])
    assert status["settings"] == {"epochs": 3, "min_cosine": 0.4}


def test_a_filtered_model_is_never_retrained_on_everything(run, idx, tmp_path, save, pages):
    tenant = ["--model-dir", tmp_path / "tenant"]
    first = run("train", idx, *tenant, "--filter", "topic:food", "--json")
    assert (first.json["documents"], first.err) == (
        sum(p["topic"] == "food" for p in pages[:150]),
        "",
    )
    run("index", idx, save("b.jsonl", pages[150:]), "--no-train")
    assert "trained with a filter" in run("train", idx, *tenant, "--if-stale").error


def test_an_encoder_teaches_the_model_and_new_documents_wait_for_it(run, idx, monkeypatch):
    def status():
        found = run("status", idx, "--json").json
        return found["encoder"], found["unencoded"]

    monkeypatch.setattr(
        "hypergeo_whoosh.adapter.index.encoder._load", lambda name: Encoder(len(name))
    )
    run("train", idx, "--if-stale", "--encoder", "toy")
    assert status() == ("toy", 0)
    with index.open_dir(idx).writer() as writer:
        writer.add_document(id="new", text="A sofa by the beach")
    run("update", idx)
    assert "1 not yet encoded" in run("status", idx).out
    assert "trained with the encoder toy" in run("update", idx, "--encoder", "other").error
    run("update", idx, "--encoder", "toy")
    assert status() == ("toy", 0)
    assert run("search", idx, "sofa", "--encoder", "toy", "--json").json[0]["id"] == "new"
    run("train", idx, "--no-encoder")
    assert status() == (None, 0)


def test_block_and_pin_steer_until_undone(run, idx):
    def relatives():
        return [entry["word"] for entry in run("related", idx, "beach", "--json").json]

    before = relatives()
    run("block", idx, "beach", before[0])
    run("pin", idx, "beach", "sausage")
    assert set(relatives()) == {*before[1:], "sausage"}
    assert f"Blocked for beach: {before[0]}\nPinned for beach: sausage" in run("status", idx).out
    run("block", idx, "beach", "--undo")
    assert run("pin", idx, "beach", "--undo").out == "Nothing is blocked or pinned.\n"
    assert relatives() == before


def test_a_phrase_is_pinned_both_ways_and_synonyms_are_imported(run, idx, tmp_path):
    def finds(text):
        return run("search", idx, text, "--no-typos", "--json").json != []

    assert not finds("zzyzxq") and not finds("qqjuux")
    pinned = run("pin", idx, "white sand", "zzyzxq", "--both", "--json").json["pinned"]
    assert pinned == {"white sand": ["zzyzxq"], "zzyzxq": ["white sand"]} and finds("zzyzxq")
    assert "Nothing" in run("pin", idx, "white sand", "zzyzxq", "--both", "--undo").out
    (rules := tmp_path / "synonyms.txt").write_text("qqjuux => beach\n=> nothing\n")
    assert "2" in run("import-synonyms", idx, rules).error and not finds("qqjuux")
    rules.write_text("qqjuux => beach\n")
    assert run("import-synonyms", idx, rules).out == "Imported 1 rule.\n" and finds("qqjuux")
    rules.write_text("".join(f"word{n} => beach\n" for n in range(99)))
    run("import-synonyms", idx, rules)
    assert run("status", idx).out.endswith("... and 70 more (--json lists them all)\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train --set epochs", "NAME=VALUE"),
        ("train --set epocs=3", "no setting 'epocs'"),
        ("train --set epochs=many", "epochs"),
        ("train --set seed=1", "not a setting"),
        ("train --preset best", "no preset"),
        ("train --seed -1", "seed"),
        ("train --fields body", "body"),
        ("status --index-name other", "one of: MAIN"),
        ("pin beach", "at least one"),
        ("index missing.csv", "does not exist"),
        ("serach beach", "invalid choice"),
    ],
)
def test_a_mistake_gets_one_line(run, idx, words, cause):
    verb, *rest = words.split()
    assert cause in run(verb, idx, *rest).error


def test_a_directory_without_an_index_says_how_to_make_one(run, tmp_path):
    assert "hypergeo index" in run("status", tmp_path).error


def test_every_verb_has_help(run):
    verbs = _parser()._subparsers._group_actions[0].choices
    assert [verb for verb in verbs if "INDEX_DIR" not in run(verb, "--help").out] == []
