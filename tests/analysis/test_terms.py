import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from hypergeo_whoosh.analysis import LANGUAGES, HypergeoAnalyzer, fold
from hypergeo_whoosh.errors import HypergeoError


def terms(text, language="english", **options):
    return [token.text for token in HypergeoAnalyzer(language)(text, **options)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The hotel’s rooms aren't running", ["the", "hotel", "room", "arent", "run"]),
        ("Python 3.11, vitamin C.", ["python", "3.11", "vitamin", "c"]),
        ("one US envoy used it", ["one", "us", "envoi", "use", "it"]),
        ("max_size low-cost", ["max_size", "max", "size", "lowcost", "low", "cost"]),
        ("getHTTPHeaders URLs", ["gethttphead", "get", "http", "header", "url"]),
        ("we'll see--soon", ["we", "see", "soon"]),
        ("9f86d081a84c7d659a2f ___", ["9f86d081a84c7d659a2f"]),
        ("mu\u00adseum ﬁsh Łódź", ["museum", "fish", "lodz"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("東京tower", ["東京", "東", "京", "tower"]),
        ("", []),
    ],
)
def test_text_becomes_terms(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("english", "Café cafes CAFÉS"),
        ("de", "Häuser Hauses haus"),
        ("english", "operate operated operating"),
        ("english", "James James's James’s Jamesʼs"),
        ("german", "Gebühr Gebuehr GEBUEHREN"),
        ("german", "Straße STRASSEN"),
        ("spanish", "información informacion informaciones"),
        ("french", "aimée aimees aimer"),
        ("russian", "красивый красивая"),
    ],
)
def test_forms_of_a_word_share_one_term_with_or_without_accents(language, forms):
    found = terms(f"{forms} {unicodedata.normalize('NFD', forms)}", language)
    assert found == found[:1] * 2 * len(forms.split())


def test_an_accent_tells_a_word_from_a_stop_word():
    assert terms("te gusta el té", "spanish", mode="query", removestops=True) == ["gust", "te"]
    assert terms("für fur", "german", mode="query", removestops=True) == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_works_without_nltk_data(language):
    assert len(terms("Kenya 1990", language)) == 2


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(HypergeoError, match="german"):
        HypergeoAnalyzer("klingon")


def test_fold_drops_case_and_accents():
    assert fold("Straße İSTANBUL Ἀθῆναι Ёжик мой") == "strasse istanbul αθηναι ежик мой"


def test_parts_have_their_own_characters_and_a_whole_has_its_first_words_position():
    text = "an e-mail toJSON"
    tokens = HypergeoAnalyzer()(text, positions=True, chars=True, start_pos=10)
    assert [(text[t.startchar : t.endchar], t.pos) for t in tokens] == [
        *[("an", 10), ("e-mail", 11), ("e", 11), ("mail", 12)],
        *[("toJSON", 13), ("to", 13), ("JSON", 13)],
    ]


def test_a_keyword_has_a_term_of_its_own_that_ranks_but_is_never_required():
    assert terms("IT fixed it") == ["IT", "it", "fix", "it"]
    assert terms("IT", mode="query") == ["IT", "it"]
    assert terms("IT", mode="query", removestops=True) == ["it"]


def test_unstemmed_words_are_readable():
    assert terms("Cafés’ Wi‑Fi wasn’t", no_morph=True) == ["cafés", "wi-fi", "wi", "fi", "wasn't"]


def test_french_drops_an_elided_article_from_its_word():
    assert terms("l’hôtel", "french", mode="query", removestops=True) == ["hotel"]


@pytest.mark.parametrize("language", ["english", "german", "french"])
def test_random_text_reads_alike_whole_or_chunk_by_chunk_and_by_either_route(language):
    pieces = [*"aB3_-.'+#@:( é’東の한\u0301\u00ad", " ", "--", "NET", "the", "ue", "'s", "n't"]
    random, analyzer = Random(0), HypergeoAnalyzer(language)
    for _ in range(1500):
        text = "".join(random.choices(pieces, k=12))
        for options in {}, {"mode": "query"}, {"mode": "query", "removestops": True}:
            alone = [term for chunk in text.split() for term in terms(chunk, language, **options)]
            assert terms(text, language, **options) == alone, text
        places = analyzer.positions(text)
        tokens = [(t.pos, t.text) for t in analyzer(text, positions=True)]
        assert sorted(tokens) == sorted((p, term) for term in places for p in places[term]), text
        assert [p for p, _ in tokens] == sorted(p for p, _ in tokens), text
        # So a text, put in quotes, finds itself.
        phrase = terms(text, language, mode="query", chars=True)
        assert all(n in places[term] for n, term in enumerate(phrase)), text


@pytest.mark.parametrize("language", ["english", "german", "spanish"])
def test_a_new_index_is_searched_without_importing_nltk_or_the_compound_splitter(language):
    code = (
        "import sys; from hypergeo_whoosh import HypergeoAnalyzer as A;"
        f"list(A({language!r})('Fahrradversicherungen', mode='query')); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"nltk", "charsplit_fst"} & set(modules)


def test_threads_agree_while_the_cache_overflows(monkeypatch):
    monkeypatch.setattr("hypergeo_whoosh.analysis.reading._REMEMBERED_RUNS", 5)
    texts = [" ".join(f"x{a}{b}rolling" for b in "bcdfg" * 20) for a in "aeiou"]
    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(terms, texts)) == [t.replace("ling", "").split() for t in texts]
