"""Installs the peers under target/tools, and loads them with the benchmark's cards."""

import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

import corpus
from mcp import Server, connected
from project import TOOLS

SERVER_MEMORY = "@modelcontextprotocol/server-memory@2026.8.31"
# With tokenizers 1.0 this release can neither write nor search.
MEMPALACE = ["mempalace==3.11.0", "tokenizers<1"]
ONNX_MODEL = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main"
ONNX_FILES = [
    "onnx/model.onnx",
    "config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.txt",
]


def environment(home: Path, **more: str) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", "DO_NOT_TRACK": "1"} | more


def entity(number: int) -> dict[str, object]:
    return {"name": f"card-{number}", "entityType": "note", "observations": [corpus.text(number)]}


def server_memory(home: Path, cards: int) -> Server:
    prefix = TOOLS / "server-memory"
    program = prefix / "node_modules" / ".bin" / "mcp-server-memory"
    if not program.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", prefix, SERVER_MEMORY], check=True)
    store = home / "memory.jsonl"
    store.write_text("\n".join(json.dumps({"type": "entity"} | entity(number)) for number in range(cards)))
    return Server(
        "server-memory",
        [str(program)],
        home,
        environment(home, MEMORY_FILE_PATH=str(store)),
        lambda words: ("search_nodes", {"query": words}),
        lambda number: ("create_entities", {"entities": [entity(number)]}),
    )


def install_mempalace() -> tuple[Path, Path]:
    """Its program, and the folder of the model that it would otherwise fetch on first use."""
    venv, model = TOOLS / "mempalace", TOOLS / "mempalace-model"
    program = venv / "bin" / "mempalace-mcp"
    if not program.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin" / "pip", "install", "--quiet", *MEMPALACE], check=True)
    model.mkdir(exist_ok=True)
    for name in ONNX_FILES:
        if not (path := model / Path(name).name).exists():
            with urllib.request.urlopen(f"{ONNX_MODEL}/{name}") as response:
                path.write_bytes(response.read())
    return program, model


def mempalace(home: Path, cards: int) -> Server:
    program, model = install_mempalace()
    cache = home / ".cache" / "chroma" / "onnx_models" / "all-MiniLM-L6-v2"
    cache.mkdir(parents=True)
    (cache / "onnx").symlink_to(model)
    server = Server(
        "mempalace",
        [str(program)],
        home,
        environment(home, MEMPALACE_PALACE_PATH=str(home / "palace"), ANONYMIZED_TELEMETRY="False", HF_HUB_OFFLINE="1"),
        lambda words: ("mempalace_search", {"query": words}),
        lambda number: ("mempalace_add_drawer", {"wing": "bench", "room": "cards", "content": corpus.text(number)}),
    )
    with connected(server) as session:
        for number in range(cards):
            session.call(server.write(number))
    return server
