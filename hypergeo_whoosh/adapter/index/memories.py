"""What a field's analyzer makes of each piece of text, remembered from search to search."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

from whoosh import analysis
from whoosh.analysis.analyzers import CompositeAnalyzer

from hypergeo_whoosh.analysis import HypergeoAnalyzer

type Tokens = tuple[tuple[int, int, str], ...]  # The start, end and term of each.

LONGEST_CHUNK = 200
_REMEMBERED = 100_000
# Whoosh's usual tokenizer, and that of its forks, for which a star is a letter.
_STOCK_CUTS = (r"\w+(\.?\w+)*", False), (r"[\w\*]+(\.?[\w\*]+)*", False)
_ENGLISH_STEMMERS = "whoosh.lang.porter", "whoosh.lang.porter2"
_WITHIN_A_CHUNK = {
    *(analysis.LowercaseFilter, analysis.StopFilter, analysis.StemFilter, analysis.CharsetFilter),
    *(analysis.IntraWordFilter, analysis.NgramFilter, analysis.SubstitutionFilter),
}


class Habit(Enum):
    """What can be relied on in an analyzer. Each implies those above it."""

    UNKNOWN = auto()
    CHUNKS = auto()  # It never looks across white space.
    BEGINNINGS = auto()  # Accents, hyphens and apostrophes aside, a term begins as it is written.
    STOCK_WORDS = auto()  # It has Whoosh's usual tokenizer, and makes at most one term of a word.


class Memory(dict[str, Tokens]):
    """The tokens of each chunk, which is what lies between white space."""

    def __init__(self, analyzer: Any) -> None:
        self.analyzer, self.habit, self.terms = analyzer, _habit(analyzer), Terms(analyzer)

    def __missing__(self, chunk: str) -> Tokens:
        return kept(self, chunk, tuple(self.analyze(chunk)))

    def analyze(self, text: str) -> Iterator[tuple[int, int, str]]:
        for token in self.analyzer(text, positions=True, chars=True, mode="index"):
            if getattr(token, "startchar", None) is not None:
                yield token.startchar, token.endchar, token.text


class Terms(dict[str, str]):
    """Each word's term, or "", under `Habit.STOCK_WORDS`.

    A page meets a dozen new words, and Whoosh's chain of filters takes three times as long.
    """

    def __init__(self, analyzer: Any) -> None:
        self._filters = stages(analyzer)[1:]

    def __missing__(self, word: str) -> str:
        term = word
        for stage in self._filters:
            if type(stage) is analysis.LowercaseFilter:
                term = term.lower()
            elif type(stage) is analysis.StemFilter:
                term = term if term in stage.ignore else stage.stemfn(term)
            elif term in stage.stops or not stage.min <= len(term) <= (stage.max or len(term)):
                return kept(self, word, "")
        return kept(self, word, term)


def kept[Value](memory: dict[str, Value], key: str, value: Value) -> Value:
    if len(memory) >= _REMEMBERED:
        memory.clear()
    if len(key) <= LONGEST_CHUNK:
        memory[key] = value
    return value


def stages(analyzer: Any) -> list[Any]:
    return analyzer.items if isinstance(analyzer, CompositeAnalyzer) else [analyzer]


def _habit(analyzer: Any) -> Habit:
    if type(analyzer) is HypergeoAnalyzer:
        return Habit.BEGINNINGS if analyzer.language in ("english", "none") else Habit.CHUNKS
    tokenizer, *filters = stages(analyzer)
    if type(tokenizer) is not analysis.RegexTokenizer or {*map(type, filters)} - _WITHIN_A_CHUNK:
        return Habit.UNKNOWN
    cut = tokenizer.expression.pattern, tokenizer.gaps
    if cut in _STOCK_CUTS:
        return Habit.STOCK_WORDS if all(map(_keeps_beginnings, filters)) else Habit.CHUNKS
    return Habit.CHUNKS if cut == (r"\s+", True) else Habit.UNKNOWN


def _keeps_beginnings(stage: Any) -> bool:
    if type(stage) is analysis.StemFilter:
        return not stage.lang and getattr(stage.stemfn, "__module__", "") in _ENGLISH_STEMMERS
    return type(stage) in (analysis.LowercaseFilter, analysis.StopFilter)
