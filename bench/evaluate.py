#!/usr/bin/env python3
"""Measure how often Memcourt is right. docs/evaluation.md gives the method and the data's formats."""

import argparse
import json
import re
import shutil
import statistics
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any

from project import ROOT, Project, installed_models, project, release_binary

Marks = defaultdict[str, list[float]]


def rows(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]


def files(cards: list[Any]) -> list[str]:
    return [card["key"].removeprefix("records/") for card in cards]


def mark_states(cards: list[Any], labels: list[Any], marks: Marks) -> None:
    names = dict(zip((card["id"] for card in cards), files(cards), strict=True))
    decisions = {names[card["id"]]: card for card in cards if card["kind"] != "note"}
    for label in labels:
        card = decisions.get(label["file"], {"state": "not-a-record", "superseded_by": []})
        marks["state"].append(
            label["state"] == "unknown" or card["state"] in [label["state"], *label.get("also_ok", [])]
        )
        if label["state"] == "superseded" and label["superseded_by"]:
            marks["links"].append(any(names[newer] in label["superseded_by"] for newer in card["superseded_by"]))


def offered(packet: Any) -> list[Any]:
    """The first three cards that a packet puts before its reader, as the answer or not."""
    sides = [card for conflict in packet["conflicts"] for card in conflict]
    return [*packet["selected"][:1], *packet["later"], *packet["selected"][1:], *sides, *packet["related"]][:3]


def mark_answer(asked: Any, packet: Any, marks: Marks) -> None:
    is_unknown = packet["status"] == "unknown"
    if asked["kind"] == "unanswerable":
        marks["abstains"].append(is_unknown)
        return
    was_rejected = asked["kind"] == "rejected"
    given = files(packet["suppressed" if was_rejected else "selected"])
    forbidden = asked["never"] + (asked["expect"] if was_rejected else [])
    is_right = not is_unknown and bool(given) and given[0] in asked["expect"]
    marks["right"].append(is_right)
    marks["wrong"].append(packet["status"] == "answered" and not is_right)
    marks["shown"].append(is_right or any(name in asked["expect"] for name in files(offered(packet))))
    marks["stale"].append(any(name in forbidden for name in files(packet["selected"])))


def ask_all(work: Project, path: Path, marks: Marks) -> None:
    questions = rows(path)
    packets = work.batch([asked["question"] for asked in questions], "ask")
    for asked, packet in zip(questions, packets, strict=True):
        mark_answer(asked, packet, marks)


def records(binary: Path, models: Path | None, folders: list[Path], marks: Marks) -> None:
    for folder in folders:
        with project(binary, models) as work:
            shutil.copytree(folder, work.folder / "records", copy_function=shutil.copyfile)
            work.run("import", "records")
            work.run("model", "index")
            if (labels := Path(f"{folder}.expected.jsonl")).exists():
                mark_states(work.json("list", "--all")["cards"], rows(labels), marks)
            ask_all(work, Path(f"{folder}.questions.jsonl"), marks)


def peps(binary: Path, models: Path | None, folders: list[Path], marks: Marks) -> None:
    """This project's own questions, on a checkout's `peps` folder."""
    for folder in folders:
        with project(binary, models) as work:
            (work.folder / "records").mkdir()
            for record in folder.glob("pep-*.rst"):
                shutil.copyfile(record, work.folder / "records" / record.name)
            work.run("import", "records")
            work.run("model", "index")
            ask_all(work, ROOT / "bench" / "questions" / "peps.jsonl", marks)


def turns_of(conversation: Any) -> list[dict[str, str]]:
    turns = []
    for session in (name for name in conversation if re.fullmatch(r"session_\d+", name)):
        day = datetime.strptime(conversation[f"{session}_date_time"].split(" on ")[1], "%d %B, %Y").date()
        for turn in conversation[session]:
            said = f"{turn['speaker']}: {turn['text']}"
            turns.append({"key": turn["dia_id"], "text": said, "kind": "note", "date": str(day), "source": session})
    return turns


def locomo(binary: Path, models: Path | None, paths: list[Path], marks: Marks) -> None:
    for sample in (sample for path in paths for sample in json.loads(path.read_text("utf-8"))):
        turns = turns_of(sample["conversation"])
        session_of = {turn["key"]: turn["source"] for turn in turns}
        # Category 5 has no answer in the conversation.
        answerable = [qa for qa in sample["qa"] if qa["category"] != 5]
        with project(binary, models) as work:
            (work.folder / "turns.jsonl").write_text("\n".join(map(json.dumps, turns)))
            work.run("import", "turns.jsonl")
            work.run("model", "index")
            replies = work.batch([qa["question"] for qa in answerable], "search", "--limit", "100")
        for qa, reply in zip(answerable, replies, strict=True):
            cited = {f"D{int(a)}:{int(b)}" for a, b in re.findall(r"(\d+):(\d+)", " ".join(qa.get("evidence", [])))}
            if wanted := cited & session_of.keys():
                found = [card["key"] for card in reply["cards"]]
                sessions = list(dict.fromkeys(session_of[key] for key in found))[:5]
                marks["turn R@10"].append(statistics.mean(key in found[:10] for key in wanted))
                marks["session R@5"].append(statistics.mean(s in sessions for s in {session_of[k] for k in wanted}))


def main() -> None:
    suites = {"records": records, "peps": peps, "locomo": locomo}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=suites)
    parser.add_argument("paths", nargs="*", type=Path, help="folders of records, or LoCoMo's file")
    parser.add_argument("--model", action="store_true", help="use the models")
    arguments = parser.parse_args()
    binary = release_binary()
    marks: Marks = defaultdict(list)
    suites[arguments.suite](binary, installed_models(binary) if arguments.model else None, arguments.paths, marks)
    if not marks:
        raise SystemExit("nothing was measured; name the data to use")
    for name, values in marks.items():
        print(f"{name:22} {100 * statistics.mean(values):5.1f}  (n = {len(values)})")


if __name__ == "__main__":
    main()
