"""Scores adapters on an everyday set, and plots each score against the number of families."""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from matplotlib import pyplot

from models import CrossEncoder, embed

SHORTLIST = 3


def read(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def score(encoder: CrossEncoder, folder: Path, vectors: dict[str, torch.Tensor]) -> dict[str, float]:
    """The models alone, with no words and no thresholds but zero, so that only the adapter differs."""

    def shortlist(text: str, cards: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return sorted(cards, key=lambda card: -float(vectors[card["text"]] @ vectors[text]))[:SHORTLIST]

    cards, tally = read(folder / "cards.jsonl"), defaultdict(list)
    replaced = {card.get("replaces") for card in cards}
    for asked in read(folder / "questions.jsonl"):
        near = shortlist(asked["q"], [c for c in cards if c["lang"] == asked["lang"] and c["id"] not in replaced])
        logits = encoder.logits([asked["q"]] * len(near), [card["text"] for card in near])[:, 0]
        answer = near[int(logits.argmax())]["id"] if logits.max() > 0 else None
        tally["Near misses stopped on" if asked["expect"] is None else "Answered rightly"].append(
            answer == asked["expect"]
        )
    pairs = [pair for pair in read(folder / "pairs.jsonl") if pair["label"] != "same"]
    logits = encoder.logits([pair["a"] for pair in pairs], [pair["b"] for pair in pairs])[:, 1]
    for pair, logit in zip(pairs, logits, strict=True):
        tally["Pairs judged rightly"].append((logit > 0).item() == (pair["label"] == "conflict"))
    return {name: round(100 * sum(marks) / len(marks), 1) for name, marks in tally.items()}


def plot(scores: dict[int, dict[str, float]], output: Path) -> None:
    _, axes = pyplot.subplots(figsize=(6, 3.5), layout="constrained")
    for name in next(iter(scores.values())):
        axes.plot(list(scores), [figures[name] for figures in scores.values()], marker="o", label=name)
    axes.set(xlabel="Training families (0 is the base model)", ylabel="Percent", ylim=(0, 100))
    axes.legend()
    pyplot.savefig(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a folder of cards, questions and pairs")
    parser.add_argument("adapters", nargs="+", metavar="FAMILIES=FILE")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--models", type=Path, help="a folder that holds the base models, in place of the hub")
    args = parser.parse_args()
    texts = [row.get("text") or row["q"] for name in ("cards", "questions") for row in read(args.set / f"{name}.jsonl")]
    vectors, encoder = dict(zip(texts, embed(texts, args.models), strict=True)), CrossEncoder(args.models)
    with torch.no_grad():
        scores = {0: score(encoder, args.set, vectors)}
        for count, file in (adapter.split("=") for adapter in args.adapters):
            encoder.load(Path(file))
            scores[int(count)] = score(encoder, args.set, vectors)
    print(json.dumps(scores, indent=1))
    if args.plot:
        plot(scores, args.plot)


if __name__ == "__main__":
    main()
