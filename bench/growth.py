#!/usr/bin/env python3
"""Time commands on a memory of one shape at two sizes, the second ten times the first. Linux only."""

import argparse
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import corpus
import fresh
from project import project, release_binary

Row = dict[str, object]


@dataclass
class Shape:
    name: str
    size: int
    row: Callable[[int], Row]


def apart(number: int) -> Row:
    return {"key": f"card-{number}", "text": corpus.text(number)}


def on_one_topic(number: int) -> Row:
    return apart(number) | {"topic": "the/topic"}


def in_one_chain(number: int) -> Row:
    return on_one_topic(number) | ({"supersedes": f"card-{number - 1}"} if number else {})


SHAPES = {
    "cards": Shape("Unrelated cards", 1_000_000, apart),
    "chain": Shape("One chain of supersessions", 10_000, in_one_chain),
    "topic": Shape("Current rivals on one topic", 10_000, on_one_topic),
}
LOG_ENTRIES = 5_000
LOG_JOBS = ["check", "review"]
JOBS = {
    "import": ["import", "cards.jsonl"],
    "ask": ["ask", corpus.question(0)],
    "ask --as-of": ["ask", corpus.question(0), "--as-of", "2999-01-01"],
    "why": ["why", "card-0"],
    "status": ["status"],
    "capsule": ["capsule"],
    "review": ["review"],
    "remember": ["remember", "The harbour opens at nine", "--topic", "the/topic"],
    "remember --replace": ["remember", "The harbour opens at ten", "--topic", "the/topic", "--replace"],
    "verify": ["verify"],
    "export": ["export", "--format", "ledger", "--output", "ledger.jsonl"],
    "forget": ["forget", "card-1", "--why", "A trial", "--yes"],
}


def measure(binary: Path, shape: Shape, size: int) -> list[tuple[float, float]]:
    """For each job, run once: its seconds and its peak memory."""
    with project(binary) as work:
        with (work.folder / "cards.jsonl").open("w", encoding="utf-8") as rows:
            rows.writelines(json.dumps(shape.row(number)) + "\n" for number in range(size))
        return [fresh.cost(work, arguments) for arguments in JOBS.values()]


def measure_log(binary: Path, entries: int) -> list[tuple[float, float]]:
    """The same for `check` and `review`, on one file whose entries have all moved."""
    with project(binary) as work:
        log = "".join(
            f"\n## D-{n}: {corpus.marker(n)}\n\nStatus: Accepted\n\n{corpus.text(n)}\n" for n in range(entries)
        )
        (work.folder / "DECISIONS.md").write_text(f"# Decisions\n{log}", "utf-8")
        work.run("import", "DECISIONS.md")
        (work.folder / "DECISIONS.md").write_text(f"# Decisions\n\nAn introduction.\n{log}", "utf-8")
        return [min(fresh.cost(work, [job]) for _ in range(5)) for job in LOG_JOBS]


def report(name: str, size: int, jobs: Iterable[str], measured: Callable[[int], list[tuple[float, float]]]) -> None:
    print(f"| {name} | ms at {size // 10:,} | ms at {size:,} | Growth | Peak MB |\n|---|--:|--:|--:|--:|")
    for job, (before, _), (after, peak) in zip(jobs, measured(size // 10), measured(size), strict=True):
        print(f"| `{job}` | {before * 1000:,.0f} | {after * 1000:,.0f} | {after / before:.1f} | {peak:,.0f} |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="*", choices=[*SHAPES, "log"], default=[*SHAPES, "log"])
    parser.add_argument("--size", type=int, help="the larger size, in place of each shape's own")
    arguments = parser.parse_args()
    binary = release_binary()
    for shape in (SHAPES[name] for name in arguments.shapes if name in SHAPES):
        report(shape.name, arguments.size or shape.size, JOBS, partial(measure, binary, shape))
    if "log" in arguments.shapes:
        report("A decision log", arguments.size or LOG_ENTRIES, LOG_JOBS, partial(measure_log, binary))


if __name__ == "__main__":
    main()
