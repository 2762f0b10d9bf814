"""Times whole processes, from spawn to exit, each beside `memcourt --version` in the same loop."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import corpus
from project import CONSIDERED_NO, Project

RUNS = 41
# Run by a bare interpreter: a child's peak memory counts its parent's, so the parent must be small.
WATCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss, file=sys.stderr)
"""


@dataclass
class Job:
    name: str
    arguments: Callable[[int], list[str]]
    stdin: Callable[[int], str] = lambda _: ""
    #: What the output must hold, so that a quick wrong answer cannot pass.
    expected: Callable[[int], str] = lambda _: ""


def once(work: Project, job: Job, run: int) -> float:
    command, stdin = [str(work.binary), *job.arguments(run)], job.stdin(run).encode()
    start = time.perf_counter()
    done = subprocess.run(command, cwd=work.folder, env=work.env, input=stdin, capture_output=True, check=False)
    took = (time.perf_counter() - start) * 1000
    if done.returncode not in (0, CONSIDERED_NO) or job.expected(run).encode() not in done.stdout:
        raise SystemExit(f"{job.name} went wrong: {done.stdout[:500]!r} {done.stderr!r}")
    return took


def cost(work: Project, arguments: list[str], stdin: str = "") -> tuple[float, float]:
    """One run's seconds, and its peak memory in MB."""
    command = [sys.executable, "-S", "-I", "-c", WATCHER, str(work.binary), *arguments]
    done = subprocess.run(
        command, cwd=work.folder, env=work.env, input=stdin, text=True, capture_output=True, check=True
    )
    status, seconds, peak = done.stderr.split()[-3:]
    if int(status) not in (0, CONSIDERED_NO):
        raise SystemExit(f"memcourt {' '.join(arguments)} failed: {done.stderr}")
    return float(seconds), int(peak) / 1024


def peak_mb(work: Project, job: Job) -> float:
    return cost(work, job.arguments(RUNS), job.stdin(RUNS))[1]


def measure(work: Project, job: Job, size: str, runs: int = RUNS) -> list[str]:
    """A row: the median, that of `--version`, their ratio, and the peak memory."""
    version = Job("--version", lambda _: ["--version"])
    pairs = [(once(work, job, run), once(work, version, run)) for run in range(runs)]
    took, baseline = (statistics.median(times) for times in zip(*pairs, strict=True))
    return [job.name, size, f"{took:.2f}", f"{baseline:.2f}", f"{took / baseline:.1f}", f"{peak_mb(work, job):.0f}"]


def remember(name: str, first: int) -> Job:
    arguments = ["remember", "--json", "--field", "amount=5"]
    return Job(name, lambda run: [*arguments, corpus.text(first + run)], expected=lambda _: '"COMMIT"')


def add_hard_rules(work: Project, count: int) -> None:
    """Half are for commands, and half for lines within a scope. None is broken by the benchmark's calls."""
    for number in range(count):
        rule = ["--forbid", rf"\bimport\s+\w*legacy{number}\b", "--scope", "**/*.rs"]
        command = ["--forbid-command", rf"^\s*(sudo )?tool{number} (install|add)\b"]
        work.run("remember", corpus.text(2_000_000 + number), *(rule if number % 2 else command))


def jobs(work: Project, cards: int, session: str = "bench") -> list[Job]:
    def card(run: int) -> int:
        return run * 997 % cards

    def hook(name: str, event: str, details: Callable[[int], dict[str, object]]) -> Job:
        common = {"session_id": session, "cwd": str(work.folder), "transcript_path": None, "hook_event_name": event}
        return Job(name, lambda _: ["hook", "claude"], lambda run: json.dumps(common | details(run)))

    def tool(run: int) -> dict[str, object]:
        command = {"command": "cargo fmt && git status | head"}
        return {"prompt_id": "turn", "tool_use_id": f"call-{run}", "tool_name": "Bash", "tool_input": command}

    def edit(run: int) -> dict[str, object]:
        change = {"file_path": str(work.folder / f"file-{run}.rs"), "old_string": "a", "new_string": "b"}
        return {"prompt_id": "turn", "tool_use_id": f"edit-{run}", "tool_name": "Edit", "tool_input": change}

    def found(run: int) -> str:
        return corpus.text(card(run))

    prompt = hook(
        "prompt hook",
        "UserPromptSubmit",
        lambda run: {"session_id": f"{session}-{run}", "prompt_id": "turn", "prompt": corpus.question(card(run))},
    )
    prompt.expected = lambda run: corpus.marker(card(run))
    # Each prompt has a session of its own, since a card is given to a session only once.
    sessions = [session, *(f"{session}-{run}" for run in range(RUNS + 1))]
    start = hook("start", "SessionStart", lambda run: {"session_id": sessions[run], "source": "startup"})
    for run in range(len(sessions)):
        once(work, start, run)
    return [
        Job("ask", lambda run: ["ask", "--json", corpus.question(card(run))], expected=found),
        remember("remember", cards + 1000),
        hook("tool hook, shell", "PreToolUse", tool),
        hook("tool hook, edit", "PreToolUse", edit),
        prompt,
    ]
