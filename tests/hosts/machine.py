"""A user's machine with nothing on it but an empty Git project, Memcourt and the pinned hosts."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from model import Json, ScriptedModel

PATIENCE_SECONDS = 180
# What the hosts and their shells need. Nothing else is on PATH, so no other copy of a host can run.
PROGRAMS = ["bash", "cat", "env", "git", "sh"]


class Dialogue:
    """A running program that reads and writes one JSON value a line."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def send(self, message: Json) -> None:
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def receive(self) -> Json:
        for line in self.process.stdout or []:
            message: Json = json.loads(line)
            return message
        raise AssertionError(f"{self.process.args!r} ended before it had answered")


class Machine:
    def __init__(self, folder: Path, model: ScriptedModel) -> None:
        self.model = model
        self.home = folder / "my files (x)"
        self.project = self.home / "project"
        self.bin = folder / "bin"
        self.program = self.home / "memcourt"
        for made in (self.project, self.bin, folder / "tmp"):
            made.mkdir(parents=True)
        shutil.copy(os.environ["MEMCOURT_BIN"], self.program)
        for name in PROGRAMS:
            self.put_on_path(Path(shutil.which(name) or name))
        self.environment = {
            "HOME": str(self.home),
            "PATH": str(self.bin),
            "SHELL": str(self.bin / "bash"),
            "TMPDIR": str(folder / "tmp"),
            "LANG": "C.UTF-8",
            # Not the default place, which shows that hooks and the MCP server both get the variable.
            "MEMCOURT_HOME": str(folder / "memories"),
            # The scripted model refuses to be a proxy, so nothing leaves the machine.
            "HTTP_PROXY": model.url,
            "HTTPS_PROXY": model.url,
            "NO_PROXY": "127.0.0.1",
        }
        self.run("git", "init", "--quiet", "--initial-branch=main")
        self.memcourt("init")

    def put_on_path(self, program: Path) -> None:
        (self.bin / program.name).symlink_to(program)

    def run(self, *command: str | Path, statuses: tuple[int, ...] = (0,)) -> str:
        ran = subprocess.run(
            command,
            cwd=self.project,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        if ran.returncode not in statuses:
            raise AssertionError(f"{command} exited with {ran.returncode}:\n{ran.stdout}\n{ran.stderr}")
        return ran.stdout

    @contextmanager
    def dialogue(self, *command: str) -> Iterator[Dialogue]:
        with subprocess.Popen(
            command,
            cwd=self.project,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as process:
            watchdog = threading.Timer(PATIENCE_SECONDS, process.kill)
            watchdog.start()
            try:
                yield Dialogue(process)
                # Closing its input lets it end its own children, which would otherwise outlive the test.
                process.communicate()
            finally:
                watchdog.cancel()
                process.kill()

    def memcourt(self, *arguments: str) -> Json:
        result: Json = json.loads(self.run(self.program, *arguments, "--json", statuses=(0, 3)))
        return result

    def problems(self) -> list[str]:
        return [found["code"] for found in self.memcourt("doctor")["findings"] if found["level"] == "problem"]


class MachineTest(unittest.TestCase):
    """Gives each test a machine of its own."""

    maxDiff = None

    def setUp(self) -> None:
        model = ScriptedModel()
        self.addCleanup(model.stop)
        self.machine = Machine(Path(self.enterContext(tempfile.TemporaryDirectory())).resolve(), model)
