"""Times embedding beside ONNX Runtime, with one model, the same cards and every core.

The model is all-MiniLM-L6-v2, which is published in both forms. Its layers are the size of the default embedder's.
"""

import subprocess
import time
import urllib.request
from pathlib import Path

import corpus
import peers
from project import TOOLS, project

CARDS = 1_000
MODEL = "https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2/resolve/main"
# Run by mempalace's interpreter, which has the runtime. It prints its seconds, without those of loading.
ONNX_RUNTIME = """
import json, sys, time, numpy, onnxruntime, tokenizers
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[1] + "/tokenizer.json")
tokenizer.enable_padding()
tokenizer.enable_truncation(256)
session = onnxruntime.InferenceSession(sys.argv[1] + "/model.onnx")
texts = [json.loads(line)["text"] for line in open(sys.argv[2])]
start = time.perf_counter()
for at in range(0, len(texts), 8):
    batch = tokenizer.encode_batch(texts[at : at + 8])
    ids, mask = numpy.array([one.ids for one in batch]), numpy.array([one.attention_mask for one in batch])
    session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})
print(time.perf_counter() - start)
"""


def minilm() -> Path:
    folder = TOOLS / "all-MiniLM-L6-v2"
    folder.mkdir(exist_ok=True)
    for name in ("config.json", "vocab.txt", "model.safetensors"):
        if not (folder / name).exists():
            with urllib.request.urlopen(f"{MODEL}/{name}") as response:
                (folder / name).write_bytes(response.read())
    return folder


def measure(binary: Path) -> list[str]:
    """A row: Memcourt's cards a second, ONNX Runtime's, and their ratio."""
    program, onnx_model = peers.install_mempalace()
    with project(binary) as work:
        rows = work.folder / "cards.jsonl"
        corpus.write_rows(rows, CARDS)
        work.run("import", rows.name)
        # Outside the project, so that nothing starts to embed before the clock does.
        subprocess.run([binary, "model", "get", minilm()], cwd="/", env=work.env, check=True, capture_output=True)
        start = time.perf_counter()
        if work.json("model", "index")["embedded"] != CARDS:
            raise SystemExit("not every card was embedded")
        ours = CARDS / (time.perf_counter() - start)
        theirs = CARDS / float(
            subprocess.check_output([program.with_name("python"), "-c", ONNX_RUNTIME, onnx_model, rows])
        )
    return [f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.2f}"]
