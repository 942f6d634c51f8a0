"""Whatever is wrong with our files, searches are right and say so once."""

import pickle
import struct

import pytest
from whoosh import query

import hypergeo_whoosh as hg
from hypergeo_whoosh.adapter.index import attachment
from hypergeo_whoosh.errors import ModelError
from hypergeo_whoosh.store.pages import PAGE
from tests.live.common import answers, files, flip, heard, matching, parse, ranked


def rewritten(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


HARMS = {
    "missing": lambda path: path.unlink(),
    "empty": rewritten(lambda raw: b""),
    "halved": rewritten(lambda raw: raw[: len(raw) // 2]),
    "a byte short": rewritten(lambda raw: raw[:-1]),
    "zeroed": rewritten(lambda raw: bytes(len(raw))),
    "a bit flipped": lambda path: flip(path, path.stat().st_size // 3),
    "newer": rewritten(lambda raw: raw[:8] + struct.pack("<I", 3) + raw[12:]),
    "a folder": lambda path: path.unlink() or path.mkdir(),
}


def is_stock(geo):
    with geo.searcher() as s, geo.ix.searcher() as stock:
        assert len(s.more_like(0)) == 10 and s.related("hotel") == []
        expected = ranked(stock.search(query.Term("body", "hotel"), limit=None))
        return all(
            ranked(x.search(parse(geo, "hotel"), limit=None)) == expected for x in (s, stock)
        )


@pytest.mark.parametrize("pattern", ["*.model", "*.current", "hypergeo-*[!k]"])
@pytest.mark.parametrize("harm", HARMS.values(), ids=HARMS)
def test_an_unusable_model_gives_stock_results_and_one_warning(geo, folder, pattern, harm):
    answers(geo)  # It has the files mapped, and must notice.
    for path in files(folder, pattern):
        harm(path)
    for attached in geo, hg.attach(folder):
        with heard() as messages:
            assert is_stock(attached) and is_stock(attached)
        assert len(messages) == 1 and str(folder) in messages[0]
    with pytest.raises(ModelError):
        hg.attach(folder, strict=True).searcher()
    assert geo.status().stale and not geo.status().trained
    if harm is not HARMS["a folder"]:
        geo.train()
        assert geo.status().trained and len(files(folder, "*.model")) == 1


def test_a_newer_format_is_named_as_such(folder):
    HARMS["newer"](*files(folder, "*.model"))
    assert "format 3, which needs a newer" in hg.attach(folder).status().advice


def test_a_fault_that_comes_back_is_told_again(geo, folder):
    with heard() as messages:
        for _ in range(2):
            files(folder, "*.current")[0].unlink()
            answers(geo), answers(geo), geo.train(), answers(geo)
    assert len(messages) == 2


def test_loading_runs_no_pickle(folder, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    for path in files(folder, "*.model") + files(folder, "*.cache"):
        path.write_bytes(pickle.dumps(Trap()))
    with heard():
        assert is_stock(hg.attach(folder))
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("harm", ["empty", "halved", "a bit flipped", "newer"])
def test_damaged_caches_cost_one_warning_and_update_mends_them(geo, folder, harm):
    expected, hotels = answers(geo), matching(geo, "hotel")
    for path in files(folder, "*.cache"):
        HARMS[harm](path)
    with heard() as messages:
        assert matching(geo, "hotel") == hotels
        assert answers(geo) == expected
    assert len(messages) == 1 and "update" in messages[0]
    with pytest.raises(ModelError, match="update"):
        hg.attach(folder, strict=True).searcher()
    assert geo.status().unplaced == geo.update() == 200
    assert answers(geo) == expected


def test_caches_that_are_checked_as_they_are_read_give_the_same_answers(geo, folder, monkeypatch):
    def browse(geo):
        with geo.searcher() as s:
            atlas, q = s.atlas(), hg.MoreLikeThis([3, 150], unlike=[7], fields="body")
            return (
                answers(geo),
                [atlas.node(1), atlas.category(1), atlas.category_sizes().tolist()],
                [ranked(s.more_like(3)), ranked(s.search(q)), s.explain(q, 5), [*s.synonyms()]],
                [s.search(q, groupedby="wcm").groups(), [*s.search(q, sortedby="dm_node").items()]],
                [list(s.lexicon(name)) for name in ("wcm", "dm_node")],
            )

    expected = browse(geo)
    monkeypatch.setattr(attachment, "CHECKED_AT_ONCE", 0)
    assert browse(hg.attach(folder)) == expected


def test_damage_on_any_page_of_a_large_cache_never_reaches_a_result(geo, folder, monkeypatch):
    monkeypatch.setattr(attachment, "CHECKED_AT_ONCE", 0)
    expected, warned = answers(geo), 0
    cache = files(folder, "*.cache")[0]
    intact = cache.read_bytes()
    for start in range(0, len(intact) - 2 * PAGE, PAGE):
        cache.unlink()
        cache.write_bytes(intact[: start + 16] + b"\x7f" * (PAGE - 16) + intact[start + PAGE :])
        attached = hg.attach(folder)
        with heard() as messages:
            assert answers(attached) == answers(attached) == expected
        assert len(messages) <= 1
        warned += len(messages)
        assert attached.status().unplaced == 100
    assert warned > 3


def test_a_damaged_cache_that_is_deleted_while_in_use_is_let_go(geo, folder, monkeypatch):
    monkeypatch.setattr(attachment, "CHECKED_AT_ONCE", 0)
    expected = answers(hg.attach(folder))
    cache = files(folder, "*.cache")[0]
    flip(cache, PAGE // 2)
    geo.searcher().close()
    cache.unlink()
    assert answers(geo) == expected


def test_damage_met_in_a_search_spares_a_plain_searcher_and_raises_if_strict(
    geo, folder, monkeypatch
):
    monkeypatch.setattr(attachment, "CHECKED_AT_ONCE", 0)
    expected = matching(geo, "hotel")
    for cache in files(folder, "*.cache"):
        flip(cache, PAGE // 2)
    with heard() as messages, geo.ix.searcher() as s:
        assert {hit["id"] for hit in s.search(parse(geo, "hotel"), limit=None)} == expected
    assert len(messages) == 1
    with hg.attach(folder, strict=True).searcher() as s, pytest.raises(ModelError):
        s.search_text("hotel")


@pytest.mark.parametrize(
    "raw",
    [b"", b"{", b"[]", b'{"blocked": {"a": "b"}}', b'{"block": {}}', b"\xff", b"[" * 10**5],
    ids=range(7),
)
def test_damaged_steering_expands_nothing_and_is_never_overwritten(geo, folder, raw):
    path = folder / "hypergeo-MAIN.steering"
    path.write_bytes(raw)
    with heard() as messages:
        assert is_stock(geo) and is_stock(geo)  # It may have blocked any word.
    assert len(messages) == 1 and path.name in messages[0]
    status = geo.status()
    assert status.trained and not status.stale and path.name in status.advice
    with pytest.raises(ModelError, match="Mend it"):
        geo.block("hotel")
    geo.update(), geo.train()
    assert path.read_bytes() == raw


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_steering_may_be_written_in_an_editor(geo, folder, encoding):
    text = '{\r\n  "pinned": {"café": ["tram"]}\r\n}\r\n'
    (folder / "hypergeo-MAIN.steering").write_bytes(text.encode(encoding))
    assert matching(geo, "café") >= matching(geo, '"tram"') != set()
