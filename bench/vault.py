#!/usr/bin/env python3
"""Time the import of an Obsidian vault: the first time, unchanged, and with one note edited. Linux only."""

import argparse
import statistics
import time
from pathlib import Path

import corpus
import fresh
from project import Project, project, release_binary

REPEATS = 5
SENTENCES = 12
#: One note in this many is a decision, and supersedes the decision before it in its folder.
DECISION_EVERY = 50
IN_A_FOLDER = 100


def note(number: int) -> str:
    """About 2 kB, with properties, tags, wikilinks and two sections."""
    properties = [f"created: 2024-{number % 12 + 1:02}-{number % 28 + 1:02}", f"tags:\n  - {corpus.word(number % 40)}"]
    if number % DECISION_EVERY == 0:
        properties.append("status: accepted")
        if number % IN_A_FOLDER:
            properties.append(f'supersedes: "[[{corpus.marker(number - DECISION_EVERY)}]]"')
    said = [corpus.text(number * SENTENCES + line) for line in range(SENTENCES)]
    links = f"See [[{corpus.marker(number // 2)}]] and [[{corpus.marker(number // 3)}]]. #{corpus.word(number % 9)}"
    body = [f"# {corpus.marker(number)}", " ".join(said[:6]), links, "## Details", "- " + "\n- ".join(said[6:])]
    return "---\n" + "\n".join(properties) + "\n---\n\n" + "\n\n".join(body) + "\n"


def write_vault(folder: Path, notes: int) -> Path:
    """Gives the last note."""
    for number in range(notes):
        path = folder / f"area-{number // IN_A_FOLDER}" / f"{corpus.marker(number)}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(note(number), "utf-8")
    return path


def seconds(work: Project, counted: str, expected: int) -> float:
    start = time.perf_counter()
    report = work.json("import", "vault")
    took = time.perf_counter() - start
    if report[counted] != expected or report["skipped"]:
        raise SystemExit(f"expected {expected} {counted}: {str(report)[:500]}")
    return took


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    notes = parser.parse_args().notes
    job = fresh.Job("import", lambda _: ["import", "vault"])
    with project(release_binary()) as work:
        last = write_vault(work.folder / "vault", notes)
        first = seconds(work, "added", notes)
        unchanged = statistics.median(seconds(work, "unchanged", notes) for _ in range(REPEATS))
        unchanged_peak = fresh.peak_mb(work, job)
        last.write_text(last.read_text("utf-8") + "\nOne more line.\n", "utf-8")
        edited = seconds(work, "updated", 1)
        with project(work.binary) as empty:
            (work.folder / "vault").rename(empty.folder / "vault")
            first_peak = fresh.peak_mb(empty, job)
    print(f"| {notes:,} notes | Seconds | Of the first | Peak MB |\n|---|---|---|---|")
    print(f"| First import | {first:.2f} | | {first_peak:.0f} |")
    print(f"| Nothing changed | {unchanged:.2f} | {unchanged / first:.1%} | {unchanged_peak:.0f} |")
    print(f"| One note edited | {edited:.2f} | {edited / first:.1%} | |")


if __name__ == "__main__":
    main()
