"""A throwaway project with a memory, driven through the binary alone."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / "target" / "tools"
CONSIDERED_NO = 3


@dataclass
class Project:
    binary: Path
    folder: Path
    env: dict[str, str]

    def run(self, *arguments: str, lines: list[str] | None = None) -> str:
        done = subprocess.run(
            [self.binary, *arguments, "--json"],
            cwd=self.folder,
            env=self.env,
            input="".join(" ".join(line.split()) + "\n" for line in lines or []),
            encoding="utf-8",
            capture_output=True,
            check=False,
        )
        if done.returncode not in (0, CONSIDERED_NO):
            raise SystemExit(f"memcourt {' '.join(arguments)} failed: {done.stderr}")
        return done.stdout

    def json(self, *arguments: str) -> Any:
        return json.loads(self.run(*arguments))

    def batch(self, lines: list[str], *arguments: str) -> list[Any]:
        return [json.loads(reply) for reply in self.run(*arguments, "--batch", lines=lines).split("\n") if reply]


@contextmanager
def project(binary: Path, models: Path | None = None) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        folder.mkdir()
        env = {"PATH": os.environ["PATH"], "HOME": scratch, "MEMCOURT_HOME": f"{scratch}/data"}
        made = Project(binary, folder, env | ({"MEMCOURT_MODELS": str(models)} if models else {}))
        made.run("init")
        yield made


def release_binary() -> Path:
    """MEMCOURT_BIN, or a fresh release build."""
    if given := os.environ.get("MEMCOURT_BIN"):
        return Path(given).resolve()
    subprocess.run(["cargo", "build", "--release", "--locked", "--quiet"], cwd=ROOT, check=True)
    return ROOT / "target" / "release" / "memcourt"


def installed_models(binary: Path) -> Path:
    """MEMCOURT_MODELS, or a folder under target/. The models are downloaded into it once."""
    models = Path(os.environ.get("MEMCOURT_MODELS") or TOOLS / "models").resolve()
    env = os.environ | {"MEMCOURT_MODELS": str(models)}
    subprocess.run([binary, "model", "get"], env=env, check=True, stdout=subprocess.DEVNULL)
    return models
