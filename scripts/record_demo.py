"""Records the README's terminal session from the real program, as an animated SVG. It needs the models and a pty."""

import argparse
import fcntl
import html
import os
import pty
import re
import shlex
import struct
import subprocess
import tempfile
import termios
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COLUMNS, LINE_HEIGHT, CHARACTER_WIDTH, MARGIN = 96, 19, 8.43, 18
QUESTION = "decide later"
# Each command, and the key that answers the question which it must ask.
SESSION = [
    ('remember "We deploy on Fridays" --why "It is quiet then" --date 2025-03-10', None),
    ('remember "From now on, releases go out on Tuesdays" --why "We lost weekends"', "r"),
    ('ask "When do we deploy?"', None),
]
STYLES = {"1": "font-weight:bold", "2": "opacity:.65", "32": "fill:#7ee787", "33": "fill:#e3b341", "36": "fill:#79c0ff"}
ESCAPE = re.compile(r"\x1b\[([0-9;?]*)([A-Za-z])")


@dataclass
class Line:
    text: str
    #: The seconds that pass before it appears.
    pause: float


def run(command: list[str], key: str | None, folder: str, env: dict[str, str]) -> list[Line]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, COLUMNS, 0, 0))
    shown, asked_at = b"", None
    with subprocess.Popen(command, cwd=folder, env=env, stdin=theirs, stdout=theirs, stderr=subprocess.DEVNULL):
        os.close(theirs)
        while more := read(ours):
            shown += more
            if asked_at is None and QUESTION in ESCAPE.sub("", shown.decode(errors="ignore")):
                asked_at = shown.rpartition(b"later")[0].count(b"\n")
                os.write(ours, (key or "l").encode())
    os.close(ours)
    if (key is None) != (asked_at is None):
        raise SystemExit(f"this did not ask what the recording expects:\n{shown.decode()}")
    lines = shown.decode().replace("\r", "").rstrip().split("\n")
    return [Line(text, 2.5 if at - 1 == asked_at else 0.5 if at == 0 else 0.02) for at, text in enumerate(lines)]


def read(terminal: int) -> bytes:
    try:
        return os.read(terminal, 4096)
    except OSError:
        # Linux says in this way that the program has closed its side.
        return b""


def spans(text: str) -> str:
    parts, styles = ESCAPE.split(text), list[str]()
    drawn = html.escape(parts[0])
    for code, kind, words in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if kind == "m":
            styles = [] if code == "0" else [*styles, STYLES.get(code, "")]
        if words:
            drawn += f'<tspan style="{";".join(styles)}">{html.escape(words)}</tspan>' if styles else html.escape(words)
    return drawn


def svg(lines: list[Line]) -> str:
    width, height = round(COLUMNS * CHARACTER_WIDTH) + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
    rows, time = [], 0.0
    for at, line in enumerate(lines):
        time += line.pause
        top = MARGIN + 14 + at * LINE_HEIGHT
        rows.append(f'<text x="{MARGIN}" y="{top}" style="animation-duration:{time:.2f}s">{spans(line.text)}</text>')
    style = (
        "text{font:14px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace;fill:#e6edf3;white-space:pre;"
        "animation:wait steps(1)}@keyframes wait{from{opacity:0}}"
        "@media (prefers-reduced-motion){text{animation:none}}"
    )
    top_tag = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" xml:space="preserve">'
    background = '<rect width="100%" height="100%" rx="8" fill="#161b22"/>'
    return "\n".join([top_tag, f"<style>{style}</style>", background, *rows, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/memcourt")
    parser.add_argument("--output", type=Path, default=ROOT / "docs/images/change-of-mind.svg")
    arguments = parser.parse_args()
    binary, lines = str(arguments.binary.resolve()), list[Line]()
    models = Path(os.environ.get("MEMCOURT_MODELS") or ROOT / "target/tools/models").resolve()
    subprocess.run([binary, "model", "get"], env=os.environ | {"MEMCOURT_MODELS": str(models)}, check=True)
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
        env = {"HOME": home, "MEMCOURT_MODELS": str(models), "TERM": "xterm", "LANG": "C.UTF-8"}
        subprocess.run([binary, "init", "--json"], cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)
        for command, key in SESSION:
            lines += [Line("", 0), Line(f"\x1b[2m$\x1b[0m memcourt {command}", 1.5 if lines else 0.1)]
            lines += run([binary, *shlex.split(command)], key, folder, env)
    arguments.output.write_text(svg(lines[1:]), "utf-8")


if __name__ == "__main__":
    main()
