"""Where a run of characters falls apart.

A *run* is what stands between spaces and punctuation: `--dry-run`, `os.path.join`, `isn't`.
Hyphens, dots and the like cut it into *segments*, and underscores cut those into *words*. Each
word takes up one position. Capitals and digits mark its *parts*, which share that position, so
that "JavaScript" and "javascript" make the same phrases.
"""

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from hypergeo_whoosh.analysis.reading import LONGEST_WORD, Purpose, marks

APOSTROPHES = "'’‘ʼ`´′"
HYPHENS = "-‐‑"

# The scripts that put no spaces between words (Korean, none before a particle).
_UNSPACED = (
    "\u0e01-\u0e4e\u0e81-\u0ece\u1780-\u17d3"  # Thai, Lao and Khmer
    "\u1100-\u11ff\uac00-\ud7a3"  # Hangul
    "\u3005-\u3007\u3040-\u30ff\uff66-\uff9f"  # Kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
)
# All but Latin letters and common signs. Without any, a text needs a far smaller expression.
_RARE = re.compile("[^\0-\xac\xae-\u024f\u2010-\u205e\u20a0-\u20bf\u2100-\u27bf]")
# A syllable of decomposed Hangul, or any letter with its marks.
_LETTER = r"\w[\u1160-\u11ff\uff9e\uff9f]*\W*"
_JOINERS = f"{HYPHENS}.@&"
_SEGMENT = re.compile(rf"(?:^\.|[^{_JOINERS}:]|(?<=\d)\.(?=\d))+")
_NOT_HYPHENS = re.compile("[.@&:_]")
# Words with hyphens, such as "100-watt" or "top-10", but not codes such as "KX-4410".
_PROSE = re.compile(rf"(?=.*[^\W\d])(?:[\d.]+[{HYPHENS}])?(?:[^\d.@&:_]|\b\d\d?\b)+")
_WORD = re.compile(r"\.?[^\W_][^_]*")
INITIALS = re.compile(r"[^\W\d_](?:\.[^\W\d_])+")
# In a word's shape, where "A" is a capital, "a" another letter and "0" a digit. The first
# alternative keeps "URLs" and "IPv" whole.
_PART = re.compile(r"A{2,}a(?!a)|A?a+|A+(?!a)|0+(?:\.0+)*")
_VERSION = re.compile(r"0+(?:\.0+){2,3}")
_MOST_PARTS = 10  # A word with more is a hash or a key.
_MOST_SEGMENTS = 16


class Span(NamedTuple):
    position: int
    start: int
    end: int


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter = chr(code)
        if letter in f"{APOSTROPHES}.+#":
            return letter
        shape = "A" if letter.isupper() else "0" if letter.isdigit() else "a"
        return self.setdefault(code, shape if letter.isalnum() else "~")


_SHAPES = _Shapes()


def run_pattern(text: str, elides: bool) -> re.Pattern[str]:
    """Match a run. In a language that `elides`, "l'hôtel" is two, but "O'Brien" is still one."""
    return _run_pattern(not text.isascii() and bool(_RARE.search(text)), elides)


@cache
def _run_pattern(rare: bool, elides: bool) -> re.Pattern[str]:
    letter = rf"[^\Wʼ{_UNSPACED}]" if rare else r"\w"
    letters = f"{letter}{{1,{LONGEST_WORD}}}+"
    if rare:
        letters += f"(?:[{marks()}]{letter}{{0,{LONGEST_WORD}}}+){{0,{LONGEST_WORD}}}+"
    before = r"(?<=\b[oO].)" if elides else r"(?<=[^\d_].)"
    joiner = rf"[{_JOINERS}]|::|[{APOSTROPHES}]{before}(?=[^\W\d_])"
    joined = f"(?:(?:{joiner}){letters}){{0,{_MOST_SEGMENTS - 1}}}+"
    tail = r"(?<=[a-zA-Z])(?:\+\+(?![a-zA-Z+])|(?<![a-zA-Z0-9_].)#(?![a-zA-Z_]))"  # C++ and C#
    # A flag's dashes, or the dot of ".NET", where nothing but a bracket or a quote precedes it.
    free = r"""(?<![^\s(\[{<"'`“‘|,=/*].)"""
    lead = rf"-{free}(?:-(?=[a-zA-Z])|(?=[a-zA-Z]\b(?!-)))|\.{free}(?=(?i:net)\b)"
    # Most runs end at a space, and looking for that first saves a third of the time.
    run = rf"(?=\S)(?:{lead}|){letters}(?:(?= )|{joined}(?:{tail}|))"
    if not rare:
        return re.compile(run)
    return re.compile(rf"{run}|(?=\w)(?:(?=\w)[{_UNSPACED}]|[{marks()}])++")


def split(run: str, purpose: Purpose) -> tuple[list[Span], list[Span]]:
    """Return the stretches of a run that become terms, and its words."""
    if not run.isascii() and _RARE.match(run) and re.match(f"[{_UNSPACED}]", run):
        return _split_unspaced(run, purpose)
    if run.isalnum():
        return [Span(0, 0, len(run))], [Span(0, 0, len(run))]
    segments: list[Span] = []
    words: list[Span] = []
    for segment in _SEGMENT.finditer(run):
        first = len(words)
        for word in _WORD.finditer(run, *segment.span()):
            words.append(Span(len(words), *word.span()))
        if len(words) > first:
            segments.append(Span(first, *segment.span()))
    if not words:
        return [], []
    whole = _joined(segments[0], segments[-1])
    flags = [whole._replace(start=0)] if run[0] == "-" else []
    if len(segments) == 1 and not flags and purpose is Purpose.INDEX:
        return [whole, *words], words
    prose = _PROSE.fullmatch(run)
    initials = INITIALS.fullmatch(run)
    code = flags or initials or "@" in run or not (prose or _NOT_HYPHENS.search(run))
    # Pairs let "os.path" find "os.path.join", and "2024-01" find "2024-01-31".
    pairs = [] if prose or initials else [_joined(*pair) for pair in pairwise(segments)]

    match purpose:
        case Purpose.INDEX:
            spans = [*flags, whole, *pairs, *segments, *words]
        case Purpose.PHRASE:
            longest = {span.position: span for span in [*words, *segments, *flags]}
            spans = [*longest.values()]
        case Purpose.FREE_TEXT:
            # The "e" of "e-mail" would match every "e.g.".
            telling = [segment for segment in segments if segment.end - segment.start > 1]
            spans = [*flags, whole, *([] if code else telling)]
        case _ if flags:
            spans = flags
        case _ if prose:
            # "low-cost" is more often written "low cost", and "e-mail" more often "email".
            short = len(segments) == 2 and any(end - start <= 2 for _, start, end in segments)
            spans = [whole] if short and not run[0].isdigit() else segments
        case _:
            spans = pairs or [whole]
    return spans, words


def is_simple(text: str) -> bool:
    """Tell whether `text` is a number, or a word with no parts, as nine runs in ten are."""
    if not text.isalpha():
        return text.isascii() and text.isdigit()
    return text.isascii() and (len(text) == 1 or text[1:].islower() or text.isupper())


def parts(word: str) -> list[tuple[int, int]]:
    """Return where the parts of "parseHeader", "KX4410" or "O'Brien" start and end."""
    if is_simple(word) or word.startswith("."):  # ".NET" is not "net".
        return []
    shape = word.translate(_SHAPES)
    if "~" in shape:  # An accent belongs to its letter.
        shape = re.sub("([^~])~+", lambda accented: accented[1] * len(accented[0]), shape)
    found = [part.span() for part in _PART.finditer(shape)]
    if len(found) > _MOST_PARTS:
        return []
    for version in _VERSION.finditer(shape):  # "2.7" finds "2.7.4".
        dots = [n for n in range(*version.span()) if shape[n] == "."]
        found += [(version.start(), dot) for dot in dots[1:]]
    return [(start, end) for start, end in found if end - start > 1]


def _split_unspaced(run: str, purpose: Purpose) -> tuple[list[Span], list[Span]]:
    """With no dictionary, a word is found by each pair of letters in it."""
    letters = [Span(n, *letter.span()) for n, letter in enumerate(re.finditer(_LETTER, run))]
    pairs = [_joined(*pair) for pair in pairwise(letters)]
    if purpose is Purpose.INDEX:
        return pairs + letters, letters
    return (pairs + letters[-1:] if purpose is Purpose.PHRASE else pairs or letters), letters


def _joined(first: Span, last: Span) -> Span:
    return Span(first.position, first.start, last.end)
