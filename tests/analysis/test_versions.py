"""An index analyses text for ever as it did when it was built.

If a digest fails here, a change of ours, or a new release of a stemmer, a stop list or the compound
splitter, would make users' indexes miss words. Never update one: undo the change, or add a version.
Version 1's digests were made by running `digest` on the first release.
"""

import hashlib
import pickle
from itertools import product

import pytest

from hypergeo_whoosh import HypergeoAnalyzer, HypergeoError
from hypergeo_whoosh.analysis import LANGUAGES
from hypergeo_whoosh.core.text.stopwords import FUNCTION_WORDS

TEXT = """The hotel’s rooms aren't in ALLOWED_HOSTS, os.path.join or --dry-run; C++, C# and .NET
    v2.7.4 wi-fi KX-4410 jo@example.org parseHeader O'Brien U.S.A. HAVING mu\u00adseum ﬁsh Łódź
    हिन्दी 東京タワー 학교에서 l'hôtel für die Gebuehr der Fahrradversicherung, el té y la ague
    и красивая في المكتبات och het että hogy não și che"""
ROOTS = "nation hop run oper generaliz cas kind aim trabalh ház talo книг красив كتب مدرس".split()  # noqa: SIM905
ENDINGS = """s es ed ing ned ning ated ation ational ly ies ness ful e en er ern ung heit lich ée
    ement ière ción amente ando ção ções azione are ului ilor ene ede ande heden ban nak ssa lla
    а ами ого ость ться ات ون ها""".split()  # noqa: SIM905
WORDS = " ".join(map("".join, product(ROOTS, ["", *ENDINGS])))
CALLS = [
    {"mode": "index", "positions": True, "chars": True},
    {"mode": "index", "positions": True, "chars": True, "removestops": False},
    {"mode": "query", "removestops": True},
    {"mode": "query", "chars": True},
    {"mode": "query"},
    {"no_morph": True},
]
DIGESTS = {
    "arabic": ("b03ab0f506c8", "bad2876755fb"),
    "danish": ("1175d86a1c83", "27049487b809"),
    "dutch": ("bff872ac0243", "e5fa2a294840"),
    "english": ("5af43e8d2078", "15a7612afdef"),
    "finnish": ("4fd9baaee174", "b019a2fe1c7c"),
    "french": ("b546c06d864a", "f86fa15b6a59"),
    "german": ("238425253fc9", "54539c7b55b6"),
    "hungarian": ("8979555658a6", "2f904de4fbfb"),
    "italian": ("3c9f64e74881", "fef9dfc355dc"),
    "norwegian": ("33b382670e2a", "37bfcd6adbf0"),
    "portuguese": ("69765691146b", "1629a29f06fd"),
    "romanian": ("9f11b3148b76", "c0689d134624"),
    "russian": ("0c0b0bf8f22f", "bfe5e2f247ce"),
    "spanish": ("b92884694ec8", "6b75fddafa25"),
    "swedish": ("53dcda3687e8", "38419343cc52"),
    "none": ("3ccb37736d79", "966337cf5b08"),
}


def pickled(language, version):
    state = f"Vlanguage\nV{language}\ns" + f"Vversion\nI{version}\ns" * (version > 1)
    return pickle.loads(
        f"chypergeo_whoosh.analysis\nHypergeoAnalyzer\n)\x81}}{state}b.".encode("latin-1")
    )


def digest(analyzer):
    found = [analyzer.terms(WORDS), sorted(analyzer.terms(" ".join(FUNCTION_WORDS)))]
    for options in CALLS:
        names = ["text", "stopped", "pos", *["startchar", "endchar"] * ("chars" in options)]
        found.append([[getattr(t, name) for name in names] for t in analyzer(TEXT, **options)])
    found.append([t.text for word in TEXT.split() for t in analyzer(word, tokenize=False)])
    return hashlib.sha256(ascii(found).encode()).hexdigest()[:12]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_released_version_gives_the_terms_that_it_always_gave(language, version):
    assert digest(pickled(language, version)) == DIGESTS[language][version - 1]


def test_the_first_releases_pickle_stays_version_1_when_whoosh_saves_it_again():
    released = (
        b"\x80\x02chypergeo_whoosh.analysis\nHypergeoAnalyzer\nq\x00)\x81q\x01}q\x02"
        b"X\x08\x00\x00\x00languageq\x03X\x07\x00\x00\x00englishq\x04sb."
    )
    old = pickle.loads(released)
    assert pickle.dumps(old, 2) == released
    assert old.positions("The max_size of C++") == {"max": [0], "size": [1], "c": [2]}
    assert old != HypergeoAnalyzer()


def test_a_new_analyzer_pickles_its_language_and_version_alone():
    analyzer = HypergeoAnalyzer("de")
    analyzer.terms("Häuser")
    assert vars(pickle.loads(pickle.dumps(analyzer))) == {"language": "german", "version": 2}


def test_a_later_releases_index_is_refused_rather_than_misread():
    with pytest.raises(HypergeoError, match="Upgrade"):
        pickled("english", 3).terms("hotel")
