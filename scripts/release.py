"""Builds the release archive for this system. One commit and one toolchain always give the same bytes."""

import argparse
import gzip
import hashlib
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from notices import third_party_notices

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = "memcourt.exe" if os.name == "nt" else "memcourt"
EXECUTABLES = {"memcourt", "memcourt.exe", "memcourt.js", "smoke"}
# Each of these names the version, and cannot take it from Cargo.toml.
VERSIONED = ["crates/agent/plugin/.claude-plugin/plugin.json", "packages/npm/package.json", "server.json"]
# Tracked files and folders, and where each goes in the archive.
COPIED = {
    "LICENSE-APACHE": "LICENSE-APACHE",
    "LICENSE-MIT": "LICENSE-MIT",
    "README.md": "README.md",
    "CHANGELOG.md": "CHANGELOG.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
    "crates/agent/plugin": "plugin",
    "docs": "docs",
    "examples": "examples",
    "scripts/smoke": "smoke",
}
COMPLETIONS = {
    "bash": "memcourt.bash",
    "elvish": "memcourt.elv",
    "fish": "memcourt.fish",
    "powershell": "_memcourt.ps1",
    "zsh": "_memcourt",
}


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")


def build(compiler: dict[str, str], wheel_folder: Path | None) -> Path:
    """Builds with no trace of where the source, the crates or the toolchain lie."""
    target = ROOT / "target/archive"
    sysroot = Path(output_of("rustc", "--print", "sysroot").strip())
    # Of several prefixes that match, the last one wins.
    places = {
        ROOT: "/memcourt",
        Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo").absolute(): "/cargo",
        sysroot / "lib/rustlib/src/rust": f"/rustc/{compiler['commit-hash']}",
    }
    rust_flags = [f"--remap-path-prefix={place}={name}" for place, name in places.items()]
    c_flags = [f'"-ffile-prefix-map={place}={name}"' for place, name in places.items()]
    if compiler["host"].endswith("-msvc"):
        rust_flags, c_flags = [*rust_flags, "-Clink-arg=/Brepro"], ["/Brepro"]
    settings = {
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(rust_flags),
        "CARGO_INCREMENTAL": "0",
        "CC_SHELL_ESCAPED_FLAGS": "1",
        "CFLAGS": " ".join(c_flags),
    }
    command = ["cargo", "build", "--package", "memcourt"]
    if wheel_folder:
        (ROOT / "LICENSE-THIRD-PARTY").write_text(third_party_notices(ROOT, compiler["host"]), "utf-8")
        command = ["maturin", "build", "--out", str(wheel_folder.absolute())]
    options = ["--release", "--locked", "--target-dir", str(target)]
    subprocess.run([*command, *options], cwd=ROOT, env=os.environ | settings, check=True)
    return target / "release" / PROGRAM


def contents(binary: Path, host: str) -> dict[str, bytes]:
    files = {PROGRAM: binary.read_bytes(), "THIRD-PARTY-NOTICES.txt": third_party_notices(ROOT, host).encode()}
    for source, place in COPIED.items():
        for path in output_of("git", "ls-files", "-z", "--error-unmatch", source).split("\0")[:-1]:
            files[place + path.removeprefix(source)] = (ROOT / path).read_bytes()
    for shell, name in COMPLETIONS.items():
        files[f"completions/{name}"] = output_of(binary, "completions", shell).encode()
    return files


def checksums(files: dict[str, bytes]) -> bytes:
    return "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files)).encode()


def pack(top: str, files: dict[str, bytes], time: int) -> bytes:
    packed = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=6, mtime=0) as zipped,
        tarfile.open(fileobj=zipped, mode="w", format=tarfile.USTAR_FORMAT) as archive,
    ):
        for name, content in sorted(files.items()):
            entry = tarfile.TarInfo(f"{top}/{name}")
            entry.size, entry.mtime, entry.mode = len(content), time, 0o644
            if name.rpartition("/")[2] in EXECUTABLES:
                entry.mode = 0o755
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        staged = Path(folder, path.name)
        staged.write_bytes(content)
        staged.replace(path)


def release(given: Path | None, output: Path, with_wheel: bool) -> Path:
    commit, time = output_of("git", "log", "-1", "--no-show-signature", "--format=%H %ct").split()
    compiler = dict(line.split(": ", 1) for line in output_of("rustc", "-vV").splitlines()[1:])
    binary = given.resolve() if given else build(compiler, output if with_wheel else None)
    version = output_of(binary, "--version").split()[-1]
    files = contents(binary, compiler["host"])
    for name in VERSIONED:
        if set(re.findall(r'"version": "(.*?)"', (ROOT / name).read_text("utf-8"))) != {version}:
            sys.exit(f"the program is {version}; set that version throughout {name}")
    manifest = {
        "name": "memcourt",
        "version": version,
        "target": compiler["host"],
        "commit": commit,
        "modified": bool(output_of("git", "status", "--porcelain", "--untracked-files=no")),
        "rustc": None if given else compiler["release"],
        "files": {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)},
    }
    files["manifest.json"] = f"{json.dumps(manifest, indent=2)}\n".encode()
    files["SHA256SUMS"] = checksums(files)
    top = f"memcourt-{version}-{compiler['host']}"
    path, archive = output / f"{top}.tar.gz", pack(top, files, int(time))
    write_whole(path, archive)
    write_whole(output / f"{path.name}.sha256", checksums({path.name: archive}))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/release", description=__doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--binary", type=Path, help="pack this program, and build nothing")
    source.add_argument("--wheel", action="store_true", help="also build a wheel, which takes maturin")
    parser.add_argument("--output", type=Path, default=ROOT / "target/dist", help="a folder (default: target/dist)")
    arguments = parser.parse_args()
    try:
        print(release(arguments.binary, arguments.output, arguments.wheel))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"no archive was made: {error}\nIt takes a Git checkout, cargo, a C compiler and, for a wheel, maturin."
        )


if __name__ == "__main__":
    main()
