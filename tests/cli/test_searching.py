"""`search` and `similar`."""

import io
import json
import os
import pty
import subprocess
import sys
from datetime import datetime

import pytest
from whoosh import fields, index

COMMAND = [sys.executable, "-m", "hypergeo_whoosh"]


def ids(outcome):
    return [hit["id"] for hit in outcome.json]


@pytest.fixture
def search(run, example_dir):
    return lambda *words: run("search", example_dir, *words)


@pytest.fixture
def similar(run, example_dir):
    return lambda *words: run("similar", example_dir, *words)


@pytest.fixture
def pipe(monkeypatch):
    return lambda data: monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.fixture
def shop(run, tmp_path):
    (tmp_path / "shop.csv").write_text(
        "id,title,text,city,price,added,weight\n"
        "a,Tent\x07,A dry tent\x1b]0;x\x07 \u202e\x9b.,New York,9,2024-01-31,1\n"
        'b,Big tent,A large tent.,York,10,2023-05-01,"1,5"\n'
        "c,Hut,Better than a tent.,York,100.5,2024-06-01,2\n",
        encoding="utf-8",
    )
    run("index", tmp_path / "shop", tmp_path / "shop.csv")
    return tmp_path / "shop"


def test_json_is_the_library_s_ranking_with_the_stored_fields(search, geo):
    with geo.searcher() as searcher:
        expected = [
            {"score": h.score, **h.fields()} for h in searcher.search_text("not a cheap bed")
        ]
    found = search("not", "a cheap", "bed", "--json").json
    assert all(hit.pop("snippet") in hit["text"] and hit.pop("link") is None for hit in found)
    assert found == expected != []


def test_text_output_has_titles_and_marked_snippets(search):
    best, outcome = search("ferry", "--json").json[0], search("ferry", "-n", 1)
    assert f" 1. {best['title']}" in outcome.out
    assert "*ferr" in outcome.out.lower() and "\x1b" not in outcome.out
    assert outcome.err.startswith("Results 1 to 1 of")


def test_operators_are_syntax_unless_the_query_is_plain_or_a_question(search):
    def has_sand(*words):
        return any(" sand " in hit["text"] for hit in search(*words, "--json").json)

    assert search("beach NOT sand", "--json").json and not has_sand("beach NOT sand")
    assert has_sand("beach NOT sand", "--plain") and has_sand("beach NOT sand?")
    assert "--plain" in search("beach NOT sand").err
    assert len(ids(search("ferry cabin", "--syntax", "--json", "-n", 99))) < len(
        ids(search("ferry cabin", "--json", "-n", 99))
    )


@pytest.mark.parametrize("words", [("search", "beach"), ("similar", "--id", "gr-001")])
def test_pages_continue_one_filtered_ranking(run, example_dir, words):
    def page(*options):
        return run(words[0], example_dir, *words[1:], "--filter", "id:es*", "--json", *options)

    whole = ids(page("-n", 8))
    assert ids(page("-n", 4)) + ids(page("-n", 4, "--page", 2)) == whole
    assert len(whole) == 8 and all(key.startswith("es") for key in whole)
    assert page("--page", 999).json == []


def test_a_filter_that_matches_nothing_gives_nothing(search, similar):
    assert search("beach", "--filter", "id:none", "--json").json == []
    assert similar("--id", "gr-001", "--filter", "id:none").err == "Nothing was found.\n"


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('city:"new york"', "a"),
        ("city:YORK", "bc"),
        ("NOT city:york", "a"),
        ("price:>9", "bc"),
        ("price:[9 TO 10]", "ab"),
        ("price:<1", ""),
        ("added:>=2024-01-31", "ac"),
        ("added:>2023", "ac"),
    ],
)
def test_a_table_s_columns_filter(run, shop, condition, expected):
    outcome = run("search", shop, "tent", "--filter", condition, "--json")
    assert ("".join(sorted(ids(outcome))), outcome.err) == (expected, "")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("price", "abc"),
        ("price --reverse", "cba"),
        ("added", "bac"),
        ("weight --reverse", "cba"),
        ("title", "bca"),
        ("price --reverse -n 2 --page 2", "a"),
    ],
)
def test_sort_reads_a_column_as_numbers_dates_or_text(run, shop, options, expected):
    assert (
        "".join(ids(run("search", shop, "tent", "--json", "--sort", *options.split()))) == expected
    )


@pytest.mark.parametrize("kind", [{"stored": True}, {"sortable": True}, {}], ids=str)
def test_sort_keeps_ties_in_rank_order_and_puts_the_missing_last(run, tmp_path, kind):
    schema = fields.Schema(id=fields.STORED, body=fields.TEXT, size=fields.NUMERIC(**kind))
    with index.create_in(tmp_path, schema).writer() as writer:
        writer.add_document(id="none", body="tent")
        writer.add_document(id="weak", body="tent pegs and poles", size=10)
        writer.add_document(id="strong", body="tent", size=10)
        writer.add_document(id="small", body="tent", size=9)
    words = "search", tmp_path, "tent", "--json", "--sort", "size"
    assert ids(run(*words)) == ["small", "strong", "weak", "none"]
    assert ids(run(*words, "--reverse")) == ["strong", "weak", "small", "none"]
    assert "neither stored" in run(*words[:-1], "body").err


def test_a_misspelt_word_is_corrected_aloud_unless_typos_are_off(search):
    for mode in "--plain", "--syntax":
        outcome = search("vinyeard", mode, "--json")
        assert ids(outcome) == ids(search("vineyard", mode, "--json")) != []
        assert outcome.err.startswith("Searched for: vineyard")
        assert search("vinyeard", mode, "--no-typos", "--json").json == []


def test_a_half_typed_word_is_searched_and_completed_within_the_filter(search, run, example_dir):
    assert (
        "vineyard" in search("viney", "--prefix", "--no-typos", "--json").json[0]["snippet"].lower()
    )
    assert run("complete", example_dir, "viney", "-n", 1).out.startswith("vineyard")
    assert run("complete", example_dir, "viney", "--filter", "id:none", "--json").json == []


def test_a_hit_shows_the_heading_of_its_match_and_links_to_it(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    filler = "Boats leave at dawn. " * 50
    page = f"# Ferries\n\n{filler}\n\n## With pets\n\nPass --bring-dog to book a kennel.\n"
    (tmp_path / "ferries.md").write_text(page)
    run("index", "idx", "ferries.md")
    title, address, snippet, _ = run("search", "idx", "kennel").out.splitlines()
    assert title.startswith(" 1. Ferries › With pets")
    assert address.strip() == "ferries.md#with-pets" and "a *kennel*" in snippet
    for words in ["--bring-dog"], ["--", "pass", "--bring-dog"]:
        (hit,) = run("search", "idx", "--json", *words).json
        assert hit["link"] == f"{(tmp_path / 'ferries.md').as_uri()}#with-pets"
        assert "--bring-dog" in hit["snippet"] and len(hit["snippet"]) < 400
        assert set(hit) == {"score", "snippet", "link", "id", "path", "title", "text"}


def test_an_index_s_own_link_and_snippet_stay_what_they_are(run, tmp_path):
    schema = fields.Schema(body=fields.TEXT(stored=True), link=fields.STORED, snippet=fields.STORED)
    with index.create_in(tmp_path, schema).writer() as writer:
        writer.add_document(body="ferry", link="a b", snippet="Mine")
    (hit,) = run("search", tmp_path, "ferry", "--json").json
    assert (hit["link"], hit["snippet"]) == ("a b", "Mine")


def test_a_document_s_control_characters_never_reach_the_terminal(run, shop):
    for option in ["--explain", "--compare", "--json"]:
        out = run("search", shop, "tent", option).out
        assert "Tent" in out and out.replace("\n", "").isprintable()


def test_explain_and_compare_show_what_expansion_added(search):
    hits = search("ferry", "--syntax", "--explain", "--compare", "--json", "-n", 30).json
    extra = [hit for hit in hits if hit["stock_rank"] is None]
    assert extra and all(match["weight"] < 1 for hit in extra for match in hit["matches"])
    out = search("ferry", "--syntax", "--explain", "--compare", "-n", 30).out
    assert out.startswith("ferry: ") and "Stock Whoosh" in out and "Matched: ferry (" in out


def test_strength_zero_is_stock(search):
    hits = search("ferry", "--syntax", "--strength", 0, "--compare", "--json").json
    assert [hit["stock_rank"] for hit in hits] == list(range(1, len(hits) + 1)) != []


def test_a_text_is_the_same_seed_from_an_option_a_file_or_a_pipe(similar, pipe, tmp_path):
    text = "Wine from the vineyards near Málaga"
    (draft := tmp_path / "sausages.html").write_text(f"<p>{text}", encoding="utf-8")
    pipe(text.encode("utf-16"))
    assert ids(similar("--json")) == ids(similar("--text", text, "--json"))
    assert ids(similar("--file", draft, "--json")) == ids(similar("--text", text, "--json")) != []


def test_an_indexed_file_is_found_by_its_path_and_is_not_like_itself(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"a": "ferry boats", "b": "ferry cabins", "c": "red wine"}.items():
        (tmp_path / f"{name}.txt").write_text(text)
    run("index", "idx", ".")
    for option in ["--id", "--file"]:
        titles = [hit["title"] for hit in run("similar", "idx", option, "a.txt", "--json").json]
        assert titles[0] == "b" and "a" not in titles


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["search", " "], "empty"),
        (["search"], "empty"),
        (["search", "x", "--explian"], "put -- before"),
        (["search", "x", "--sort", "cost"], "no field 'cost'"),
        (["search", "x", "--reverse"], "needs --sort"),
        (["search", "x", "--page", "0"], "above 0"),
        (["search", "x", "--strength", "-1"], "strength"),
        (["search", "x", "--filter", "contry:spain"], "no field 'contry'"),
        (["search", "x", "--filter", "country=spain"], "country:spain"),
        (["search", "x", "--filter", ""], "nothing to match"),
        (["search", "x", "--title-field", "name"], "no stored field"),
        (["search", "--syntax", "(" * 5000 + "x"], "."),
        (["search", "x " * 50_000], "characters"),
        (["similar", "--id", "none"], "No document"),
        (["similar", "--docnum", "450"], "no document 450"),
        (["similar", "--file", "none.txt"], "does not exist"),
        (["similar", "--file", "."], "directory"),
        (["similar"], "empty"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_mistake_gets_one_line(run, example_dir, pipe, words, cause):
    pipe(b"")
    assert cause in run(words[0], example_dir, *words[1:]).error


def test_an_index_with_no_stored_text_and_other_names(run, tmp_path, pages):
    schema = fields.Schema(
        key=fields.NUMERIC(stored=True, unique=True),
        body=fields.TEXT,
        when=fields.DATETIME(stored=True),
        score=fields.STORED,
    )
    with index.create_in(tmp_path, schema, "posts").writer() as writer:
        for n, page in enumerate(pages[:150]):
            writer.add_document(key=n, body=page["text"], when=datetime(1900 + n, 1, 1), score=b"x")
    untrained = run("search", tmp_path, "beach", "--json")
    assert untrained.json and untrained.err.count("warning") == 1
    assert run("train", tmp_path).status == 0
    (hit,) = run("search", tmp_path, "beach", "--filter", "when:1901", "--json").json
    assert (hit.pop("snippet"), hit.pop("link")) == (None, None)
    assert hit == {"score": hit["score"], "key": 1, "when": "1901-01-01T00:00:00", "score_": "x"}
    assert "Matched: beach" in run("search", tmp_path, "beach", "--explain").out
    assert run("related", tmp_path, "beach", "--json").json
    like = run("similar", tmp_path, "--id", 1, "--filter", "key:<20", "--json").json
    assert like and all(1 != hit["key"] < 20 for hit in like)
    assert "No document" in run("similar", tmp_path, "--id", "one").error


def test_an_index_that_stores_nothing_goes_by_document_numbers(run, tmp_path):
    with index.create_in(tmp_path, fields.Schema(body=fields.TEXT)).writer() as writer:
        for body in ["ferry boats", "ferry cabins", "red wine"]:
            writer.add_document(body=body)
    assert " 1. Document 2" in run("search", tmp_path, "wine").out
    assert run("similar", tmp_path, "--docnum", 0, "--json").json[0]["docnum"] == 1
    assert "--docnum" in run("similar", tmp_path, "--id", 0).err


def test_a_terminal_gets_colour(example_dir):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    subprocess.run(
        [*COMMAND, "search", example_dir, "ferry", "-n1"], stdout=theirs, env=environment
    )
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        assert b"\x1b[1m" in terminal.read(4096)


def test_a_closed_pipe_and_an_ascii_locale_are_no_errors(example_dir):
    command = [*COMMAND, "search", example_dir, "town", "-n", "400"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert json.loads(subprocess.check_output([*command, "--json"], env=environment))
