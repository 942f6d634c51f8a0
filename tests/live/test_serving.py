"""Threads, worker processes, file rights, and a process that runs for long."""

import gc
import os
import pickle
import shutil
import stat
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from whoosh import query
from whoosh.reading import ReaderClosed

import hypergeo_whoosh as hg
from hypergeo_whoosh.adapter.index.segments import Leaf, Segment
from hypergeo_whoosh.adapter.internals import reader
from hypergeo_whoosh.core.model.model import Model
from tests import corpora
from tests.live.common import FORK, add, answers, files, heard, ids, in_child, nodes, parse, ranked

pytestmark = pytest.mark.filterwarnings("error::hypergeo_whoosh.HypergeoWarning")
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
NOBODY = 65534


@pytest.fixture
def restless():
    """Switch between threads as often as possible."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def in_threads(work, count=6):
    barrier = threading.Barrier(count)
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda _: (barrier.wait(), work())[1], range(count)))


def test_threads_agree_and_place_a_commit_once(geo, folder, restless, rng, monkeypatch):
    answers(geo)
    add(geo.ix, [corpora.document(rng, f"new{n}") for n in range(9)], merge=False)
    expected, calls, place = answers(hg.attach(folder)), [], Leaf.place
    monkeypatch.setattr(Leaf, "place", lambda *args: calls.append(1) or place(*args))
    assert in_threads(lambda: answers(geo)) == [expected] * 6
    assert len(calls) == 1


def test_a_reader_serves_the_next_searcher_and_is_out_of_the_closed_ones_reach(geo):
    with geo.searcher() as first:
        reader, hit = first.reader(), first.search_text("hotel")[0]
    with geo.searcher() as second, geo.searcher() as third:
        assert second.reader() is reader is not third.reader()
        for use in lambda: hit["id"], lambda: first.search_text("hotel"):
            with pytest.raises(ReaderClosed):
                use()
    geo.block("hotel")
    with geo.searcher() as later:
        assert later.reader() is not reader and reader.is_closed


def test_threads_hear_one_warning_between_them(folder, tmp_path, restless):
    geo = hg.attach(folder, model_dir=tmp_path / "none")
    with heard() as messages:
        in_threads(lambda: geo.searcher().close())
    assert len(messages) == 1 and not (tmp_path / "none").exists()


def test_threads_search_while_others_write_update_and_train(geo, restless, rng):
    done, q = threading.Event(), parse(geo, "hotel")

    def search():
        while not done.is_set():
            with geo.searcher() as s:
                typed = s.search(query.Term("body", "hotel"), limit=None).docs()
                assert typed <= s.search(q, limit=None).docs() <= set(s.reader().all_doc_ids())
                assert len(s.atlas().docnums) == s.doc_count() == 200

    with ThreadPoolExecutor(3) as pool:
        searching = [pool.submit(search) for _ in range(3)]
        try:
            for turn in range(6):
                docs = [corpora.document(rng, n) for n in rng.sample(range(200), 5)]
                add(geo.ix, docs, optimize=turn == 3)
                geo.update() if turn % 2 else geo.train(seed=turn)
        finally:
            done.set()
        for thread in searching:
            thread.result()


def test_an_open_searcher_keeps_its_model_after_that_is_swept_away(geo, folder):
    with hg.attach(folder).searcher() as s:
        expected = nodes(s), ranked(s.search_text("hotel"))
    old = set(files(folder, "*.model") + files(folder, "*.cache"))
    with geo.searcher() as s:
        geo.train(seed=1), geo.block("hotel")
        assert not old & set(files(folder)) and not s.up_to_date()
        assert (nodes(s), ranked(s.search_text("hotel"))) == expected


@linux
def test_forked_workers_map_the_same_files_and_pick_up_a_new_model(geo, folder):
    def serve(pipe):
        while pipe.recv():
            found = answers(geo)
            gc.collect()
            mapped = [line.split() for line in Path("/proc/self/maps").read_text().splitlines()]
            pipe.send((found, {(x[1], x[5]) for x in mapped if f"{folder}/hypergeo" in "".join(x)}))

    answers(geo)
    pipes = [FORK.Pipe() for _ in range(4)]
    workers = [FORK.Process(target=serve, args=[end], daemon=True) for _, end in pipes]
    for worker in workers:
        worker.start()
    for seed in 1, 2:
        geo.train(seed=seed)
        shared = {
            ("r--s", str(path)) for path in files(folder, "*.model") + files(folder, "*.cache")
        }
        for pipe, _ in pipes:
            pipe.send(True)
            assert pipe.poll(30) and pipe.recv() == (answers(geo), shared)
    for (pipe, _), worker in zip(pipes, workers, strict=True):
        pipe.send(False)
        worker.join()


def test_a_forked_worker_that_exits_leaves_the_model_of_an_index_in_memory():
    script = """if True:
        import os, random, sys
        import hypergeo_whoosh as hg
        from tests import corpora
        geo = hg.attach(corpora.build(random.Random(0), 30)[0])
        geo.train()
        if not os.fork():
            sys.exit()
        os.wait()
        assert geo.status().trained
        print(geo._attachment.store.folder)
    """
    root = Path(__file__).parents[2]
    folder = subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True).strip()
    assert not Path(folder).exists()


def test_the_attached_object_and_its_queries_can_be_sent_to_another_process(geo):
    q = parse(geo, "hotel OR tram")
    expected = answers(geo)
    twin, copied = pickle.loads(pickle.dumps((geo, q)))
    assert answers(twin) == expected
    with twin.searcher() as s:
        assert ids(s.search(copied)) == ids(s.search(q))


@linux
def test_closed_searchers_hold_no_files_even_before_garbage_is_collected(geo, monkeypatch):
    monkeypatch.setattr(reader, "_LARGE", 0)
    answers(geo)
    gc.collect()
    gc.disable()
    try:
        before = len([*Path("/proc/self/fd").iterdir()])
        for turn in range(30):
            answers(geo)
            if turn % 10 == 0:
                geo.status(), geo.update(), geo.train(seed=turn)
        assert len([*Path("/proc/self/fd").iterdir()]) <= before
    finally:
        gc.enable()


def test_old_models_and_segments_are_forgotten(geo, rng):
    def alive():
        answers(geo)
        gc.collect()
        return sum(type(each) in (Model, Segment) for each in gc.get_objects())

    before = alive()
    for turn in range(4):
        add(geo.ix, [corpora.document(rng, turn)], optimize=True)
        answers(geo), geo.train(seed=turn)
    assert alive() <= before


@pytest.fixture
def public(folder):
    """A copy of the index that another user can reach."""
    with tempfile.TemporaryDirectory(dir="/tmp") as parent:
        Path(parent).chmod(0o755)
        copy = shutil.copytree(folder, Path(parent, "index"))
        copy.chmod(0o755)
        yield copy


def unprivileged(work):
    def run():
        if os.getuid() == 0:
            os.setgid(NOBODY), os.setuid(NOBODY)
        work()

    return in_child(run) == 0


def test_a_read_only_directory_serves_queries_and_refuses_changes_clearly(public, tmp_path):
    geo = hg.attach(public)
    hg.attach(public, model_dir=tmp_path).train()  # Imports are done before rights are given up.
    add(geo.ix, [{"id": "new", "body": "hotel lobby"}])
    expected = answers(geo)
    for path in *public.iterdir(), public:
        path.chmod(0o555 if path.is_dir() else 0o444)

    def serve():
        geo = hg.attach(public, strict=True)
        assert answers(geo) == expected and geo.status().unplaced == 1
        for change in geo.train, geo.update, lambda: geo.block("hotel"):
            with pytest.raises(hg.HypergeoError, match=r"Cannot write .* model_dir"):
                change()

    assert unprivileged(serve)


def test_a_model_that_may_not_be_read_is_a_warning_that_says_so(public):
    files(public, "*.model")[0].chmod(0)

    def serve():
        with heard() as messages:
            answers(hg.attach(public))
        assert len(messages) == 1 and "permissions" in messages[0]

    assert unprivileged(serve)


@pytest.mark.parametrize(("mode", "umask"), [(0o600, 0o022), (0o644, 0o077), (0o660, 0o022)])
def test_our_files_are_as_private_as_the_index_whatever_the_umask(folder, tmp_path, mode, umask):
    for path in folder.iterdir():
        path.chmod(mode)
    folder.chmod(0o750)
    geo, usual = hg.attach(folder, model_dir=tmp_path / "model"), os.umask(umask)
    try:
        geo.train(), geo.block("hotel")
    finally:
        os.umask(usual)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in files(tmp_path / "model", "*[!k]")}
    assert modes == {mode} and stat.S_IMODE((tmp_path / "model").stat().st_mode) == 0o750


@pytest.mark.skipif(os.getuid() != 0, reason="only root can write for another user")
def test_training_as_root_leaves_the_owner_of_the_index_in_charge(public):
    for path in files(public):
        path.unlink()
    for path in *public.iterdir(), public:
        os.chown(path, NOBODY, NOBODY)
        path.chmod(0o700 if path.is_dir() else 0o600)
    geo = hg.attach(public, strict=True)
    geo.train(), geo.block("hotel")
    assert unprivileged(lambda: (answers(geo), geo.train(seed=1), geo.unblock("hotel")))
