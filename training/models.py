"""The two base models, and the adapter's file."""

from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from pairs import OUTPUTS

EMBEDDER = "ibm-granite/granite-embedding-107m-multilingual"
CROSS_ENCODER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
RANK = 32
FIRST_TUNED_LAYER = 3
MOST_TOKENS = 128


def source(name: str, folder: Path | None) -> str:
    return str(folder / name.split("/")[1]) if folder else name


def embed(texts: list[str], folder: Path | None) -> torch.Tensor:
    tokenizer = AutoTokenizer.from_pretrained(source(EMBEDDER, folder))
    model = AutoModel.from_pretrained(source(EMBEDDER, folder), dtype=torch.float32)
    lengths = [len(ids) for ids in tokenizer(texts)["input_ids"]]
    vectors = torch.zeros(len(texts), model.config.hidden_size)
    with torch.no_grad():
        for batch in torch.tensor(lengths).argsort().split(64):
            tokens = tokenizer([texts[at] for at in batch], padding=True, return_tensors="pt")
            vectors[batch] = model(**tokens).last_hidden_state[:, 0]
    return torch.nn.functional.normalize(vectors)


class CrossEncoder:
    """The base model with low-rank updates that start at zero, and a copy of its one output for each of ours."""

    def __init__(self, folder: Path | None, outputs: int = len(OUTPUTS), rank: int = RANK) -> None:
        name = source(CROSS_ENCODER, folder)
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForSequenceClassification.from_pretrained(name).eval()
        layers = "|".join(str(layer) for layer in range(FIRST_TUNED_LAYER, self.model.config.num_hidden_layers))
        targets = rf".*layer\.({layers})\..*(query|key|value|dense)"
        inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=targets), self.model)
        head = self.model.classifier.out_proj
        head.weight = torch.nn.Parameter(head.weight.repeat(outputs, 1) * 0.5)
        head.bias = torch.nn.Parameter(head.bias.repeat(outputs) * 0.5)
        self.model.classifier.requires_grad_(True)

    def logits(self, firsts: list[str], seconds: list[str]) -> torch.Tensor:
        tokens = self.tokenizer(
            firsts, seconds, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt"
        )
        return self.model(**tokens).logits

    def tuned(self) -> dict[str, Any]:
        return {name.replace(".default", ""): p for name, p in self.model.named_parameters() if p.requires_grad}

    def save(self, path: Path) -> None:
        save_file({name: p.detach().half() for name, p in self.tuned().items()}, path)

    def load(self, path: Path) -> None:
        for name, values in load_file(path).items():
            self.tuned()[name].data = values.float()
