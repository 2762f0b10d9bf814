"""A reader who types a page's commands into one shell, and compares what comes out with what the page shows."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from pages import ROOT, Step, first_block

BINARY = Path(os.environ.get("MEMCOURT_BIN") or ROOT / "target" / "debug" / "memcourt").resolve()
CONSIDERED_NO = 3
CARD_ID = re.compile(r"\b(?=[a-z]*\d)[0-9a-z]{10}\b")
#: What differs from run to run: `...`, a card's ID, a date.
VARYING = re.compile(rf"( ?\.\.\. ?|{CARD_ID.pattern}|\d{{4}}-\d\d-\d\d)")


class Reader:
    def __init__(self, home: Path, page: Path) -> None:
        self.folder = home / "project"
        # The files that pages suppose a reader to have.
        for records in ("examples/adr", "docs/adr", "../notes"):
            shutil.copytree(ROOT / "examples" / "adr", self.folder / records)
        for sample in ("DECISIONS.md", "log.xlsx"):
            shutil.copy(ROOT / "crates" / "memcourt" / "tests" / "files" / "samples" / sample, self.folder)
        (self.folder / "log.csv").write_text("What we agreed,Verdict,Salary\nHire a designer,Accepted,60000\n")
        (self.folder / "src").mkdir()
        (self.folder / "src" / "refund.rs").write_text("const TRIES: u8 = 3;\n")
        (self.folder / "policy.toml").write_text(first_block(page, "toml"), "utf-8")
        self.home = home
        #: The real ID for each that the page has shown.
        self.ids: dict[str, str] = {}
        self.env = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}", "HOME": str(home), "MEMCOURT_HOME": f"{home}/data"}

    def type(self, command: str) -> subprocess.CompletedProcess[str]:
        command = CARD_ID.sub(lambda shown: self.ids.get(shown[0], shown[0]), command)
        command = command.replace("cargo run --release --", "memcourt")
        script = f'{command}\nstatus=$?; pwd >"$HOME/folder"; exit $status'
        done = subprocess.run(
            ["bash", "-c", script], cwd=self.folder, env=self.env, input="", text=True, capture_output=True, check=False
        )
        self.folder = Path((self.home / "folder").read_text().rstrip("\n"))
        return done

    def follow(self, step: Step) -> None:
        done = self.type(step.command)
        # A stop is only right where the page shows it.
        if done.returncode not in ((0, CONSIDERED_NO) if step.shown else (0,)):
            raise AssertionError(f"`{step.command}` exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        if step.shown is None:
            return
        if not (match := re.fullmatch(self.pattern(step.shown), done.stdout)):
            raise AssertionError(f"`{step.command}` printed something else:\n{done.stdout}")
        self.ids |= {name.removeprefix("id"): real for name, real in match.groupdict().items()}

    def pattern(self, shown: list[str]) -> str:
        named: set[str] = set()

        def varying(part: str) -> str:
            if "..." in part:
                return ".*"
            if not CARD_ID.fullmatch(part):
                return r"\d{4}-\d\d-\d\d"
            if part in self.ids or part in named:
                return self.ids.get(part, f"(?P=id{part})")
            named.add(part)
            return rf"(?P<id{part}>\w{{10}})"

        def line(text: str) -> str:
            return "".join(varying(part) if at % 2 else re.escape(part) for at, part in enumerate(VARYING.split(text)))

        return "".join(r"(?:.*\n)*?" if text == "..." else line(text) + "\n" for text in shown)
