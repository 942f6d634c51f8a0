"""Rebuild the word lists in hypergeo_whoosh/core/text/english, whose NOTICE credits the sources.

python -m benchmarks.word_lists /usr/share/wordnet    # Debian's wordnet-base
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from huggingface_hub import hf_hub_download

from hypergeo_whoosh.core.text.inflections import word_key

FOLDER = Path(__file__).parents[1] / "hypergeo_whoosh/core/text/english"
THINGS = "06", "13"  # WordNet's files of artifacts and foods: what shops sell.
# Everyday words that are too short for the rule below, or newer than WordNet 3.0.
NEWER = "tv pc app smartphone wifi podcast login logout hoodie earbuds ebook username signup webcam"


def vocabulary(model: str) -> list[str]:
    """The whole words that a BERT model knows, the commonest first."""
    tokens = Path(hf_hub_download(model, "vocab.txt")).read_text("utf-8").split("\n")
    return [token for token in tokens if re.fullmatch("[A-Za-z]{3,}", token)]


def synsets(folder: Path) -> Iterator[tuple[str, str, list[str], list[tuple[str, ...]]]]:
    """Yield each synset's address, file, words and antonyms as (address, from word, to word)."""
    for kind, name in {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}.items():
        for line in (folder / f"data.{name}").read_text("ascii").splitlines():
            if line[0].isdigit():
                offset, file, _, count, *rest = line.partition("|")[0].split()
                words = [word.partition("(")[0] for word in rest[: 2 * int(count, 16) : 2]]
                antonyms = re.findall(r"! (\d+ \w) (\w\w)(\w\w)", " ".join(rest))
                yield f"{offset} {kind}", file, words, antonyms


def main(wordnet: Path) -> None:
    entries = list(synsets(wordnet))
    members = {address: words for address, _, words, _ in entries}
    lower = {word_key(word) for words in members.values() for word in words if word.islower()}
    cased = set(vocabulary("google-bert/bert-base-cased"))
    cased.update(NEWER.split())
    listed = [
        word
        if word in cased or (word_key(word) in lower and word.title() not in cased)
        else word.title()
        for word in vocabulary("google-bert/bert-base-uncased")
    ]
    known = set(map(str.lower, listed))
    things = {
        word
        for _, file, words, _ in entries
        if file in THINGS
        for word in words
        if re.fullmatch("[a-z]{4,12}", word) and word not in known
    }
    things |= set(NEWER.split()) - known
    pairs = {
        tuple(sorted([words[int(source, 16) - 1], members[address][int(target, 16) - 1]]))
        for _, _, words, antonyms in entries
        for address, source, target in antonyms
    }
    opposites = [" ".join(pair) for pair in sorted(pairs) if known.issuperset(pair)]
    (FOLDER / "words.txt").write_text("\n".join([*listed, *sorted(things), ""]), "ascii")
    (FOLDER / "opposites.txt").write_text("\n".join([*opposites, ""]), "ascii")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
