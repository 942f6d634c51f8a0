"""Letters without case or accents. Users' indexes hold the result, so it never changes."""

import re
import unicodedata

INVISIBLE = "\u00ad\u200c\u200d\u2060"  # Soft hyphens and joiners sit inside words.

# Latin, Greek and Cyrillic accents and Hebrew and Arabic vowel points. The marks of other scripts
# spell the word, as does the breve that turns "и" into "й".
_ACCENTS = f"(?!(?<=и)\u0306)[\u0300-\u036f\u0591-\u05bd\u064b-\u0652{INVISIBLE}]"
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
)


def fold(text: str) -> str:
    """Return `text` in lower case and without accents: "Straße Café" gives "strasse cafe"."""
    if text.isascii():
        return text.lower()
    letters = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", letters.translate(_PLAIN_LETTERS))
