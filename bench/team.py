#!/usr/bin/env python3
"""Time guarded writes into one workspace in PostgreSQL, and check that none is lost or doubled through crashes."""

import argparse
import http.client
import json
import statistics
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import corpus
from load import free_port, wait_until_listening
from project import ROOT, Project, project, release_binary

CLIENTS = 16
RULE = '[[rule]]\nname = "cap"\nwhen = "has(after.amount) && after.amount > 1000"\nthen = "reject"\n'
#: How long one write may be retried.
PATIENCE = 90


@dataclass
class Team:
    work: Project
    database: str
    options: list[str]
    token: str
    ports: list[int] = field(default_factory=list)
    servers: list[subprocess.Popen[bytes]] = field(default_factory=list)

    def call(self, connection: http.client.HTTPConnection, method: str, path: str, body: Any, key: str = "") -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        content = None if body is None else json.dumps(body).encode()
        connection.request(method, f"/api/v1/{path}", content, headers | ({"Idempotency-Key": key} if key else {}))
        response = connection.getresponse()
        reply = response.read()
        if response.status == http.HTTPStatus.SERVICE_UNAVAILABLE:
            raise ConnectionError(reply)
        if response.status != http.HTTPStatus.OK:
            raise SystemExit(f"{method} {path} gave {response.status}: {reply[:400]!r}")
        return json.loads(reply)

    def connect(self, server: int) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.ports[server % len(self.ports)])

    def start(self, server: int) -> subprocess.Popen[bytes]:
        """Each has a data folder of its own, as it would on its own machine."""
        command = [str(self.work.binary), "serve", "--listen", f"127.0.0.1:{self.ports[server]}", *self.options]
        env = self.work.env | {"MEMCOURT_HOME": str(self.work.folder / f"server-{server}")}
        self.servers.append(subprocess.Popen(command, cwd=self.work.folder, env=env, stdout=subprocess.DEVNULL))
        wait_until_listening(self.ports[server])
        return self.servers[-1]

    def stop(self) -> None:
        for server in self.servers:
            server.kill()
            server.wait()


def postgres(action: str, folder: str) -> str:
    command = [str(ROOT / "scripts" / "postgres"), action, folder]
    with tempfile.TemporaryFile("w+") as said:
        subprocess.run(command, check=True, stdout=said)
        said.seek(0)
        return said.read().strip()


@contextmanager
def deployment(binary: Path, servers: int) -> Iterator[Team]:
    with project(binary) as work, tempfile.TemporaryDirectory() as database, ExitStack() as started:
        started.callback(postgres, "stop", database)
        options = ["--database", postgres("start", database), "--signing-key", "team.key"]
        work.run("key", "create", "--output", "team.key")
        team = Team(work, database, options, work.json("token", "create", "--role", "admin", *options)["token"])
        started.callback(team.stop)
        for server in range(servers):
            team.ports.append(free_port())
            team.start(server)
        team.call(team.connect(0), "PUT", "policy", {"toml": RULE})
        yield team


@dataclass
class Tally:
    """Each acknowledged write's event, the milliseconds that it took, and the attempts that failed."""

    events: list[str] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    failures: list[int] = field(default_factory=list)


@dataclass
class Gate:
    """Holds back the writes past a share of all, so that a fault falls among them however fast they are."""

    share: float
    opened: threading.Event = field(default_factory=threading.Event)


def client(team: Team, first: int, writes: int, tally: Tally, gates: list[Gate]) -> None:
    server, connection = first, team.connect(first)
    for number in range(first, writes, CLIENTS):
        card = {"text": corpus.text(number), "topic": f"topic/{number}", "fields": {"amount": number % 1000}}
        for gate in gates:
            if number >= writes * gate.share:
                gate.opened.wait()
        start = time.perf_counter()
        while True:
            try:
                ruling = team.call(connection, "POST", "cards", card, key=str(number))
                break
            except (OSError, http.client.HTTPException):
                if time.perf_counter() - start > PATIENCE:
                    raise
                tally.failures.append(number)
                connection.close()
                server += 1
                connection = team.connect(server)
                time.sleep(0.05)
        if ruling["guard"]["verdict"] != "COMMIT" or ruling["card"]["text"] != card["text"]:
            raise SystemExit(f"write {number} was not committed: {ruling}")
        tally.times.append((time.perf_counter() - start) * 1000)
        tally.events.append(ruling["event"])


def check(team: Team, tally: Tally, writes: int) -> None:
    """Every server verifies the same chain, which holds each acknowledged write once, and no other."""
    heads = {team.call(team.connect(server), "GET", "verify", None)["head"] for server in range(len(team.ports))}
    connection, cursor, recorded = team.connect(0), "", Counter[str]()
    while True:
        page = team.call(connection, "GET", f"events?limit=500{cursor}", None)
        recorded.update(event["event"] for event in page["events"] if event["act"] == "remember")
        if not page["next"]:
            break
        cursor = f"&cursor={page['next']}"
    if len(heads) != 1 or len(recorded) != writes or recorded != Counter(tally.events):
        raise SystemExit(f"{writes} writes were acknowledged, and {recorded.total()} recorded, under the heads {heads}")


def measure(binary: Path, servers: int, writes: int, *, faults: bool) -> list[str]:
    with deployment(binary, servers) as team, ThreadPoolExecutor(CLIENTS) as pool:
        tally, start = Tally(), time.perf_counter()
        killed, crashed = Gate(0.3), Gate(0.9)
        gates = [killed, crashed] if faults else []
        runs = [pool.submit(client, team, first, writes, tally, gates) for first in range(CLIENTS)]

        def wait_for(share: float) -> None:
            while len(tally.events) < writes * share and not any(run.done() and run.exception() for run in runs):
                time.sleep(0.005)

        try:
            if faults:
                wait_for(0.2)
                team.servers[0].kill()
                team.servers[0].wait()
                killed.opened.set()
                wait_for(0.4)
                team.start(0)
                wait_for(0.5)
                postgres("restart", team.database)
        finally:
            killed.opened.set()
            crashed.opened.set()
        for run in runs:
            run.result()
        took = time.perf_counter() - start
        if faults and not tally.failures:
            raise SystemExit("no write met a fault")
        check(team, tally, writes)
    name = "a server killed, PostgreSQL crashed" if faults else "steady"
    spread = [f"{statistics.median(tally.times):.1f}", f"{statistics.quantiles(tally.times, n=100)[98]:.1f}"]
    return [name, str(servers), f"{writes:,}", f"{writes / took:,.0f}", *spread, str(len(tally.failures))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writes", type=int, default=10_000)
    parser.add_argument("--parts", nargs="*", choices=["rate", "faults"], default=["rate", "faults"])
    arguments = parser.parse_args()
    if arguments.writes < CLIENTS:
        parser.error(f"give at least {CLIENTS} --writes, one for each client")
    binary = release_binary()
    header = [f"{CLIENTS} clients", "Servers", "Writes", "A second", "Median ms", "p99 ms", "Retries"]
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for part, servers in [("rate", 1), ("rate", 2), ("faults", 2)]:
        if part in arguments.parts:
            print(f"| {' | '.join(measure(binary, servers, arguments.writes, faults=part == 'faults'))} |", flush=True)


if __name__ == "__main__":
    main()
