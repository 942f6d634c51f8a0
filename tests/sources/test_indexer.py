import json
import random
import shutil
import subprocess
import sys

import pytest
from whoosh import fields, index, query

from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.sources import ReadOptions, index_sources, reading


@pytest.fixture
def target(tmp_path):
    return tmp_path / "index"


def counts(report):
    return report.added, report.changed, report.removed, report.unchanged


def contents(target):
    with index.open_dir(target).searcher() as searcher:
        return {document["id"]: document["text"] for document in searcher.documents()}


def lines(**texts):
    return "".join(json.dumps({"id": key, "text": text}) + "\n" for key, text in texts.items())


def snapshot(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()}


def test_the_index_is_the_one_that_whoosh_would_write(save, target, tmp_path, monkeypatch):
    monkeypatch.setattr("hypergeo_whoosh.sources.writer._POSTINGS_IN_MEMORY", 50)
    rng, words = (
        random.Random(0),
        ["the", "Café", "boats", "boat", "3.11", "on_deck", "e-mail", "東京", "harbour"],
    )
    texts = {f"d{n}": " ".join(rng.choices(words, k=rng.randint(1, 30))) for n in range(300)}
    index_sources(target, save("a.jsonl", lines(**texts)))
    ours = index.open_dir(target)
    plain = index.create_in(tmp_path, ours.schema)
    with ours.reader() as reader, plain.writer() as writer:
        for document in reader.all_stored_fields():
            writer.add_document(**document)

    def dump(ix):
        with ix.reader() as reader:
            return (
                list(reader.iter_postings()),
                [
                    (term, info.weight(), info.min_length(), info.max_length())
                    for term, info in reader
                ],
                [reader.doc_field_length(n, "text") for n in range(300)],
                reader.field_length("text"),
            )

    assert dump(ours) == dump(plain)


def test_other_columns_are_stored_as_given_and_match_as_whole_values(save, target):
    rows = [{"text": "a"}, {"text": "b", "city": "New\u00a0York", "tags": ["Sea", "sun"], "n": 7.0}]
    index_sources(target, save("a.json", json.dumps(rows)))
    with index.open_dir(target).searcher() as searcher:
        for term in [("city", "new york"), ("tags", "sea"), ("tags", "sun"), ("n", "7")]:
            (hit,) = searcher.search(query.Term(*term))
            assert rows[1].items() <= hit.fields().items()


def test_a_second_run_takes_in_the_differences(save, folder, target):
    save("a.jsonl", lines(a="one", b="two", c="three"))
    gone = save("gone.txt", "four")
    assert counts(index_sources(target, folder)) == (4, 0, 0, 0)
    save("a.jsonl", lines(a="one", b="TWO", d="five"))
    gone.unlink()
    assert counts(index_sources(target, folder)) == (1, 1, 2, 1)
    assert contents(target) == {"a": "one", "b": "TWO", "d": "five"}


def test_unchanged_files_are_not_read_but_their_skips_are_told(save, folder, target, monkeypatch):
    save("a.jsonl", lines(a="one") + "oops\n")
    save("b.json", "{")
    first, before = index_sources(target, folder), snapshot(target)
    monkeypatch.delattr(reading, "read_table")
    second = index_sources(target, folder)
    assert (second.skipped, len(first.skipped)) == (first.skipped, 2)
    assert snapshot(target) == before


def test_other_options_read_a_file_again(save, target):
    source = save("a.csv", "id,text,note\n1,one,two\n")
    index_sources(target, source)
    index_sources(target, source, ReadOptions(text_columns=("note",)))
    assert contents(target) == {"1": "two"}


def test_other_sources_stay_unless_pruned(save, folder, target):
    save("sea/a.jsonl", lines(a="one"))
    save("seaside/b.jsonl", lines(b="two"))
    index_sources(target, folder / "seaside")
    assert counts(index_sources(target, folder / "sea")) == (1, 0, 0, 1)
    assert counts(index_sources(target, folder / "sea", prune=True)) == (0, 0, 1, 1)


def test_a_missing_source_deletes_nothing(save, folder, target):
    save("a.jsonl", lines(a="one"))
    index_sources(target, folder)
    shutil.rmtree(folder)
    with pytest.raises(HypergeoError, match="does not exist"):
        index_sources(target, folder)
    assert contents(target) == {"a": "one"}


def test_a_file_that_breaks_keeps_its_documents_until_it_goes(save, folder, target):
    save("a.json", lines(a="one"))
    index_sources(target, folder)
    broken = save("a.json", '[{"id": "a", "te')
    assert index_sources(target, folder).skipped[0].failed
    assert contents(target) == {"a": "one"}
    broken.unlink()
    assert counts(index_sources(target, folder)) == (0, 0, 1, 0)


def test_a_duplicate_id_is_reported_until_it_is_resolved(save, folder, target):
    first = save("a.jsonl", lines(x="one"))
    save("b.jsonl", lines(x="two"))
    for _ in range(2):
        (skip,) = index_sources(target, folder).skipped
        assert "duplicate id 'x'" in skip.reason and skip.reason.endswith("a.jsonl")
        assert contents(target) == {"x": "one"}
    first.unlink()
    assert not index_sources(target, folder).skipped
    assert contents(target) == {"x": "two"}


def test_a_renamed_table_is_not_a_duplicate_of_itself(save, folder, target):
    index_sources(target, old := save("a.jsonl", lines(x="one")))
    assert counts(index_sources(target, old.rename(folder / "b.jsonl"))) == (0, 1, 0, 0)


def test_random_edits_end_as_a_fresh_index_would(save, folder, target):
    rng, files = random.Random(1), {}
    for step in range(40):
        name = rng.choice("abcd")
        if name in files and rng.random() < 0.3:
            del files[name]
            (folder / f"{name}.jsonl").unlink()
        else:
            files[name] = {f"{name}{n}": rng.choice("xyz") for n in rng.sample(range(5), 3)}
            save(f"{name}.jsonl", lines(**files[name]) + " " * step)
        if step % 7 == 6:
            (target / "hypergeo-MAIN.sources").write_text("[damaged")
        if step % 9 == 8:
            with index.open_dir(target).writer() as writer:
                writer.delete_by_query(query.Prefix("id", "a"))
        index_sources(target, folder)
        assert contents(target) == {k: v for rows in files.values() for k, v in rows.items()}
        with index.open_dir(target).searcher() as s:  # Commits merge segments as they go.
            found = {hit["id"] for hit in s.search(query.Term("text", "x"), limit=None)}
        assert found == {key for key, text in contents(target).items() if text == "x"}


@pytest.mark.parametrize("step", ["add", "_flush_segment", "_commit_toc"])
def test_an_interrupted_run_leaves_the_last_good_index(save, target, monkeypatch, step):
    index_sources(target, save("a.jsonl", lines(a="one")))
    before, source = snapshot(target), save("a.jsonl", lines(b="two!"))

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"hypergeo_whoosh.sources.writer.Writer.{step}", interrupt)
        index_sources(target, source)
    assert snapshot(target) == before
    assert counts(index_sources(target, source)) == (1, 0, 1, 0)


def test_a_killed_run_leaves_no_worker_and_no_obstacle(save, folder, target):
    for number in range(40):
        save(f"{number}.txt", "harbour " * 5000)
    code = (
        "import os, sys; from hypergeo_whoosh.sources import index_sources\n"
        "index_sources(*sys.argv[1:], progress=lambda *_: os.kill(os.getpid(), 9))"
    )
    # A worker that lived on would hold the pipes open.
    killed = subprocess.run(
        [sys.executable, "-c", code, target, folder], capture_output=True, timeout=30
    )
    assert killed.returncode == -9
    assert counts(index_sources(target, folder)) == (40, 0, 0, 0)


def test_an_index_that_we_did_not_create_is_left_alone(save, target):
    target.mkdir()
    index.create_in(target, fields.Schema(id=fields.ID, path=fields.ID, text=fields.TEXT))
    before = snapshot(target)
    with pytest.raises(HypergeoError, match="did not create"):
        index_sources(target, save("a.jsonl", lines(a="one")))
    assert snapshot(target) == before


def test_files_that_whoosh_would_delete_are_safe(save, folder):
    notes = save("out/MAIN_notes.txt", "mine")
    with pytest.raises(HypergeoError, match="would delete"):
        index_sources(folder / "out", save("a.jsonl", lines(a="one")))
    assert notes.exists()


def test_an_index_inside_its_source_is_not_read(save, folder):
    save("a.jsonl", lines(a="one"))
    index_sources(folder / "index", folder)
    assert not index_sources(folder / "index", folder).skipped


def test_an_index_keeps_its_language(save, target):
    index_sources(target, save("a.jsonl", lines(a="Häuser")), language="de")
    index_sources(target, source := save("b.jsonl", lines(b="Hauses")))
    with index.open_dir(target).reader() as reader:
        assert list(reader.field_terms("text")) == ["haus"]
    with pytest.raises(HypergeoError, match="is in german"):
        index_sources(target, source, language="english")


def test_a_second_writer_is_told_to_wait(save, target):
    index_sources(target, source := save("a.jsonl", lines(a="one")))
    with index.open_dir(target).writer(), pytest.raises(HypergeoError, match="Another program"):
        index_sources(target, source)
