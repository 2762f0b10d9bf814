#!/usr/bin/env python3
"""Fuzzes the parsers, starting from the repository's own examples. It needs cargo-fuzz and a C++ compiler."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TESTS = "crates/memcourt/tests"


def files(*patterns: str) -> Iterator[Path]:
    for pattern in patterns:
        yield from sorted(ROOT.glob(pattern))


def literals(*patterns: str) -> Iterator[bytes]:
    """The strings in some Rust files, near enough."""
    for path in files(*patterns):
        for raw, plain in re.findall(r'r#"(.*?)"#|"((?:[^"\\]|\\.)*)"', path.read_text("utf-8"), re.DOTALL):
            joined = re.sub(r"\\\n\s*", "", plain)
            yield (raw or joined.replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"')).encode()


def records() -> Iterator[bytes]:
    for path in files("examples/adr/*", f"{TESTS}/files/samples/*"):
        yield path.suffix[1:].encode() + b"\n" + path.read_bytes()
    for text in literals("crates/formats/tests/reading/*.rs", f"{TESTS}/files/*.rs"):
        if b"\n" in text:
            for extension in (b"jsonl", b"json") if text[:1] in b"[{" else (b"md", b"adoc", b"rst", b"txt", b"csv"):
                yield extension + b"\n" + text


def hook() -> Iterator[bytes]:
    for path in files(f"{TESTS}/hooks/payloads/*"):
        yield from path.read_bytes().replace(b"/home/user/project", b".").splitlines()


def ledger() -> Iterator[bytes]:
    for path in files(f"{TESTS}/compatibility/releases/*/project/ledger.jsonl"):
        lines = path.read_bytes().splitlines()
        yield b"\n".join(lines)
        for end in range(len(lines) - 1):
            yield b"\n".join([*lines[:end], lines[end].replace(b',"signature":', b',"last":true,"signature":')])


def policy() -> Iterator[bytes]:
    yield from (path.read_bytes() for path in files("crates/core/src/policy/bundled/*"))
    yield from literals("crates/core/src/policy/**/tests.rs")


def statements() -> Iterator[bytes]:
    for path in files("crates/core/tests/cases/*.tsv"):
        yield from (line.rpartition(b"\t")[0] for line in path.read_bytes().splitlines())


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "records": records,
    "shell": lambda: literals("crates/agent/src/shell/tests.rs"),
    "hook": hook,
    "ledger": ledger,
    "policy": policy,
    "statements": statements,
}


def fuzz(target: str, seconds: int) -> bool:
    corpus, scratch = ROOT / "fuzz/corpus" / target, ROOT / "fuzz/target/scratch" / target
    corpus.mkdir(parents=True, exist_ok=True)
    scratch.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[target]()):
        (corpus / f"seed-{number}").write_bytes(seed)
    # The coverage flags are unstable, and this lets a stable compiler take them.
    environment = {**os.environ, "RUSTC_BOOTSTRAP": "1", "TMPDIR": str(scratch)}
    options = [f"-max_total_time={seconds}", "-timeout=5", "-print_final_stats=1"]
    command = ["cargo", "fuzz", "run", "--dev", "--sanitizer", "none", target, "--", *options]
    status = subprocess.run(command, cwd=ROOT, env=environment, check=False).returncode
    shutil.rmtree(scratch)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"default: {', '.join(SEEDS)}")
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(SEEDS):
        parser.error(f"there is no target {', '.join(sorted(unknown))}")
    if not shutil.which("cargo-fuzz"):
        parser.error("cargo-fuzz is missing: cargo install cargo-fuzz --locked")
    # So that the versions which are released are the ones fuzzed.
    shutil.copy(ROOT / "Cargo.lock", ROOT / "fuzz")
    failed = [target for target in arguments.targets or SEEDS if not fuzz(target, arguments.seconds)]
    print(f"Failed: {', '.join(failed)}. See fuzz/artifacts." if failed else "Nothing was found.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
