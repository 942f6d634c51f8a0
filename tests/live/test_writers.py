"""Plain Whoosh changes the index, and the next searcher is right."""

import random
import shutil

import pytest
from whoosh import analysis, fields, index, query, writing
from whoosh.filedb.filestore import FileStorage, RamStorage, copy_to_ram

import hypergeo_whoosh as hg
from hypergeo_whoosh.adapter import upkeep
from hypergeo_whoosh.adapter.index.segments import Leaf
from hypergeo_whoosh.adapter.query import evaluator, similar
from hypergeo_whoosh.core.learning import training
from hypergeo_whoosh.store import records
from tests import corpora
from tests.live.common import add, answers, files, heard, ids, matching, nodes, parse, ranked

pytestmark = pytest.mark.filterwarnings("error::hypergeo_whoosh.HypergeoWarning")

NEW = {"id": "new", "body": "lagoon coral reef zanzibar", "topic": "sea"}


def committing(make, **options):
    def write(ix, change):
        writer = make(ix)
        change(writer)
        writer.commit(**options)

    return write


def waiting_for_the_lock(ix, change):
    holder, writer = ix.writer(), writing.AsyncWriter(ix, delay=0.01)
    change(writer)
    writer.commit()
    holder.cancel()
    writer.join()


def buffered(ix, change):
    writer = writing.BufferedWriter(ix, period=None, limit=100)
    change(writer)
    writer.close()


WRITERS = {
    "plain": committing(lambda ix: ix.writer()),
    "optimizing": committing(lambda ix: ix.writer(), optimize=True),
    "loose files": committing(lambda ix: ix.writer(compound=False)),
    "async": waiting_for_the_lock,
    "buffered": buffered,
    "processes": committing(lambda ix: ix.writer(procs=2, batchsize=1)),
    "multisegment": committing(lambda ix: ix.writer(procs=2, batchsize=1, multisegment=True)),
}


@pytest.fixture
def placed(monkeypatch):
    """The size of each segment that is placed from now on."""
    sizes, place = [], Leaf.place
    monkeypatch.setattr(Leaf, "place", lambda leaf, *m: sizes.append(leaf.size) or place(leaf, *m))
    return sizes


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_any_writers_changes_show_in_the_next_searcher(geo, write, monkeypatch):
    monkeypatch.delattr(training, "train")
    with geo.searcher() as s:
        before = nodes(s)

    def change(writer):
        writer.delete_by_term("id", "3")
        writer.update_document(id="5", body="tram metro wagon")
        writer.add_document(**NEW)

    write(geo.ix, change)
    with geo.searcher() as s:
        after = nodes(s)
        assert after.pop("new") and after.pop("5")
        assert after == {id: node for id, node in before.items() if id not in ("3", "5")}
        written = set(NEW["body"].split())
        word = next(
            w for w, others in s.synonyms() if w not in written and written & {*dict(others)}
        )
        assert "new" in ids(s.search(parse(geo, word), limit=None))  # Through a relative alone.
        assert ids(s.more_like(text=NEW["body"]))[0] == "new"
        assert "3" not in ids(s.more_like(text="town visit", top=None))
        category = query.Term("wcm", str(s.atlas().category_of("tram")))
        assert "5" in ids(s.search(category, limit=None))
    in_memory = answers(geo)
    assert geo.update() >= 2
    assert answers(hg.attach(geo.ix)) == in_memory


def test_a_buffered_writers_own_searcher_expands_too(geo):
    geo.pin("lagoon", "reef")
    writer = writing.BufferedWriter(geo.ix, period=None, limit=100)
    writer.add_document(**NEW)
    with writer.searcher() as s:
        assert "new" in ids(s.search(parse(geo, "lagoon"), limit=None))
        typed = s.search(query.Term("body", "lagoon"), limit=None)
        assert len(s.search(parse(geo, "lagoon"), limit=None)) > len(typed)
    writer.close()


def test_a_word_that_the_model_never_saw_scores_as_typed(geo):
    add(geo.ix, [NEW, {"id": "other", "body": "zanzibar zanzibar"}])
    with geo.searcher() as s, geo.ix.searcher() as stock:
        expected = ranked(stock.search(query.Term("body", "zanzibar")))
        found = ranked(s.search(parse(geo, "zanzibar")))
        assert [*dict(found)] == [*dict(expected)]
        assert dict(found) == pytest.approx(dict(expected), rel=0.01)
        assert len(expected) == 2


def test_deleting_by_an_expanded_query_deletes_only_what_was_typed(geo, docs):
    with geo.ix.writer() as writer:
        writer.delete_by_query(parse(geo, "hostel"))
    assert geo.ix.doc_count() == sum("hostel" not in doc["body"].split() for doc in docs)


def test_a_commit_costs_the_next_search_only_its_own_documents(geo, placed, rng):
    for count in 3, 5:
        add(geo.ix, [corpora.document(rng, f"{count}-{n}") for n in range(count)], merge=False)
        answers(geo), answers(geo)
    with geo.ix.writer() as writer:
        writer.delete_by_term("id", "0")
    answers(geo)
    assert placed == [3, 5]


def test_a_merge_is_placed_once_and_answers_as_it_will_after_update(geo, placed):
    geo.ix.optimize()
    add(geo.ix, [NEW], merge=False)
    expected = answers(geo)
    assert all(expected[-1].values()) and len(expected[-1]) == 201
    assert answers(geo) == answers(geo) == expected
    assert placed == [200, 1]
    assert geo.status().unplaced == 201 and "update" in geo.status().advice
    assert (geo.update(), geo.update(), geo.status().unplaced) == (201, 0, 0)
    assert answers(hg.attach(geo.ix)) == expected


def test_update_reads_no_cache_that_has_not_changed(geo, monkeypatch):
    geo.update()
    add(geo.ix, [NEW], merge=False)
    monkeypatch.setattr(records, "read_cache", lambda *_: pytest.fail("A cache was read."))
    assert geo.update() == 1


@pytest.mark.parametrize("seeds", [[0], [0, 1, 150]])
def test_a_seeds_words_are_found_in_a_large_segment_as_in_a_small(geo, seeds, monkeypatch):
    def similar_by_words():
        with geo.searcher() as s:
            return ranked(s.search(hg.MoreLikeThis(seeds, unlike=[2], top=10)))

    monkeypatch.setattr(evaluator, "through_the_map", lambda *_: None)
    expected = similar_by_words()
    monkeypatch.setattr(similar, "_SMALL_SEGMENT", 0)
    assert similar_by_words() == expected and len(expected) == 10


def test_update_drops_the_caches_of_merged_segments_but_not_from_under_a_reader(geo, folder):
    with geo.searcher() as old:
        geo.ix.optimize()
        geo.update()
        assert len(files(folder, "*.cache")) == 1
        assert all(nodes(old).values())


def test_training_catches_up_with_a_merge_that_came_meanwhile(geo, monkeypatch):
    train = training.train
    monkeypatch.setattr(training, "train", lambda *args: geo.ix.optimize() or train(*args))
    geo.train()
    assert geo.status().unplaced == 0


def test_update_follows_a_trainer_that_got_in_first(geo, monkeypatch):
    add(geo.ix, [NEW])
    store, trainer = geo._attachment.store, hg.attach(geo.ix)

    def overtaken(*args):
        monkeypatch.undo()
        trainer.train(seed=1)
        for cache in files(store.folder, "*.cache"):
            cache.unlink()
        return store.complete(*args)

    monkeypatch.setattr(store, "complete", overtaken)
    assert geo.update() == 201
    assert geo.status().unplaced == 0


def test_refresh_reopens_after_a_merge(geo, docs):
    s = geo.searcher()
    assert s.refresh() is s
    writer = geo.ix.writer()
    writer.delete_by_term("id", "0")
    writer.commit(optimize=True)
    assert not s.up_to_date()
    with s.refresh() as s:
        assert sorted(ids(s.search(query.Every(), limit=None))) == sorted(ids(docs[1:]))


def test_an_outgrown_model_is_told_of_once_and_set_aside_but_for_pins(tmp_path, rng):
    ix, _ = corpora.build(rng, count=40, folder=tmp_path)
    geo = hg.attach(ix)
    geo.train()
    geo.pin("tram", "museum")
    assert matching(geo, "hostel") > matching(geo, '"hostel"')
    add(ix, [corpora.document(rng, f"new{n}") for n in range(400)])
    with heard() as messages:
        geo.update()
        assert matching(geo, "hostel") == matching(geo, '"hostel"')
        assert matching(geo, "tram") == matching(geo, '"tram" OR "museum"')
        with geo.searcher() as s, ix.searcher() as stock:
            q = query.Or([query.Term("body", "hostel"), query.Term("body", "reef")])
            assert ranked(s.search(parse(geo, "hostel OR reef"))) == ranked(stock.search(q))
    assert len(messages) == 1 and "outgrown" in messages[0]


def test_status_says_when_to_train_again(geo, rng):
    assert not geo.status().stale and geo.status().drift == 0
    add(geo.ix, [corpora.document(rng, f"like{n}") for n in range(40)])
    assert not geo.status().stale and 0 < geo.status().drift < upkeep._STALE_DRIFT
    add(
        geo.ix,
        [{"id": f"x{n}", "body": "quark boson lepton gluon photon muon"} for n in range(120)],
    )
    assert geo.status().stale and "changed" in geo.status().advice
    geo.train()
    assert not geo.status().stale
    add(geo.ix, [corpora.document(rng, f"more{n}") for n in range(400)])
    assert geo.status().stale


@pytest.mark.parametrize("compound", [True, False], ids=["compound", "loose files"])
@pytest.mark.parametrize("in_memory", [False, True], ids=["on disk", "in memory"])
def test_a_rebuilt_index_that_repeats_a_segment_id_gets_no_old_cache(tmp_path, compound, in_memory):
    """Two documents swap places, which changes no file's length and hardly any of its bytes."""
    storage = RamStorage() if in_memory else FileStorage(tmp_path)
    rng = random.Random(1)
    bodies = [" ".join(rng.sample(words, 5)) for words in [*corpora.TOPICS.values()] * 12]
    filler = " ".join(f"a{n}" for n in range(1500))

    def build():
        for name in filter(lambda name: name.startswith("MAIN_"), storage.list()):
            storage.delete_file(name)
        state = random.getstate()
        random.seed(0)
        ix = storage.create_index(fields.Schema(id=fields.STORED, body=fields.TEXT))
        writer = ix.writer(compound=compound)
        for number, body in enumerate([filler, *bodies]):
            writer.add_document(id=number, body=body)
        writer.commit()
        random.setstate(state)
        return ix, ix._segments()[0].segment_id()

    ix, first = build()
    geo = hg.attach(ix)
    geo.train()
    with geo.searcher() as s:
        before = nodes(s)
    bodies[30], bodies[31] = bodies[31], bodies[30]
    assert build()[1] == first and before[31] != before[32]
    for attached in geo, hg.attach(ix):
        with attached.searcher() as s:
            assert nodes(s) == before | {31: before[32], 32: before[31]}


def test_an_index_rebuilt_on_another_subject_is_searched_rightly_and_called_stale(geo, folder):
    answers(geo)
    ix = index.create_in(folder, corpora.schema())
    add(ix, [{"id": str(n), "body": f"quark boson number{n}"} for n in range(200)])
    assert matching(geo, "hotel") == set() and matching(geo, "number7") == {"7"}
    with geo.searcher() as s:
        assert s.related("hotel") == []
    assert geo.status().stale and geo.status().unplaced == 200


@pytest.mark.parametrize("body", [fields.STORED(), fields.TEXT(analysis.StemmingAnalyzer())])
def test_a_field_that_has_changed_puts_the_model_aside(geo, folder, body):
    ix = index.create_in(folder, fields.Schema(id=fields.ID, title=fields.TEXT, body=body))
    add(ix, [{"id": "1", "title": "hotel", "body": "hotel"}])
    with heard() as messages, geo.searcher() as s:
        assert len(s.search_text("hotel")) == 1
    assert len(messages) == 1 and "'body' has changed" in messages[0]
    assert geo.status().stale


def test_a_copied_or_swapped_directory_keeps_its_model(geo, folder, tmp_path):
    expected = answers(geo)
    copy = shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copy)
    assert hg.attach(copy).status().unplaced == 0
    hg.attach(copy).train(seed=1)
    retrained = answers(hg.attach(copy))
    folder.rename(tmp_path / "old")
    copy.rename(folder)
    assert answers(geo) == retrained != expected


def test_our_files_survive_whoosh_and_do_not_hinder_it(geo, folder, rng):
    ours = files(folder)
    add(geo.ix, [NEW], optimize=True)
    other = index.create_in(folder, corpora.schema(), indexname="MAIN2")
    add(other, [corpora.document(rng, n) for n in range(30)])
    hg.attach(other).train()
    assert set(ours) < set(files(folder))
    assert copy_to_ram(geo.ix.storage).open_index().doc_count() == 201
    geo.ix.storage.destroy()
    assert not folder.exists()


def test_we_leave_whooshs_lock_and_the_global_random_alone(geo):
    writer, state = geo.ix.writer(), random.getstate()
    geo.train(), geo.update(), geo.status(), answers(geo), geo.pin("hotel", "tram")
    assert random.getstate() == state
    writer.cancel()
