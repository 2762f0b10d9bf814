"""Makes the npm package from release archives. It carries the program of each, and a script that picks one."""

import argparse
import json
import sys
import tarfile
from pathlib import Path

from release import ROOT, pack, write_whole

# Rust's targets, by Node's names for the system and the processor.
SYSTEMS = {
    "aarch64-apple-darwin": "darwin-arm64",
    "aarch64-pc-windows-msvc": "win32-arm64",
    "aarch64-unknown-linux-gnu": "linux-arm64",
    "x86_64-apple-darwin": "darwin-x64",
    "x86_64-pc-windows-msvc": "win32-x64",
    "x86_64-unknown-linux-gnu": "linux-x64",
}
SOURCE = ROOT / "packages/npm"


def unpacked(path: Path) -> tuple[dict[str, bytes], int]:
    """An archive's files, by their paths below its one folder, and their time."""
    with tarfile.open(path) as archive:
        files = {
            entry.name.partition("/")[2]: content.read() for entry in archive if (content := archive.extractfile(entry))
        }
        return files, int(archive.getmembers()[0].mtime)


def package(archives: list[Path], output: Path) -> Path:
    files = {name: (SOURCE / name).read_bytes() for name in ("package.json", "bin/memcourt.js")}
    version, time = json.loads(files["package.json"])["version"], 0
    for path in archives:
        carried, time = unpacked(path)
        manifest = json.loads(carried["manifest.json"])
        if manifest["version"] != version or manifest["target"] not in SYSTEMS:
            sys.exit(f"{path} is not version {version} for one of {', '.join(SYSTEMS)}")
        for name in carried.keys() & {"memcourt", "memcourt.exe", "THIRD-PARTY-NOTICES.txt"}:
            files[f"bin/{SYSTEMS[manifest['target']]}/{name}"] = carried[name]
        files |= {name: carried[name] for name in ("README.md", "LICENSE-APACHE", "LICENSE-MIT")}
    path = output / f"memcourt-{version}.tgz"
    write_whole(path, pack("package", files, time))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="+", type=Path, metavar="ARCHIVE", help="made by scripts/release")
    parser.add_argument("--output", type=Path, default=ROOT / "target/dist", help="a folder (default: target/dist)")
    arguments = parser.parse_args()
    try:
        print(package(arguments.archives, arguments.output))
    except (OSError, KeyError, tarfile.TarError) as error:
        sys.exit(f"no package was made: {error!r}\nName the archives that scripts/release made.")


if __name__ == "__main__":
    main()
