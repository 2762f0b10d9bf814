"""Times MCP memory servers over stdio, each through the same client and the same cards."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import corpus
from project import Project

Call = tuple[str, dict[str, Any]]
COLD_STARTS = 7
CALLS = 50


@dataclass
class Server:
    name: str
    command: list[str]
    folder: Path
    env: dict[str, str]
    search: Callable[[str], Call]
    write: Callable[[int], Call]


class Session:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process, self.requests = process, 0

    def send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, params: dict[str, Any]) -> Any:
        assert self.process.stdout
        self.requests += 1
        self.send({"id": self.requests, "method": method, "params": params})
        for line in self.process.stdout:
            if line.startswith(b"{") and (reply := json.loads(line)).get("id") == self.requests:
                return reply["result"]
        raise SystemExit(f"the server ended during {method}")

    def call(self, call: Call) -> tuple[float, Any]:
        start = time.perf_counter()
        result = self.request("tools/call", {"name": call[0], "arguments": call[1]})
        took = (time.perf_counter() - start) * 1000
        if result.get("isError"):
            raise SystemExit(f"{call[0]} failed: {result}")
        return took, result

    def resident_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) / 1024


@contextmanager
def connected(server: Server) -> Iterator[Session]:
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        server.command, cwd=server.folder, env=server.env, stdin=pipe, stdout=pipe, stderr=quiet
    ) as process:
        session = Session(process)
        client = {"name": "memcourt-bench", "version": "1"}
        session.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        session.send({"method": "notifications/initialized"})
        yield session


def memcourt(work: Project, name: str) -> Server:
    return Server(
        name,
        [str(work.binary), "mcp"],
        work.folder,
        work.env,
        lambda words: ("ask", {"question": words}),
        lambda number: ("remember", {"text": corpus.text(number)}),
    )


def measure(server: Server, cards: int) -> list[str]:
    """A row: cold start, search, write, memory, and how many searches found their card."""
    colds = []
    for _ in range(COLD_STARTS):
        start = time.perf_counter()
        with connected(server) as session:
            session.call(server.search(corpus.marker(cards // 2)))
            colds.append((time.perf_counter() - start) * 1000)
    with connected(server) as session:
        session.call(server.search(corpus.marker(0)))
        asked = range(1, cards, cards // CALLS)
        searches = [session.call(server.search(corpus.marker(number))) for number in asked]
        writes = [session.call(server.write(cards + number))[0] for number in range(CALLS)]
        resident = session.resident_mb()
    found = sum(corpus.text(number) in json.dumps(reply) for number, (_, reply) in zip(asked, searches, strict=True))
    times = (colds, [took for took, _ in searches], writes)
    medians = [f"{statistics.median(each):.2f}" for each in times]
    return [server.name, f"{cards:,}", *medians, f"{resident:.0f}", f"{found}/{len(asked)}"]
