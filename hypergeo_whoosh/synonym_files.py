"""Read the owner's synonyms from a file in Solr's format."""

import io
import re
import unicodedata
from pathlib import Path

from hypergeo_whoosh.core.ranking.steering import Rule, weighed
from hypergeo_whoosh.decoding import decode
from hypergeo_whoosh.errors import HypergeoError, LimitError

FILE_BYTES = 50_000_000
PAIRS = 2_000_000  # A list of n phrases makes n (n - 1) of them.
PHRASE_CHARACTERS = 500

# Solr knows only the first kind. "c#" and "size #2" are no comments.
_COMMENT = re.compile(r"^\s*#.*|\s#(?:\s.*|$)")
_PIECES = re.compile(r"(\\.|=>|,)")
_UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_OTHER_ARROW = re.compile(r"->|→|⇒|=\s+>|\s=\s")
_OTHER_SIGN = re.compile(r"->|[→⇒=;\t|，、]")  # In a line that would be a single phrase.


def read_rules(path: Path) -> tuple[list[Rule], int]:
    """Return what a file pins to each phrase, and how many of its lines are rules."""
    rules: list[Rule] = []
    count = pairs = 0
    for number, line in enumerate(_lines(path), 1):
        try:
            left, right = _sides(line)
        except HypergeoError as error:
            raise type(error)(
                f"{path}, line {number}: {line.strip()[:80]!r}. {error} Nothing was imported."
            ) from None
        if (pairs := pairs + len(left) * len(right)) > PAIRS:
            raise LimitError(f"{path}, line {number}: over {PAIRS:,} pairs of synonyms. Use fewer.")
        names, before = [weighed(listed)[0].casefold() for listed in right], len(rules)
        for phrase, _ in map(weighed, left):
            own = phrase.casefold()
            if others := [each for each, name in zip(right, names, strict=True) if name != own]:
                rules.append((phrase, others))
        count += len(rules) > before
    return rules, count


def checked(phrase: object) -> str:
    """Return a word or phrase as it is kept, with single spaces."""
    if not isinstance(phrase, str) or not phrase.strip():
        raise HypergeoError(f"Give each word or phrase as its own argument, not {phrase!r}.")
    if len(phrase) > PHRASE_CHARACTERS:
        raise LimitError(f"A phrase has over {PHRASE_CHARACTERS} characters. Shorten it.")
    if not weighed(phrase := " ".join(phrase.split()))[1]:
        raise HypergeoError(f"The weight in {phrase!r} must be above 0.")
    return phrase


def _lines(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            data = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise HypergeoError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > FILE_BYTES:
        raise LimitError(f"{path} has over {FILE_BYTES:,} bytes. Import fewer rules.")
    try:
        text = decode(io.BytesIO(data)).read()
    except HypergeoError:
        raise HypergeoError(f"{path} is not a text file. Save it as plain text.") from None
    # Files that were joined end to end have a byte order mark in the middle. Exports pad with NUL.
    return re.sub(r"[\ufeff\x00]", "", unicodedata.normalize("NFC", text)).split("\n")


def _sides(line: str) -> tuple[list[str], list[str]]:
    """Return the phrases before and after a line's arrow. With none, all are on both sides."""
    line = _COMMENT.sub("", line).strip()
    if _UNREADABLE.search(line):
        raise HypergeoError("A character cannot be read. Save the file as plain text in UTF-8.")
    written = [[""]]
    for index, piece in enumerate(_PIECES.split(line)):
        if piece == "=>":
            written.append([""])
        elif piece == ",":
            written[-1].append("")
        else:
            written[-1][-1] += piece[1:] if index % 2 else piece
    # A spreadsheet adds quotes and empty cells.
    stripped = ([each.strip().strip('"') for each in side] for side in written)
    sides = [[checked(each) for each in side if each.strip()] for side in stripped]
    if len(sides) > 2:
        raise HypergeoError("A rule has one '=>' at most.")
    if len(sides) == 2 and not all(sides):
        raise HypergeoError("'=>' needs a word on each side.")
    if len(sides) == 1 and (_OTHER_ARROW if sides[0][1:] else _OTHER_SIGN).search(line):
        raise HypergeoError("Write a rule as 'a, b' or as 'a => b'.")
    if any("|" in weighed(each)[0] for side in sides for each in side):
        raise HypergeoError("Only a weight may follow '|', as in 'inn|0.5'.")
    return sides[0], sides[-1]
