#!/usr/bin/env python3
"""Time commands on a memory of one shape at two sizes, the second ten times the first. Linux only."""

import argparse
import datetime
import json
import sqlite3
import statistics
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import corpus
import fresh
from project import Project, installed_models, project, release_binary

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
    day = datetime.date(1990, 1, 1) + datetime.timedelta(number)
    return on_one_topic(number) | {"date": str(day)} | ({"supersedes": f"card-{number - 1}"} if number else {})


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
    "ask --as-of, midway": ["ask", corpus.question(0), "--as-of", "2003-09-09"],
    "why": ["why", "card-0"],
    "status": ["status"],
    "capsule": ["capsule"],
    "review": ["review"],
    "remember": ["remember", "The harbour opens at nine", "--topic", "the/topic"],
    "remember --replace": ["remember", "The harbour opens at ten", "--topic", "the/topic", "--replace"],
    "verify": ["verify"],
    "forget": ["forget", "card-1", "--why", "A trial", "--yes"],
    "export": ["export", "--format", "ledger", "--output", "ledger.jsonl"],
    "forget, with that export to rewrite": ["forget", "card-2", "--why", "A trial", "--yes"],
}
QUICK_READS = {"ask", "why", "status", "capsule"}
WITH_MODELS = "ask, with the models"
EMBEDDED = 1_024
SKETCH_BLOCK = 256


def cost(work: Project, arguments: list[str]) -> tuple[float, float]:
    """Seconds and peak memory: of one run, or the median of five for a quick read."""
    return statistics.median_low(fresh.cost(work, arguments) for _ in range(5 if arguments[0] in QUICK_READS else 1))


def measure(binary: Path, shape: Shape, jobs: list[str], size: int) -> list[tuple[float, float]]:
    with project(binary) as work:
        with (work.folder / "cards.jsonl").open("w", encoding="utf-8") as rows:
            rows.writelines(json.dumps(shape.row(number)) + "\n" for number in range(size))
        return [ask_with_models(work) if job == WITH_MODELS else cost(work, JOBS[job]) for job in jobs]


def ask_with_models(work: Project) -> tuple[float, float]:
    """Embedding a million cards takes hours, so the first cards' vectors are repeated for the rest."""
    models = installed_models(work.binary)
    with project(work.binary, models) as small:
        corpus.write_rows(small.folder / "cards.jsonl", EMBEDDED)
        small.run("import", "cards.jsonl")
        small.run("model", "index")
        with closing(sqlite3.connect(store_of(work))) as db, db:
            db.execute("ATTACH ? AS small", [str(store_of(small))])
            db.execute(
                "INSERT INTO vectors SELECT cards.doc, model, cards.tier, vector FROM cards CROSS JOIN small.vectors"
                " AS own ON own.doc = iif(cards.doc < :n, cards.doc, :block + cards.doc % (:n - :block))"
                " WHERE cards.tier IS NOT NULL",
                {"n": EMBEDDED, "block": SKETCH_BLOCK},
            )
            db.execute(
                "INSERT INTO sketches SELECT own.model, own.tier, ours, held, sketch"
                " FROM (SELECT doc / :block AS ours, count(*) AS held FROM vectors GROUP BY 1)"
                " JOIN small.sketches AS own ON own.block = iif(ours < :n, ours, 1 + ours % (:n - 1))",
                {"n": EMBEDDED // SKETCH_BLOCK, "block": SKETCH_BLOCK},
            )
    work = replace(work, env=work.env | {"MEMCOURT_MODELS": str(models)})
    if not work.json("ask", corpus.question(0))["coverage"]["complete"]:
        raise SystemExit("some cards have no vector")
    return cost(work, JOBS["ask"])


def store_of(work: Project) -> Path:
    return next(Path(work.env["MEMCOURT_HOME"]).rglob("memory.db"))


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
    parser.add_argument("--jobs", nargs="*", choices=[*JOBS, WITH_MODELS], help="the jobs to run after the import")
    arguments = parser.parse_args()
    binary = release_binary()
    for shape in (SHAPES[name] for name in arguments.shapes if name in SHAPES):
        usual = [*JOBS, WITH_MODELS] if shape is SHAPES["cards"] else [*JOBS]
        jobs = ["import", *arguments.jobs] if arguments.jobs else usual
        report(shape.name, arguments.size or shape.size, jobs, partial(measure, binary, shape, jobs))
    if "log" in arguments.shapes:
        report("A decision log", arguments.size or LOG_ENTRIES, LOG_JOBS, partial(measure_log, binary))


if __name__ == "__main__":
    main()
