"""Trains the cross-encoder's adapter on the families."""

import argparse
import random
import time
from pathlib import Path

import torch
from transformers import get_linear_schedule_with_warmup

from models import CrossEncoder, embed
from pairs import Family, Nearest, Pair, draw_pairs, prompts, read_families, statements

BATCH = 24
LEARNING_RATE = 8e-4
HEAD_LEARNING_RATE = 2e-4
# The very nearest statement of another family sometimes does fill the same slot.
NEGATIVES = slice(1, 6)
REPEATED_SHARE = 0.2
TERSE_DRAWS = 2
LAST_ROUND_PACE = 0.6


def nearest_statements(families: list[Family], folder: Path | None) -> Nearest:
    """Hard negatives are what the embedder will hand to the cross-encoder in use."""
    rows = [(text, at) for at, family in enumerate(families) for text in statements(family)]
    texts = [text for text, _ in rows] + [prompt for family in families for prompt in prompts(family)]
    vectors = embed(texts, folder)
    place = {text: at for at, text in enumerate(texts)}
    owners = torch.tensor([at for _, at in rows])
    fields = [(family["lang"], family["field"]) for family in families]
    languages = torch.tensor([[lang for lang, _ in fields].index(fields[at][0]) for _, at in rows])

    def nearest(text: str, family: int) -> list[str]:
        is_eligible = (owners != family) & (languages == languages[owners == family][0])
        cosines = vectors[: len(rows)] @ vectors[place[text]] + is_eligible - 2 * (owners == family)
        return [texts[at] for at in cosines.topk(NEGATIVES.stop).indices[NEGATIVES]]

    return nearest


def batches(pairs: list[Pair], encoder: CrossEncoder, rng: random.Random) -> list[list[Pair]]:
    """Pairs of about one length go together, so that little time is spent on padding."""
    rng.shuffle(pairs)
    tokens = encoder.tokenizer([pair.first for pair in pairs], [pair.second for pair in pairs])["input_ids"]
    ordered = [pairs[at] for at in sorted(range(len(pairs)), key=lambda at: len(tokens[at]))]
    grouped = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    rng.shuffle(grouped)
    return grouped


def loss_of(batch: list[Pair], encoder: CrossEncoder) -> torch.Tensor:
    logits = encoder.logits([pair.first for pair in batch], [pair.second for pair in batch])
    labels = torch.tensor([[-1 if label is None else label for label in pair.labels] for pair in batch]).float()
    known = labels >= 0
    return torch.nn.functional.binary_cross_entropy_with_logits(logits[known], labels[known])


def train(families: list[Family], epochs: int, folder: Path | None) -> CrossEncoder:
    rng = random.Random(0)
    torch.manual_seed(0)
    nearest, encoder = nearest_statements(families, folder), CrossEncoder(folder)
    fit(encoder, [batch for _ in range(epochs) for batch in batches(draw_pairs(families, nearest, rng), encoder, rng)])
    return encoder


def train_on_terse(encoder: CrossEncoder, families: list[Family], folder: Path | None) -> None:
    """A last round on notes of a few words, among enough of the other pairs to keep what it has learnt."""
    rng, terse = random.Random(1), read_families(folder="terse")
    usual = draw_pairs(families, nearest_statements(families, folder), rng)
    pairs, nearest = rng.sample(usual, round(len(usual) * REPEATED_SHARE)), nearest_statements(terse, folder)
    pairs += (pair for _ in range(TERSE_DRAWS) for pair in draw_pairs(terse, nearest, rng))
    fit(encoder, batches(pairs, encoder, rng), LAST_ROUND_PACE)


def fit(encoder: CrossEncoder, steps: list[list[Pair]], pace: float = 1.0) -> None:
    tuned = encoder.tuned()
    groups = [
        {"params": [p for name, p in tuned.items() if "lora" in name], "lr": LEARNING_RATE * pace},
        {"params": [p for name, p in tuned.items() if "lora" not in name], "lr": HEAD_LEARNING_RATE * pace},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(steps) // 20, len(steps))
    started, losses = time.monotonic(), []
    for step, batch in enumerate(steps, 1):
        loss = loss_of(batch, encoder)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(tuned.values(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % 50 == 0:
            print(
                f"{step}/{len(steps)} loss {sum(losses[-50:]) / 50:.3f} {time.monotonic() - started:.0f} s", flush=True
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--families", type=int, help="use only this many, and leave out the last round")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--models", type=Path, help="a folder that holds the base models, in place of the hub")
    args = parser.parse_args()
    families = read_families(args.families)
    encoder = train(families, args.epochs, args.models)
    if args.families is None:
        train_on_terse(encoder, families, args.models)
    encoder.save(args.output)


if __name__ == "__main__":
    main()
