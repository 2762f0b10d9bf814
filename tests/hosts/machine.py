"""A user's machine with nothing on it but an empty Git project, Memcourt and the pinned hosts."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from model import Json, ScriptedModel

PATIENCE_SECONDS = 180
# What the hosts and their shells need. Nothing else is on PATH, so no other copy of a host can run.
PROGRAMS = ["bash", "cat", "env", "git", "sh"]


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

    def memcourt(self, *arguments: str) -> Json:
        result: Json = json.loads(self.run(self.program, *arguments, "--json", statuses=(0, 3)))
        return result

    def problems(self) -> list[str]:
        return [found["code"] for found in self.memcourt("doctor")["findings"] if found["level"] == "problem"]
