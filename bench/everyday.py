#!/usr/bin/env python3
"""Score short statements in ordinary words, of which some are later replaced. docs/evaluation.md has the measures."""

import argparse
import statistics
from collections import defaultdict
from pathlib import Path
from typing import Any

from evaluate import Marks, offered, rows
from project import ROOT, Project, installed_models, project, release_binary

SETS = ROOT / "bench" / "everyday"


def remember_all(work: Project, cards: list[Any], is_linked: bool, marks: Marks) -> dict[str, str]:
    """Records the cards in order, and gives the ID that each one got."""
    ids: dict[str, str] = {}
    for card in cards:
        replaced = ids.get(card.get("replaces"))
        ruling = work.json("remember", card["text"], *(["--supersedes", replaced] if replaced and is_linked else []))
        ids[card["id"]] = ruling["card"]["id"]
        if not is_linked:
            likely = [near["id"] for near in ruling["near"] if near["likely"]]
            marks["writes with a false `likely`"].append(any(near != replaced for near in likely))
            if replaced:
                marks["replaced card in `near`"].append(any(near["id"] == replaced for near in ruling["near"]))
                marks["replaced card is `likely`"].append(replaced in likely)
    return ids


def mark_answer(packet: Any, wanted: str, old: str | None, language: str, marks: Marks) -> None:
    given = [card["id"] for card in packet["selected"]]
    first = given[0] if given else ""
    for name in ("right", f"right in {language}"):
        marks[name].append(first == wanted)
    marks["wrong"].append(bool(first) and first not in (wanted, old))
    marks["shown among three"].append(any(card["id"] == wanted for card in offered(packet)))
    if old:
        is_signalled = wanted in given or any(card["id"] == wanted for card in packet["later"])
        marks["old decision as the answer"].append(first == old)
        marks["the same, with no sign of the newer"].append(first == old and not is_signalled)
    else:
        marks["false conflicts"].append(packet["status"] == "conflict")


def score(binary: Path, models: Path | None, folder: Path, is_linked: bool) -> Marks:
    cards, questions = rows(folder / "cards.jsonl"), rows(folder / "questions.jsonl")
    replaces = {card["id"]: card.get("replaces") for card in cards}
    marks: Marks = defaultdict(list)
    for language in sorted({card["lang"] for card in cards}):
        asked = [question for question in questions if question["lang"] == language]
        with project(binary, models) as work:
            ids = remember_all(work, [card for card in cards if card["lang"] == language], is_linked, marks)
            packets = work.batch([question["q"] for question in asked], "ask")
        for question, packet in zip(asked, packets, strict=True):
            if wanted := question["expect"]:
                mark_answer(packet, ids[wanted], ids.get(replaces[wanted]), language, marks)
            else:
                marks["near misses stopped on"].append(packet["status"] == "unknown")
    return marks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="held-out", help="a folder, or the name of one in bench/everyday")
    parser.add_argument("--model", action="store_true", help="use the models")
    arguments = parser.parse_args()
    binary = release_binary()
    models = installed_models(binary) if arguments.model else None
    for mode in ("linked", "unlinked"):
        for name, values in sorted(score(binary, models, SETS / arguments.set, mode == "linked").items()):
            print(f"{mode:9} {name:36} {100 * statistics.mean(values):5.1f}  (n = {len(values)})")


if __name__ == "__main__":
    main()
