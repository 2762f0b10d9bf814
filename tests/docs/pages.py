"""Reads the manual: its blocks of commands, its transcripts, and its links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: [^\n]+ -->\n)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@dataclass
class Step:
    command: str
    #: What it must print, if the page shows that.
    shown: list[str] | None = None


def steps(page: Path) -> list[Step]:
    """The commands of `sh` and `console` blocks, but for blocks under a `<!-- not run: why -->` comment."""
    found: list[Step] = []
    for excuse, language, body in BLOCK.findall(page.read_text("utf-8")):
        for line in [] if excuse else body.splitlines():
            if language == "sh" and line.strip():
                found.append(Step(line))
            elif language == "console" and line.startswith("$ "):
                found.append(Step(line[2:], []))
            elif language == "console" and (shown := found[-1].shown) is not None:
                shown.append(line)
    return found


def first_block(page: Path, language: str) -> str:
    return next((body for _, written_in, body in BLOCK.findall(page.read_text("utf-8")) if written_in == language), "")


def mentions(page: Path) -> Iterator[str]:
    """The arguments of every `memcourt` command on the page, in a block or in a sentence."""
    text = page.read_text("utf-8")
    for _, language, body in BLOCK.findall(text):
        if language in ("sh", "console"):
            yield from re.findall(r"(?:^|\$ |\$\(|[&|] |=\S+ )memcourt (.*?)(?= +[#&|<>]|$)", body, re.MULTILINE)
    yield from re.findall(r"`memcourt ([^`>]+)[^`]*`", BLOCK.sub("", text))


def links(page: Path) -> list[str]:
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in link]


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
