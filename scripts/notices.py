"""The licences of the crates that go into the program."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

LICENCE_FILE = re.compile(r"licen[cs]e|unlicense|copying|copyright|notice", re.IGNORECASE)
RULE = "=" * 100
INTRODUCTION = """\
Memcourt contains the Rust standard library (MIT OR Apache-2.0), SQLite (public domain) and the crates below.
The text of each licence follows the list, once, under the crates that come with it. For a crate that comes
with none, the MIT and Apache licences are as in LICENSE-MIT and LICENSE-APACHE, with its authors as the holders.
"""


def third_party_notices(root: Path, host: str) -> str:
    def cargo(*arguments: str) -> str:
        return subprocess.check_output(["cargo", "--locked", "--quiet", *arguments], cwd=root, encoding="utf-8")

    tree = cargo("tree", "--package", "memcourt", "--target", host, "--edges", "normal", "--prefix", "none")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", host))["packages"]
    named = {f"{package['name']} v{package['version']}": package for package in packages if package["source"]}

    listed = []
    texts: defaultdict[str, list[str]] = defaultdict(list)
    for name in sorted(linked & named.keys()):
        package = named[name]
        folder = Path(package["manifest_path"]).parent
        files = [file for file in folder.rglob("*") if file.is_file() and is_licence(file.relative_to(folder))]
        for text in sorted({file.read_text(encoding="utf-8", errors="replace").strip() for file in files}):
            texts[text].append(name)
        credit = "" if files else f"; it comes with no text; by {', '.join(package['authors']) or 'its contributors'}"
        listed.append(f"{name} ({package['license']}{credit}) {package['repository'] or ''}".rstrip())
    sections = [f"{RULE}\n{', '.join(names)}\n\n{text}\n" for text, names in texts.items()]
    return "\n".join([INTRODUCTION, *listed, "", *sections])


def is_licence(path: Path) -> bool:
    """At any depth, since a crate may bundle another's code, and in a folder such as LICENSES."""
    return path.suffix != ".rs" and any(LICENCE_FILE.match(part) for part in path.parts)
