"""Loads `memcourt serve` on loopback with questions, for a fixed time."""

import http.client
import json
import socket
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import corpus
from project import Project

CLIENTS = 8
SECONDS = 5


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_until_listening(port: int) -> None:
    for _ in range(100):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise SystemExit("the server did not start")


def client(port: int, token: str, cards: list[int]) -> list[float]:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    asked = [(json.dumps({"question": corpus.question(card)}).encode(), corpus.text(card).encode()) for card in cards]
    times: list[float] = []
    end = time.perf_counter() + SECONDS
    while (start := time.perf_counter()) < end:
        body, expected = asked[len(times) % len(asked)]
        connection.request("POST", "/api/v1/ask", body, headers)
        if expected not in (reply := connection.getresponse().read()):
            raise SystemExit(f"the server gave a wrong answer: {reply[:300]!r}")
        times.append((time.perf_counter() - start) * 1000)
    return times


def measure(work: Project, cards: int) -> list[str]:
    """A row: requests a second, and the median and 99th percentile."""
    port, token = free_port(), work.json("token", "create", "--role", "reader")["token"]
    command = [str(work.binary), "serve", "--listen", f"127.0.0.1:{port}"]
    with subprocess.Popen(
        command, cwd=work.folder, env=work.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            wait_until_listening(port)
            with ThreadPoolExecutor(CLIENTS) as pool:
                runs = pool.map(lambda first: client(port, token, list(range(first, cards, 37))), range(CLIENTS))
                times = [took for run in runs for took in run]
        finally:
            server.terminate()
    p99 = statistics.quantiles(times, n=100)[98]
    return [f"{cards:,}", f"{len(times) / SECONDS:.0f}", f"{statistics.median(times):.1f}", f"{p99:.1f}"]
