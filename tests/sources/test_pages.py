import gzip
import os
import sys

import pytest

from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.sources import ReadOptions, Skip, read_sources
from tests.sources.samples import pdf

PROSE = "Boats leave the harbour every hour."


def outcomes(folder, **options):
    """Map each path in the folder to its text, or to why it has none."""
    found = {}
    for item in read_sources(folder, ReadOptions(**options)):
        path, value = (
            (item.path, item.reason) if isinstance(item, Skip) else (item["id"], item["text"])
        )
        found[os.path.relpath(path, folder)] = value
    return found


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.html", f"<title> Ferries\n</title><p>{PROSE}", PROSE),
        ("b.html", "<title>Ferries — Harbour guide</title><h1>Ferries</h1>", "Ferries"),
        ("a.htm.gz", f"<h1>Ferries</h1><p>{PROSE}", f"Ferries\n\n{PROSE}"),
        ("a.md", "# Ferries\n\n**Boats** [leave](http://x.example).", "Ferries\n\nBoats leave."),
        ("b.md", f"---\ntitle: 'Ferries'\ntags: sea\n---\n{PROSE}", PROSE),
        ("Ferries.txt.gz", f"\ufeff{PROSE}  \r\nDaily.\r\n", f"{PROSE}\nDaily."),
        ("README.Debian", "Ferries\n=======\nDaily.", "Ferries\n=======\nDaily."),
        ("a.pdf", pdf(PROSE), PROSE),
    ],
    ids=lambda value: value[:8],
)
def test_each_format_gives_a_title_and_text(read, folder, name, content, text):
    assert read(name, content) == [{"id": str(folder / name), "title": "Ferries", "text": text}]


def test_html_loses_scripts_and_menus_and_keeps_its_address(read):
    page = f"""<link rel=canonical href="https://example.org/a"><style>p {{}}</style>
        <nav>Home</nav><ul><li><a href=a>News</a><li><a href=b>Sport</a></ul>
        <script>track()</script><p>{PROSE}</p><div class=cookie-banner>Accept</div>
        <footer>Imprint</footer>"""
    (document,) = read("a.html", page)
    assert (document["text"], document["url"]) == (PROSE, "https://example.org/a")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<ul><li>Bring a <a href=a>ticket</a> along.</ul>", "Bring a ticket along."),
        (f'<section id="related-work"><p>{PROSE}</section>', PROSE),
        (f'<script src="a.js"/><p>{PROSE}</p><script>go()</script>', PROSE),
        (f"<p>Set the <title> first.<p>{PROSE}", PROSE),
        ('<h2 id="search">Searching</h2>', "Searching"),
        ("<figure><pre>row()</pre><figcaption>Rowing</figcaption></figure>", "row()\nRowing"),
        ("<p><b>中</b>文 <i>in</i> &rarr; <i>out</i>", "中文 in → out"),
    ],
)
def test_html_keeps_content_that_is_easily_lost(read, markup, text):
    assert text in read("a.html", f"<p>Welcome aboard.</p>{markup}")[0]["text"]


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ("Größe und Schönheit der Häuser", "cp1252", "iso-8859-1"),
        ("Größe und Schönheit der Häuser", "utf-8", "iso-8859-1"),
        ("Паром отправляется из гавани каждый час", "koi8-r", ""),
        ("Prom odpływa z przystani co godzinę, również w święta", "iso-8859-2", "utf-8"),
        ("フェリーは一時間ごとに港を出発します。", "shift_jis", ""),
        ("Το πλοίο φεύγει κάθε ώρα", "utf-16-le", ""),
    ],
)
def test_letters_survive_whatever_the_page_declares(read, text, encoding, declared):
    page = f'<meta charset="{declared}"><p>{text}</p>'
    assert read("a.html", page.encode(encoding))[0]["text"] == text


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<details><summary>Tents</summary>Stoves</details>", "Tents Stoves"),
        ("<fieldset><legend>Tents</legend>Stoves</fieldset>", "Tents Stoves"),
        ("<p>Tents<img src=a>stoves<button>Buy</button>pegs", "Tents stoves pegs"),
        ("<p>Our <a href=a>tents</a><a href=b>stoves</a> sell well", "Our tents stoves sell well"),
        ("<p><span>Tents</span><span>Stoves</span>", "Tents Stoves"),
        ("<x-tab>tents</x-tab><x-tab>stoves</x-tab>pegs", "tents stoves pegs"),
        ("<p><b>T</b>ents <span>sto</span><span>ves</span> H<sub>2</sub>O", "Tents stoves H2O"),
        ("<pre><span>os</span><span>.</span><span>sep</span></pre>", "os.sep"),
    ],
)
def test_neighbours_are_apart_where_a_browser_shows_them_so(read, markup, words):
    assert " ".join(read("a.html", f"<p>{PROSE}</p>{markup}")[0]["text"].split()[6:]) == words


@pytest.mark.parametrize(
    ("front", "title"),
    [
        ('+++\ntitle = "The \\"Ferry\\"" # Ours\n[extra]\ntitle = "No"\n+++', 'The "Ferry"'),
        ("---\n# Ours\ntitle: >\n  Night\n  ferries\ndate: 2024-13-45\n...", "Night ferries"),
        ("\ufeff---\r\nTitle: 'It''s 1.10'\r\n---", "It's 1.10"),
        ("---\ntitle: No\n---", "No"),
        ("---\nseo:\n  title: Other\n---", "a"),
        ("---\n---", "a"),
    ],
)
@pytest.mark.parametrize("name", ["a.md", "a.html"])
def test_front_matter_gives_the_title_and_is_not_text(read, name, front, title):
    (document,) = read(name, f"{front}\n\n{PROSE}")
    assert (document["title"], document["text"]) == (title, PROSE)


@pytest.mark.parametrize("between", ["Night ferries", "Note: ferries: late"])
def test_text_between_two_rules_is_not_front_matter(read, between):
    assert between in read("a.md", f"---\n{between}\n\n---\n{PROSE}")[0]["text"]


def test_a_pdf_whose_title_is_garbled_takes_its_files_name(read):
    (document,) = read("a.pdf", pdf(PROSE, title="<FEFFDC000041>"))
    assert (document["title"], document["text"]) == ("a", PROSE)


@pytest.mark.parametrize(
    ("pages", "words"),
    [
        (["The time-\ntable of the HAR-\nBOUR"], "The timetable of the HARBOUR"),
        (["A salt-\nproof hull is salt-proof"], "A salt-proof hull"),
        (["Two life-\nboats, a lifeboat, life, boats"], "Two lifeboats"),
        (["A long-\nterm berth for a long term"], "A long-term berth"),
        (
            ["Part ZT-\n90, 12-\nvolt, Anglo-\nSaxon, e-\nmail"],
            "ZT-90, 12-volt, Anglo-Saxon, e-mail",
        ),
        (
            ["Up-to-\ndate, self-\nmade, mainte-\nnance-free"],
            "Up-to-date, self-made, maintenance-free",
        ),
        (["Ein-\nund Ausgang"], "Ein- und Ausgang"),
        (["Ask the har-", "bour master"], "Ask the harbour master"),
        (["Guide\nAsk the har-\n1", "Guide\nbour master\n2"], "Ask the harbour 1 Guide master"),
        (["Boats -\nand more"], "Boats - and more"),
    ],
)
def test_a_broken_word_in_a_pdf_is_joined_and_a_real_hyphen_stays(read, pages, words):
    assert words in " ".join(read("a.pdf", pdf(*pages))[0]["text"].split())


def test_bad_files_are_named_and_stop_nothing(save, folder):
    save("broken.pdf", "%PDF-1.4 and no more")
    save("locked.pdf", pdf(PROSE, trailer="/Encrypt 4 0 R/ID[(a)(a)]"))
    save("scan.pdf", pdf(""))
    save("binary.txt", bytes(range(256)) * 9)
    save("photo.jpg", "")
    save("deep.json", "[" * 100_000)
    save("résumé.txt", PROSE)
    save(os.fsdecode(b"old\xe9.txt"), PROSE)
    (folder / "cut.txt.gz").write_bytes(gzip.compress(PROSE.encode())[:-12])
    for name, target in {"up": ".", "self": "self", "gone": "x", "twin.txt": "résumé.txt"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.txt")
    expected = {
        "broken.pdf": "a broken PDF",
        "locked.pdf": "an encrypted PDF",
        "scan.pdf": "no text; a scan",
        "binary.txt": "binary data",
        "photo.jpg": "not a format",
        "deep.json": "nested too deeply",
        "résumé.txt": PROSE,
        "old\\xe9.txt": PROSE,
        "cut.txt.gz": "a broken gzip",
        "up": "a link loop",
        "self": "a link loop",
        "gone": "a link to nothing",
        "twin.txt": "a link to something",
        "pipe.txt": "not a regular file",
    }
    assert {name: got[: len(expected[name])] for name, got in outcomes(folder).items()} == expected


def test_a_page_that_hangs_the_parser_is_given_up(save, folder, monkeypatch):
    monkeypatch.setattr("hypergeo_whoosh.sources.reading._SECONDS_A_PAGE", 1)
    save("a.html", "<div>" * 1_000_000)
    save("b.txt", PROSE)
    assert outcomes(folder) == {"a.html": "it crashed the reader or took over 1 s", "b.txt": PROSE}


def test_the_size_limit_counts_after_decompression(read):
    assert "limit of 50 MB" in read("a.txt.gz", b"a " * 25_000_001)[0]


def test_hidden_and_excluded_files_are_left_out(save, folder):
    for name in [".git/a.txt", "drafts/a.txt", "old/a.md", "old/a.txt", "new/a.md"]:
        save(name, PROSE)
    assert list(outcomes(folder, exclude=("drafts/", "old/*.md"))) == ["new/a.md", "old/a.txt"]


def test_a_missing_extra_is_an_error_and_not_a_skip(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(HypergeoError, match="'files' extra"):
        read("a.xlsx", "")


def test_a_sites_name_is_dropped_from_a_title_even_behind_a_banner(read):
    page = "<title>Tides — Harbour</title><h1>Harbour</h1><h1>Tides</h1><p>High water at noon."
    assert read("tides.html", page)[0]["title"] == "Tides"
