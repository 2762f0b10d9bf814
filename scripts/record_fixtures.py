"""Records what a release stores, for the compatibility tests of every later one.

Usage: python3 scripts/record_fixtures.py target/release/memcourt
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

RELEASES = Path(__file__).resolve().parent.parent / "crates/memcourt/tests/compatibility/releases"
# Plainly no secret, since it is committed.
SIGNING_KEY = "01" * 32 + "\n"
FILES = {
    "limits.txt": "uploads 25 MB\n",
    "adr/0001-deploy-weekly.md": "# Deploy weekly\n\nStatus: accepted\n\n## Decision\n\nWe deploy on Tuesdays.\n",
    "policy.toml": (
        '[[rule]]\nname = "discount_cap"\nwhen = "has(after.discount) && after.discount > 30"\n'
        'then = "repair"\nset = { discount = 30 }\n'
    ),
}


class Project:
    def __init__(self, binary: Path, scratch: Path) -> None:
        self.binary, self.home, self.folder = binary, scratch / "data", scratch / "project"
        for name, text in FILES.items():
            write(self.folder / name, text)

    def run(self, *arguments: str, agent: bool = False, status: int = 0) -> Any:
        env = {"MEMCOURT_HOME": str(self.home)} | ({"AI_AGENT": "1"} if agent else {})
        command = [str(self.binary), *arguments, "--json"]
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, check=False)
        if done.returncode != status:
            sys.exit(f"{arguments} exited with {done.returncode}: {done.stdout}{done.stderr}")
        return json.loads(done.stdout)

    def remember(self, *arguments: str, agent: bool = False) -> str:
        return str(self.run("remember", *arguments, agent=agent)["card"]["id"])


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")


def make_history(project: Project) -> None:
    """Every kind of event but `rotate`, which only a team's database records."""
    run, remember = project.run, project.remember
    run("init")
    mongo = remember("Orders are stored in MongoDB", "--topic", "database")
    write(project.home / "signing.key", SIGNING_KEY)
    run("init")
    postgres = remember("Orders are stored in PostgreSQL", "--topic", "database", "--replace", "--why", "Joins")
    run("reopen", mongo, "--why", "It has transactions now")
    run("reject", mongo, "--why", "Still no joins")
    principle = remember("Prefer boring technology", "--kind", "principle")
    run("link", postgres, "governed_by", principle, "--why", "It follows")
    run("link", postgres, "alternative_to", mongo, "--why", "The same question")
    run("link", postgres, "alternative_to", mongo, "--remove", "--why", "It replaced it")
    run("import", "adr")
    run("policy", "apply", "policy.toml")
    price = remember("Le livre coûte 18 €", "--topic", "price", "--field", "price=18.5", "--state", "proposed")
    run("adopt", price, "--why", "Agreed")
    run("amend", price, "--field", "discount=45", "--why", "For bookshops")
    cap = remember("Uploads are capped at 25 MB", "--kind", "fact", "--evidence", "limits.txt:1-1")
    write(project.folder / "limits.txt", "uploads 25 MB at most\n")
    run("affirm", cap, "--why", "Only reworded")
    run("retire", cap, "--why", "Uploads are gone")
    run("forget", remember("The door code is quince"), "--why", "Not ours to keep", "--yes")
    remember("Orders are stored in Redis", "--topic", "database", "--replace", agent=True)
    run("forget", postgres, "--why", "Tidying", agent=True, status=3)
    run("handoff", "Refunds are retried", "--next", "Add the alert", "--session", "first", agent=True)
    run("retention", "set", "note", "--retire-after", "1y")
    for branch, text in [("merged", "Support answers in a day"), ("dropped", "Support is closed")]:
        run("branch", branch)
        remember(text, "--topic", f"support/{branch}", "--branch", branch)
    run("merge", "merged", "--why", "Agreed")
    run("branch", "dropped", "--drop", "--why", "No")
    run("branch", "open")
    remember("Orders are stored in SQLite", "--topic", "database", "--replace", "--branch", "open")
    run("backup", "backup")
    remember("Invoices are monthly")
    shutil.rmtree(run("restore", "backup", "--discard-later")["shared"]["set_aside"])
    shutil.rmtree(project.folder / "backup")
    remember("My desk is by the window", "--private")
    run("config", "set", "closure", "block")
    run("token", "create", "--role", "reader", "--name", "dashboard")


def dump(database: Path) -> str:
    with closing(sqlite3.connect(database)) as db:
        names = ["journal_mode", "application_id", "user_version"]
        pragmas = [f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};" for name in names]
        return "".join(f"{line}\n" for line in [*pragmas, *db.iterdump()])


def record(project: Project, scratch: Path, output: Path) -> None:
    make_history(project)
    project.run("export", "--format", "ledger", "--output", "ledger.jsonl")
    project.run("export", "--format", "markdown", "--output", "notes")
    project.run("hear", "lifeboat", "--replay", "--output", "audit.json")
    cards = [card for card in project.run("list", "--all")["cards"] if not card.get("private")]
    write(output / "cards.jsonl", "".join(json.dumps(card, ensure_ascii=False) + "\n" for card in cards))
    for path in sorted(scratch.rglob("*")):
        copy = output / path.relative_to(scratch)
        if path.suffix == ".db":
            write(copy.with_suffix(".sql"), dump(path))
        elif path.is_file() and path.suffix not in {".lock", ".db-wal", ".db-shm", ".db-journal"}:
            write(copy, path.read_text(encoding="utf-8").replace(str(scratch), "/moved"))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    binary = Path(sys.argv[1]).resolve()
    output = RELEASES / subprocess.check_output([binary, "--version"], text=True).split()[-1]
    if output.exists():
        sys.exit(f"{os.path.relpath(output)} exists. A release's fixtures never change; raise the version first.")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        record(Project(binary, scratch), scratch, output)
    print(f"Recorded {os.path.relpath(output)}")


if __name__ == "__main__":
    main()
