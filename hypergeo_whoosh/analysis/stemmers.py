"""The stemmer of each language. Each takes a folded word, and gives a folded stem."""

import re
from collections.abc import Callable
from functools import cache

from whoosh import lang
from whoosh.lang import porter
lazy from nltk.stem.porter import PorterStemmer
lazy from nltk.stem.snowball import SnowballStemmer

from hypergeo_whoosh.analysis.folding import fold

type Stemmer = Callable[[str], str]

LANGUAGES = (
    *("arabic", "danish", "dutch", "english", "finnish", "french", "german", "hungarian"),
    *("italian", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish", "none"),
)

# Words are folded before they are stemmed, so that they are found with or without their accents.
# Snowball knows these common endings only with accents, so they get them back.
_ACCENTED_ENDINGS = {
    "french": {"ee": "ée", "ees": "ées", "iere": "ière", "ieres": "ières"},
    "portuguese": {"cao": "ção", "coes": "ções"},
    "spanish": {"cion": "ción"},
}
# Every suffix that Porter's rules know ends in one of these, so other words need not try them.
_ENDINGS = (*"seyi", "ed", "ing", "al", "ul", "ll", "er", "or", "ion", "ism", "ic", "nt", "ou")
# Whoosh's Porter stemmer parts "running" from "run", and "operated" from "operate".
_DOUBLED = re.compile(r"(.+[aeiou]([bdgkmnprtv]))\2(?:ed|ings?)")
_SILENT_E = re.compile(r"(.*[aeiouy].*(?:at|bl|iz))(?:ed|ings?)")


@cache
def nltk_stemmer(language: str) -> Stemmer:
    if language == "none":
        return str
    if language == "english":
        return PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM).stem
    # A new stemmer for each word, as the Arabic one carries state from word to word.
    return lambda word: fold(SnowballStemmer(language).stem(_accented(word, language)))


@cache
def quick_stemmer(language: str) -> Stemmer:
    """Use Whoosh's copy of the algorithm where it has one, as nltk takes long to import."""
    if language in ("arabic", "none"):
        return nltk_stemmer(language)
    if language == "english":
        return _porter
    snowball = lang.stemmer_for_language(language)

    def stem(word: str) -> str:
        try:
            return fold(snowball(_accented(word, language)))
        except IndexError:  # Whoosh 2.7.4 on the Spanish "ague". Its forks give "agu".
            return word[:-1]

    return stem


def _accented(word: str, language: str) -> str:
    for plain, accented in _ACCENTED_ENDINGS.get(language, {}).items():
        if word.endswith(plain):
            return word.removesuffix(plain) + accented
    return word


def _porter(word: str) -> str:
    if len(word) < 3:
        return word
    if not (singular := word.removesuffix("s")).endswith(_ENDINGS):
        return singular
    if word.endswith(("ed", "ing", "ings")):
        if doubled := _DOUBLED.fullmatch(word):
            word = doubled[1]
        elif silent := _SILENT_E.fullmatch(word):
            word = silent[1] + "e"
    stem = porter.stem(word)
    # Porter's rules would turn "one" into "on", and "use" into "us".
    if len(stem) == 2 and stem[0] in "aeiou" and word not in (stem, stem + "s"):
        return stem + "e"
    return stem
