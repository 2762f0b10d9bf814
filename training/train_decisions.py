"""Trains the adapter that tells whether a sentence of some notes states a decision."""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

import torch

from models import CrossEncoder
from pairs import Pair
from train import batches, fit

RANK = 16
EPOCHS = 4
# As in crates/embed/src/decisions.rs.
CONTEXT_BYTES = 60
# Most sentences state no decision, so each epoch leaves some of those out.
SHARE_OF_OTHERS = 0.6
# Each part of the context is sometimes left out, so that the sentence itself counts most.
SHARE_LEFT_OUT = 0.3


def clipped(text: str) -> str:
    return text.encode()[:CONTEXT_BYTES].decode(errors="ignore")


def pairs_of(lines: list[list[str]], rng: random.Random) -> Iterator[Pair]:
    """Each sentence, with its heading and the sentences after and before it under that heading."""
    heading = ""
    for at, (label, text) in enumerate(lines):
        if label == "h":
            heading = text
        elif label == "1" or rng.random() < SHARE_OF_OTHERS:
            after, before = (
                lines[to][1] if 0 <= to < len(lines) and lines[to][0] != "h" else "" for to in (at + 1, at - 1)
            )
            context = ("" if rng.random() < SHARE_LEFT_OUT else clipped(part) for part in (heading, after, before))
            yield Pair(text, " | ".join(context), (int(label),))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--models", type=Path, help="a folder that holds the base models, in place of the hub")
    args = parser.parse_args()
    files = sorted(Path(__file__).with_name("notes").glob("*.jsonl"))
    documents = [json.loads(line)["lines"] for file in files for line in file.read_text("utf-8").splitlines()]
    rng = random.Random(0)
    torch.manual_seed(0)
    encoder = CrossEncoder(args.models, outputs=1, rank=RANK)
    epochs = ([pair for lines in documents for pair in pairs_of(lines, rng)] for _ in range(EPOCHS))
    fit(encoder, [batch for pairs in epochs for batch in batches(pairs, encoder, rng)])
    encoder.save(args.output)


if __name__ == "__main__":
    main()
