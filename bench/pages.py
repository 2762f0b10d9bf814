#!/usr/bin/env python3
"""Time each page on a large memory: as the first request to a new server, and then again."""

import argparse
import json
import statistics
import subprocess
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import corpus
from project import Project, project, release_binary

RUNS = 5
UNFINISHED = b"Still looking"


def row(number: int) -> dict[str, object]:
    """A tenth of the cards have a topic, on which each replaces the one before."""
    card: dict[str, object] = {"key": f"card-{number}", "text": corpus.text(number)}
    if number % 10 == 0:
        card["topic"] = f"{corpus.word(number // 3000)}/{corpus.word(number // 30)}"
        card |= {"supersedes": f"card-{number - 10}"} if number % 30 else {}
    return card


@contextmanager
def signed_in(work: Project) -> Iterator[Callable[[str], tuple[float, bytes]]]:
    """A new server, and a way to fetch a page with its milliseconds. Signing in draws no page."""

    class NoRedirects(urllib.request.HTTPErrorProcessor):
        def http_response(self, request: urllib.request.Request, response: Any) -> Any:
            return response

    command = [str(work.binary), "serve", "--listen", "127.0.0.1:0", "--json"]
    with subprocess.Popen(command, cwd=work.folder, env=work.env, stdout=subprocess.PIPE) as server:
        try:
            started = json.loads(server.stdout.readline() if server.stdout else "")
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), NoRedirects)
            reply = browser.open(started["sign_in"])
            browser.addheaders = [("Cookie", reply.headers["Set-Cookie"].partition(";")[0])]
            key = urllib.parse.urlsplit(reply.headers["Location"]).query

            def fetch(path: str) -> tuple[float, bytes]:
                start = time.perf_counter()
                page = browser.open(f"{started['url']}{path}{'&' if '?' in path else '?'}{key}")
                body = page.read()
                if page.status != 200:
                    raise SystemExit(f"{path} gave {page.status}")
                return (time.perf_counter() - start) * 1000, body

            yield fetch
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=100_000)
    cards = parser.parse_args().cards
    with project(release_binary()) as work:
        (work.folder / "cards.jsonl").write_text("".join(json.dumps(row(n)) + "\n" for n in range(cards)), "utf-8")
        work.run("import", "cards.jsonl")
        card, subject = work.json("show", "card-20")["id"], corpus.word(0)
        paths = f"""/ /?q={urllib.parse.quote(corpus.question(7))} /cards /cards?q={subject} /cards?q={subject[:3]}
            /cards?q={subject}&state=superseded /cards/new /cards/{card} /cards/{card}/correct /cards/{card}/links
            /cards/{card}/forget /subjects /subjects/timeline?subject={subject} /review /notes /branches /transfer
            /hearings /agents /ledger /settings /retention /tokens"""
        print("| Page | First ms | Later ms | Whole after ms |\n|---|--:|--:|--:|")
        for path in paths.split():
            firsts, laters, whole = [], [], ""
            for _ in range(RUNS):
                with signed_in(work) as fetch:
                    first, body = fetch(path)
                    if UNFINISHED in body:
                        whole = f"{first + fetch(path + '?wait=1')[0]:.0f}"
                    firsts.append(first)
                    laters.append(fetch(path)[0])
            print(f"| `{path[:40]}` | {statistics.median(firsts):.0f} | {statistics.median(laters):.0f} | {whole} |")


if __name__ == "__main__":
    main()
