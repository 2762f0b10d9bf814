#!/usr/bin/env python3
"""Time Memcourt beside its peers, in one run. docs/performance.md gives the method. Linux only."""

import argparse
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import corpus
import embedding
import fresh
import load
import mcp
import peers
from project import Project, installed_models, project, release_binary

Tables = defaultdict[str, list[list[str]]]
HEADERS = {
    "bulk": ["Job", "Cards", "Seconds", "A second", "Peak MB"],
    "fresh": ["Fresh process", "Cards", "ms", "`--version` ms", "Ratio", "Peak MB"],
    "mcp": ["Over MCP", "Cards", "Cold start ms", "Search ms", "Write ms", "Resident MB", "Found"],
    "embedding": ["Memcourt, cards a second", "ONNX Runtime", "Ratio"],
    "policy": ["`remember` ms", "Under 20 rules", "Added"],
    "http": ["Cards", "Requests a second", "Median ms", "p99 ms"],
}
#: mempalace takes a minute to load this many, one call at a time.
MOST_FOR_MEMPALACE = 1_000
MOST_EMBEDDED = 10_000
SERVED = 10_000
HARD_RULES = 100
POLICY_RUNS = 201
RUNS_WITH_MODELS = 9


def bulk(work: Project, name: str, count: int, *arguments: str, peak: bool = False) -> list[str]:
    start = time.perf_counter()
    work.run(*arguments)
    took = time.perf_counter() - start
    memory = f"{fresh.peak_mb(work, fresh.Job(name, lambda _: list(arguments))):.0f}" if peak else ""
    return [name, f"{count:,}", f"{took:.2f}", f"{count / took:,.0f}", memory]


def policy_cost(binary: Path) -> list[str]:
    """The same writes in turn to two memories, of which one has 20 rules."""
    rule = '[[rule]]\nname = "cap_{0}"\nwhen = "has(after.amount) && after.amount > {0}00"\nthen = "reject"\n'
    with project(binary) as plain, project(binary) as ruled:
        (ruled.folder / "policy.toml").write_text("".join(rule.format(number) for number in range(1, 21)))
        ruled.run("policy", "apply", "policy.toml")
        job = fresh.remember("remember", 0)
        pairs = [(fresh.once(plain, job, run), fresh.once(ruled, job, run)) for run in range(POLICY_RUNS)]
    without, under = (statistics.median(times) for times in zip(*pairs, strict=True))
    return [f"{without:.2f}", f"{under:.2f}", f"{under - without:.2f}"]


def synthetic(binary: Path, cards: int, parts: list[str], tables: Tables) -> None:
    with project(binary) as work, tempfile.TemporaryDirectory() as home:
        corpus.write_rows(work.folder / "cards.jsonl", cards)
        tables["bulk"].append(bulk(work, "import", cards, "import", "cards.jsonl"))
        tables["bulk"].append(bulk(work, "verify", cards, "verify", peak=True))
        if "fresh" in parts:
            tables["fresh"] += [fresh.measure(work, job, f"{cards:,}") for job in fresh.jobs(work, cards)]
        if "mcp" in parts:
            tables["mcp"].append(mcp.measure(mcp.memcourt(work, "Memcourt"), cards))
            tables["mcp"].append(mcp.measure(peers.server_memory(Path(home), cards), cards))
        if "http" in parts and cards == SERVED:
            tables["http"].append(load.measure(work, cards))
        if "fresh" in parts and cards == SERVED:
            fresh.add_hard_rules(work, HARD_RULES)
            hooks = [job for job in fresh.jobs(work, cards, "ruled") if "tool hook" in job.name]
            tables["fresh"] += [fresh.measure(work, job, f"{cards:,} and {HARD_RULES} hard rules") for job in hooks]


def embedded(binary: Path, cards: int, tables: Tables) -> None:
    with project(binary) as work, tempfile.TemporaryDirectory() as home:
        corpus.write_rows(work.folder / "cards.jsonl", cards)
        work.run("import", "cards.jsonl")
        # Only now, or the import would start to embed them.
        work.env["MEMCOURT_MODELS"] = str(installed_models(binary))
        tables["bulk"].append(bulk(work, "model index", cards, "model", "index"))
        jobs = [job for job in fresh.jobs(work, cards) if "tool hook" not in job.name]
        tables["fresh"] += [fresh.measure(work, job, f"{cards:,} with the models", RUNS_WITH_MODELS) for job in jobs]
        tables["mcp"].append(mcp.measure(mcp.memcourt(work, "Memcourt with the models"), cards))
        if cards <= MOST_FOR_MEMPALACE:
            tables["mcp"].append(mcp.measure(peers.mempalace(Path(home), cards), cards))


def real_records(binary: Path, folder: Path, tables: Tables) -> None:
    with project(binary) as work:
        shutil.copytree(folder, work.folder / "records", copy_function=shutil.copyfile)
        count = work.json("import", "records", "--dry-run")["added"]
        tables["bulk"].append(bulk(work, f"import {folder.name}", count, "import", "records"))
        titles = [card["title"] for card in work.json("list")["cards"] if card["title"]]
        job = fresh.Job(
            f"ask {folder.name}", lambda run: ["ask", f"What did we decide about {titles[run * 7 % len(titles)]}?"]
        )
        tables["fresh"].append(fresh.measure(work, job, f"{count:,}"))


def main() -> None:
    every_part = ["fresh", "mcp", "model", "embedding", "http", "policy"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, nargs="*", default=[1_000, 10_000, 100_000])
    parser.add_argument("--parts", nargs="*", choices=every_part, default=every_part)
    parser.add_argument("--records", type=Path, help="also time a folder of real records, such as the PEPs")
    arguments = parser.parse_args()
    binary = release_binary()
    tables: Tables = defaultdict(list)
    if arguments.records:
        real_records(binary, arguments.records.resolve(), tables)
    if "policy" in arguments.parts:
        tables["policy"].append(policy_cost(binary))
    if "embedding" in arguments.parts:
        tables["embedding"].append(embedding.measure(binary))
    for cards in arguments.cards:
        synthetic(binary, cards, arguments.parts, tables)
        if "model" in arguments.parts and cards <= MOST_EMBEDDED:
            embedded(binary, cards, tables)
    for name, rows in tables.items():
        for row in [HEADERS[name], ["---"] * len(HEADERS[name]), *rows]:
            print(f"| {' | '.join(row)} |")
        print()


if __name__ == "__main__":
    main()
