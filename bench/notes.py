#!/usr/bin/env python3
"""Score `extract` on meeting notes and chats. docs/evaluation.md gives the method."""

import argparse
import statistics
from collections import defaultdict

from evaluate import Marks, rows
from project import ROOT, installed_models, project, release_binary


def squeezed(text: str) -> str:
    return "".join(letter for letter in text.casefold() if letter.isalnum())


def states(quote: str, wordings: str | list[str]) -> bool:
    """Whether a sentence holds the labelled words, or is most of them."""
    own = squeezed(quote)
    labelled = map(squeezed, [wordings] if isinstance(wordings, str) else wordings)
    return any(words in own or (own in words and 2 * len(own) > len(words)) for words in labelled)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="held-out", help="a file in bench/notes, without its extension")
    args = parser.parse_args()
    binary = release_binary()
    marks: Marks = defaultdict(list)
    with project(binary, installed_models(binary)) as work:
        for notes in rows(ROOT / "bench" / "notes" / f"{args.set}.jsonl"):
            (work.folder / notes["name"]).write_text(notes["text"], "utf-8")
            ticked = work.json("extract", notes["name"], "--dry-run")["found"]
            for group in ("all", notes["lang"]):
                found = (any(states(one["quote"], decision) for one in ticked) for decision in notes["decisions"])
                marks[f"{group}: decisions that are ticked"] += found
                right = (any(states(one["quote"], decision) for decision in notes["decisions"]) for one in ticked)
                marks[f"{group}: ticked that are decisions"] += right
            marks["notes with the right date"].append(all(one["date"] == notes["date"] for one in ticked))
    for name, results in sorted(marks.items()):
        print(f"{name:36} {100 * statistics.mean(results):5.1f}  (n = {len(results)})")


if __name__ == "__main__":
    main()
