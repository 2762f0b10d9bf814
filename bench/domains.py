#!/usr/bin/env python3
"""Measure how well decisions are recovered outside software, beside plain BM25. docs/evaluation.md gives the method."""

import argparse
import re
import sqlite3
import statistics
import sys
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from evaluate import rows
from project import ROOT, Project, installed_models, project, release_binary

HISTORIES = ROOT / "bench" / "histories"
SYSTEMS = ["Memcourt", "BM25", "BM25, current only"]
KINDS = ["current", "rejected", "why", "who"]
STATE_AFTER = {"reject": "rejected", "retire": "retired"}


@dataclass
class Card:
    """What the script says of a card, worked out without asking the memory."""

    id: str
    topic: str | None
    text: str
    by: str
    state: str
    reasons: list[str] = field(default_factory=list)


def play(steps: list[Any], work: Project) -> dict[str, Card]:
    cards: dict[str, Card] = {}
    for step in steps:
        if step["act"] == "remember":
            flags = [f"--{name}={step[name]}" for name in ("topic", "kind", "state", "date", "why") if name in step]
            if step.get("replace"):
                flags.append("--replace")
                for older in cards.values():
                    if older.topic == step["topic"] and older.state == "current":
                        older.state = "superseded"
            made = work.json("remember", step["text"], f"--field=decided_by={step['by']}", *flags)["card"]
            state = step.get("state", "current")
            cards[step["card"]] = Card(made["id"], step.get("topic"), step["text"], step["by"], state)
        else:
            work.run(step["act"], cards[step["card"]].id, "--why", step["why"])
            cards[step["card"]].state = STATE_AFTER[step["act"]]
        cards[step["card"]].reasons.append(step["why"])
    stored = {card["id"]: card["state"] for card in work.json("list", "--all")["cards"]}
    if stored != {card.id: card.state for card in cards.values()}:
        raise SystemExit("the memory does not hold the cards that the history describes")
    return cards


def is_recovered(kind: str, wanted: Card, packet: Any) -> bool:
    """The card comes first on its proper side of the packet, with whatever was asked about it."""
    side = packet["selected" if wanted.state == "current" else "suppressed"]
    if packet["status"] == "unknown" or not side or side[0]["id"] != wanted.id:
        return False
    if kind == "why":
        return wanted.reasons[-1] in (side[0]["rationale"], side[0].get("state_reason"))
    return kind != "who" or side[0]["fields"].get("decided_by") == wanted.by


def bm25(cards: list[Card], question: str) -> str | None:
    """The ID of the best match for any of the question's words."""
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE cards USING fts5(id UNINDEXED, words, tokenize='porter unicode61')")
        texts = [(card.id, " ".join([card.topic or "", card.text, card.by, *card.reasons])) for card in cards]
        index.executemany("INSERT INTO cards VALUES (?, ?)", texts)
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        best = index.execute("SELECT id FROM cards WHERE cards MATCH ? ORDER BY rank LIMIT 1", [query]).fetchone()
    return str(best[0]) if best else None


def mark(asked: Any, cards: dict[str, Card], packet: Any) -> dict[str, list[bool]]:
    """For each measure that the question counts towards, a mark for each system."""
    current = [card for card in cards.values() if card.state == "current"]
    hits = [bm25(searched, asked["question"]) for searched in (list(cards.values()), current)]
    if asked["kind"] == "unanswerable":
        return {"abstains": [packet["status"] == "unknown", *(hit is None for hit in hits)]}
    wanted = cards[asked["expect"]]
    right = [is_recovered(asked["kind"], wanted, packet), *(hit == wanted.id for hit in hits)]
    marks = {"right": right, asked["kind"]: right}
    if asked["kind"] == "current":
        given = [packet["selected"][0]["id"] if packet["selected"] else None, *hits]
        marks["stale"] = [first not in [None, *(card.id for card in current)] for first in given]
    return marks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", action="store_true", help="use the embedding model")
    parser.add_argument("--misses", action="store_true", help="list the questions that Memcourt gets wrong")
    arguments = parser.parse_args()
    binary = release_binary()
    models = installed_models(binary) if arguments.model else None
    domains = sorted(path.name.split(".")[0] for path in HISTORIES.glob("*.questions.jsonl"))
    table: defaultdict[str, list[list[bool]]] = defaultdict(list)
    for domain in domains:
        questions = rows(HISTORIES / f"{domain}.questions.jsonl")
        with project(binary, models) as work:
            cards = play(rows(HISTORIES / f"{domain}.jsonl"), work)
            work.run("model", "index")
            packets = work.batch([asked["question"] for asked in questions], "ask")
        for asked, packet in zip(questions, packets, strict=True):
            marks = mark(asked, cards, packet)
            if arguments.misses and not marks.get("right", marks.get("abstains", []))[0]:
                print(f"{domain}, {asked['kind']}: {asked['question']} -> {packet['answer']!r}", file=sys.stderr)
            if "right" in marks:
                marks[domain] = marks["right"]
            for name, by_system in marks.items():
                table[name].append(by_system)
    print(f"{'':12}{'n':>4}", *(f"{system:>19}" for system in SYSTEMS))
    for name in ["right", *KINDS, *domains, "stale", "abstains"]:
        shares = (100 * statistics.mean(column) for column in zip(*table[name], strict=True))
        print(f"{name:12}{len(table[name]):4}", *(f"{share:19.1f}" for share in shares))


if __name__ == "__main__":
    main()
