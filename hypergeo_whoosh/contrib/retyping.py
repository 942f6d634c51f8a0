"""Both frameworks rewrite a visitor's text before it is parsed, so `corrected` is made anew."""

import re
from collections.abc import Mapping


def retyped(text: str, respelt: Mapping[str, str]) -> str | None:
    """Return the text with its words as they were searched, or None if none was respelt."""
    if not respelt:
        return None
    words = "|".join(map(re.escape, respelt))
    return re.sub(rf"(?<![^\W_])(?:{words})(?![^\W_])", lambda word: respelt[word[0]], text)
