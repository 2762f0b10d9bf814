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
# Most sentences state no decision, so each epoch leaves some of those out.
SHARE_OF_OTHERS = 0.6
SHARE_WITHOUT_HEADING = 0.3
# As in crates/embed/src/decisions.rs.
NO_HEADING = "Notes"


def pairs_of(lines: list[list[str]], rng: random.Random) -> Iterator[Pair]:
    """Each sentence, after the heading above it."""
    heading = NO_HEADING
    for label, text in lines:
        if label == "h":
            heading = text
        elif label == "1" or rng.random() < SHARE_OF_OTHERS:
            yield Pair(NO_HEADING if rng.random() < SHARE_WITHOUT_HEADING else heading, text, (int(label),))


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
