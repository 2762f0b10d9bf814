#!/usr/bin/env python3
"""Score the prompt hook, and `ask`, on real sets of ADRs. docs/evaluation.md gives the method."""

import argparse
import json
import shutil
import statistics
from collections import defaultdict
from pathlib import Path

from evaluate import Marks, ask_all, rows
from project import ROOT, Project, installed_models, project, release_binary

SETS = ROOT / "bench" / "adr"


def recalled(work: Project, session: str, prompt: str) -> str:
    """What the hook adds to a prompt, in a session that has just started."""
    given = ""
    for event in ({"hook_event_name": "SessionStart"}, {"hook_event_name": "UserPromptSubmit", "prompt": prompt}):
        payload = json.dumps({"session_id": session, "cwd": str(work.folder)} | event)
        given = work.run("hook", "claude", lines=[payload])
    return given


def score(work: Project, name: str, marks: Marks) -> None:
    ids = {card["key"].removeprefix("records/"): card["id"] for card in work.json("list", "--all")["cards"]}
    for number, asked in enumerate(rows(SETS / f"{name}.prompts.jsonl")):
        given = recalled(work, str(number), asked["prompt"])
        if asked["expect"]:
            marks["hook recalls the card"].append(any(f"card {ids[file]}" in given for file in asked["expect"]))
        else:
            marks["hook is silent"].append(not given)
    if (questions := SETS / f"{name}.questions.jsonl").exists():
        ask_all(work, questions, marks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path, help="holds a folder of records for each set in bench/adr/sources.jsonl")
    parser.add_argument("--group", choices=["held-out", "tuning"], default="held-out")
    parser.add_argument("--model", action="store_true", help="use the models")
    arguments = parser.parse_args()
    binary = release_binary()
    marks: Marks = defaultdict(list)
    for source in rows(SETS / "sources.jsonl"):
        if source["group"] == arguments.group:
            with project(binary, installed_models(binary) if arguments.model else None) as work:
                shutil.copytree(arguments.records / source["set"], work.folder / "records")
                work.run("import", "records")
                work.run("model", "index")
                score(work, source["set"], marks)
    for name, values in sorted(marks.items()):
        print(f"{name:22} {100 * statistics.mean(values):5.1f}  (n = {len(values)})")


if __name__ == "__main__":
    main()
