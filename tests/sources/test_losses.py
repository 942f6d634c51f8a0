"""A run removes what was deleted, and never what is only out of reach."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from whoosh import index

from hypergeo_whoosh import HypergeoError
from hypergeo_whoosh.cli import main
from hypergeo_whoosh.sources import ReadOptions, index_sources


@pytest.fixture
def target(tmp_path):
    return tmp_path / "index"


def fill(folder, count, word="boat"):
    """Make a folder of tables with one row each, which are quicker to read than pages."""
    folder.mkdir(parents=True, exist_ok=True)
    for n in range(count):
        (folder / f"{n}.csv").write_text(f"text\n{word} {n}\n")
    return folder


def empty(folder):
    shutil.rmtree(folder)
    folder.mkdir()


def table(count):
    return "id,text\n" + "".join(f"{n},row {n}\n" for n in range(count))


def texts(target):
    with index.open_dir(target).searcher() as searcher:
        return sorted(document["text"] for document in searcher.documents())


def point(link, target):
    link.unlink(missing_ok=True)
    link.symlink_to(target)
    return link


ACCIDENTS = {
    "an empty mount point": (lambda docs: empty(docs), 0),
    "most files gone": (lambda docs: shutil.rmtree(docs / "main"), 24),
    "an empty mount point inside": (lambda docs: empty(docs / "share"), 48),
    "a link to nothing": (lambda docs: shutil.rmtree(docs.parent / "disk"), 51),
    "a link to an empty folder": (lambda docs: empty(docs.parent / "disk"), 51),
    "a link to a file that is away": (lambda docs: (docs.parent / "far" / "0.csv").unlink(), 53),
    "an emptied table": (lambda docs: (docs / "shop.csv").write_text(""), 40),
    "a table with only its header": (lambda docs: (docs / "shop.csv").write_text(table(0)), 40),
    "a table cut short": (lambda docs: (docs / "shop.csv").write_text(table(3)), 43),
}


@pytest.fixture
def docs(folder, target):
    fill(folder / "main", 30)
    fill(folder / "share", 6)
    point(folder / "archive", fill(folder.parent / "disk", 3))
    point(folder / "far.csv", fill(folder.parent / "far", 1) / "0.csv")
    (folder / "shop.csv").write_text(table(14))
    assert index_sources(target, folder).total == 54
    return folder


@pytest.mark.parametrize("prune", [False, True])
@pytest.mark.parametrize("accident", ACCIDENTS)
def test_a_great_loss_is_refused_until_it_is_confirmed(docs, target, accident, prune):
    damage, left = ACCIDENTS[accident]
    before = texts(target)
    damage(docs)
    for _ in range(2):
        with pytest.raises(HypergeoError, match="--allow-removal"):
            index_sources(target, docs, prune=prune)
        assert texts(target) == before
    assert index_sources(target, docs, allow_removal=True).total == left == len(texts(target))


def test_a_pattern_that_excludes_everything_is_refused(docs, target):
    with pytest.raises(HypergeoError, match="lost 54 of its 54"):
        index_sources(target, docs, ReadOptions(exclude=("*",)))


def test_ordinary_deletions_and_moves_go_on(docs, target):
    shutil.rmtree(docs / "share")
    (docs / "archive").unlink()
    (docs / "main").rename(docs / "renamed")
    (docs / "shop.csv").write_text(table(7))
    assert index_sources(target, docs).total == 38
    (docs / "shop.csv").unlink()
    assert index_sources(target, docs).total == 31


def test_pruning_for_a_source_that_is_empty_is_refused(docs, target, tmp_path):
    with pytest.raises(HypergeoError, match="new has no documents"):
        index_sources(target, [docs / "main", fill(tmp_path / "new", 0)], prune=True)


@pytest.mark.parametrize("inner", ["", "docs", "docs/0.csv"])
def test_a_link_to_a_new_release_replaces_the_old_one(tmp_path, target, inner):
    for release in "v1", "v2":
        fill(tmp_path / release / "docs", 1, release)
        index_sources(target, point(tmp_path / "current", release) / inner)
        assert texts(target) == [f"{release} 0"]


def test_so_does_a_run_from_inside_the_link(tmp_path, target, monkeypatch):
    monkeypatch.setenv("PWD", str(tmp_path / "current"))
    for release in "v1", "v2":
        monkeypatch.chdir(point(tmp_path / "current", fill(tmp_path / release, 1, release)))
        index_sources(target, ".")
    assert texts(target) == ["v2 0"]


def test_a_link_to_an_empty_release_is_refused(tmp_path, target):
    index_sources(target, point(tmp_path / "current", fill(tmp_path / "v1", 3)))
    with pytest.raises(HypergeoError, match="lost 3 of its 3"):
        index_sources(target, point(tmp_path / "current", fill(tmp_path / "v2", 0)))


def test_a_release_that_another_source_leads_to_stays(tmp_path, target):
    old = fill(tmp_path / "v1", 3, "v1")
    index_sources(target, [point(tmp_path / "stable", old), point(tmp_path / "current", old)])
    index_sources(target, point(tmp_path / "current", fill(tmp_path / "v2", 1, "v2")))
    assert texts(target) == ["v1 0", "v1 1", "v1 2", "v2 0"]


def test_the_command_fails_on_a_loss_and_tells_of_a_renamed_source(tmp_path, target, capsys):
    def run(*arguments):
        status = main(["index", str(target), *map(str, arguments), "--no-train"])
        return status, capsys.readouterr().err

    old = fill(tmp_path / "old" / "inner", 3).parent
    assert run(old) == (0, "")
    new = old.rename(tmp_path / "new")
    status, message = run(new)
    assert status == 0 and f"{old} is gone" in message and "--prune" in message
    assert run(new, "--prune") == (0, "")
    empty(new)
    assert (run(new)[0], len(texts(target))) == (1, 3)
    assert (run(new, "--allow-removal")[0], texts(target)) == (0, [])


def test_of_two_first_runs_one_works_and_the_other_is_told_to_wait(tmp_path):
    source = fill(tmp_path / "docs", 2)
    with ThreadPoolExecutor(2) as pool:
        for attempt in range(20):
            target = tmp_path / str(attempt)
            for run in [pool.submit(index_sources, target, source) for _ in range(2)]:
                assert run.exception() is None or "Wait for it" in str(run.exception())
            assert texts(target) == ["boat 0", "boat 1"]
