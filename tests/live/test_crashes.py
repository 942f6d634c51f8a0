"""Die, or run out of room, at every write in turn."""

import errno
import itertools
import os
import resource
import shutil
import signal
import sys

import pytest

import hypergeo_whoosh as hg
from hypergeo_whoosh.errors import ModelError
from tests.live.common import FORK, add, answers, files, in_child

WRITES = {"open", "write", "flush", "fsync", "replace", "unlink", "mkdir"}


def failing_at(number, fail, work):
    """Run `work`, and `fail` before its nth call that can change a file. Tell if that came."""
    calls = itertools.count()

    def watch(frame, event, function):
        if event == "c_call" and function.__name__ in WRITES and next(calls) == number:
            fail()

    sys.setprofile(watch)
    try:
        work()
    finally:
        sys.setprofile(None)
    return next(calls) > number


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def no_room():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def contents(folder):
    """The current model's bytes and its caches', whatever their names."""
    model_id = (folder / "hypergeo-MAIN.current").read_text()
    return [path.read_bytes() for path in files(folder, f"*.{model_id}*") if path.suffix != ".tmp"]


def kinds(folder):
    return sorted(path.suffix for path in files(folder))


@pytest.fixture
def publish(geo, folder, tmp_path):
    """The writing half of a training, to be repeated, and the contents that it should leave."""
    other = hg.attach(folder, model_dir=tmp_path / "other")
    other.train(seed=1)
    with other.searcher() as s:
        caches = [(leaf.segment.key, leaf.segment.cache) for leaf in s.snapshot.leaves]
        model = s.snapshot.model
    return lambda: geo._attachment.store.publish(model, caches), contents(tmp_path / "other")


@pytest.mark.parametrize("fail", [die, no_room])
def test_a_failed_training_leaves_exactly_the_old_model_or_the_new(folder, original, publish, fail):
    (work, new), old, tidy = publish, contents(folder), kinds(folder)
    outcomes = []
    for number in itertools.count():
        if fail is die:
            failed = in_child(lambda: failing_at(number, die, work)) == -signal.SIGKILL  # noqa: B023
        else:
            try:
                failed = failing_at(number, no_room, work)
            except ModelError as error:
                failed = "No space left" in str(error)
                assert failed
        outcomes.append([old, new].index(contents(folder)))
        if not failed:
            break
        if number % 5 == 0:
            assert hg.attach(folder).update() == 0
            assert kinds(folder) == tidy
        if outcomes[-1]:
            shutil.copytree(original[0], folder, dirs_exist_ok=True)
    assert outcomes[0] == 0 and outcomes[-2:] == [1, 1] and len(outcomes) > 50
    assert kinds(folder) == tidy


def test_a_killed_update_leaves_searches_right(geo, folder):
    add(geo.ix, [{"id": "new", "body": "hotel lobby"}], merge=False)
    expected, cached = answers(geo), set(files(folder, "*.cache"))
    for number in itertools.count(0, 4):
        if in_child(lambda: failing_at(number, die, geo.update)) == 0:  # noqa: B023
            break
        assert answers(hg.attach(folder, strict=True)) == expected
    assert len(set(files(folder, "*.cache")) - cached) == 1 and not files(folder, "*.tmp")


def test_a_killed_change_of_steering_keeps_the_lists(geo):
    geo.block("hotel", "inn")
    for number in itertools.count():
        code = in_child(lambda: failing_at(number, die, lambda: geo.pin("sand", "dune")))  # noqa: B023
        assert geo.steering().blocked == {"hotel": ("inn",)}
        if code == 0:
            break
    assert geo.steering().pinned == {"sand": ("dune",)}


def test_a_write_that_the_system_refuses_is_a_clear_error_and_leaves_nothing(geo, folder):
    before = files(folder)

    def train():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
        with pytest.raises(hg.HypergeoError, match="Make room"):
            geo.train(seed=1)

    assert in_child(train) == 0
    assert files(folder) == before


def test_trainers_updaters_and_steerers_at_once_do_no_harm(geo, folder, tmp_path):
    possible = []
    for seed in 1, 2:
        hg.attach(folder, model_dir=tmp_path / str(seed)).train(seed=seed)
        possible.append(contents(tmp_path / str(seed)))
    tidy = kinds(folder)

    def work(seed):
        for turn in range(4):
            geo.train(seed=seed), geo.update(), geo.block(f"word{seed}{turn}")

    children = [FORK.Process(target=work, args=[seed]) for seed in (1, 2)]
    for child in children:
        child.start()
    reader = hg.attach(folder, strict=True)
    while any(child.is_alive() for child in children):
        with reader.searcher() as s:
            assert all(leaf.segment.stored for leaf in s.snapshot.leaves)
    assert [child.exitcode for child in children] == [0, 0]
    assert contents(folder) in possible and len(geo.steering().blocked) == 8
    assert kinds(folder) == sorted([*tidy, ".lock", ".steering"])
