"""Made-up cards and questions, the same on every run."""

import itertools
import json
import random
from pathlib import Path

SERVICES = ["checkout", "ledger", "catalogue", "shipping", "support", "analytics"]
PARTS = ["queue", "cache", "store", "proxy", "worker", "feed", "index"]
SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aiou"]
VOCABULARY = 20_000
# Zipf's law, so that a few words are in most cards. No stop list knows them, as in a foreign language.
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))


def word(number: int, syllables: int = 3) -> str:
    size = len(SYLLABLES)
    scrambled = number * 7919 % size**syllables
    return "".join(SYLLABLES[scrambled // size**place % size] for place in range(syllables)) + "x"


def marker(number: int) -> str:
    """A word that only this card holds."""
    return word(number, 5)


def text(number: int) -> str:
    drawn = random.Random(number).choices(range(VOCABULARY), cum_weights=WEIGHTS, k=12)
    first, second, *rest = map(word, drawn)
    subject = f"{SERVICES[number % len(SERVICES)]} {PARTS[number % len(PARTS)]} {marker(number)}"
    return f"The {subject} uses {first} with {second} because {' '.join(rest)}."


def question(number: int) -> str:
    """Asks about one card with its rare word, some of its others, and the commonest of all."""
    words = text(number).rstrip(".").split()
    return f"Why does the {' '.join(words[1:4])} use {' '.join(words[5:6] + words[9:12])} {word(0)} {word(1)}?"


def write_rows(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as rows:
        rows.writelines(json.dumps({"key": f"card-{n}", "text": text(n)}) + "\n" for n in range(count))
