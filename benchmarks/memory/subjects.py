"""The models and the text whose memory is measured."""

from functools import cache
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

from benchmarks.causal import wordnet_part
from benchmarks.peers import llama_cpp
from benchmarks.reporting import CACHE
from experts.config import PretrainedConfig
from experts.quantization.levels import Quantization
from moe import ReverseDictionary
from moe.config import Config, load_config

FOLDER = CACHE / "memory"
_WORDS = 12_000


def backbone_name() -> str:
    subword = load_config("causal").experts["subword"]
    assert isinstance(subword, PretrainedConfig)
    return subword.backbone


@cache
def backbone(idle: bool = False) -> Path:
    """The idle one has the same tokenizer and next to no weights."""
    if not idle:
        patterns = ["*.json", "*.txt", "model.safetensors"]
        return Path(snapshot_download(backbone_name(), allow_patterns=patterns))
    folder = FOLDER / "idle-backbone"
    if not folder.exists():
        tokenizer = AutoTokenizer.from_pretrained(backbone())
        sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 1}
        config = LlamaConfig(
            vocab_size=len(tokenizer), num_hidden_layers=1, tie_word_embeddings=True, **sizes
        )
        torch.manual_seed(0)
        LlamaForCausalLM(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    return folder


def mixture(level: Quantization | None, idle: bool = False) -> Path:
    """Two causal pairs, of whose four experts the router picks two. Memory needs no training."""
    folder = FOLDER / f"{'idle' if idle else 'mixture'}-{level or 'float32'}"
    if folder.exists():
        return folder
    if level:
        ReverseDictionary.load(mixture(None, idle)).quantize(level, folder, keep_scripts=True)
        return folder
    pair = load_config("causal").model_dump()["experts"]
    untrained: dict[str, Any] = {
        "quantization": None,
        "channels": {"name": 1},
        "training": {"epochs": 0},
    }
    pair["subword"]["backbone"] = str(backbone(idle))
    experts = {
        name + number: own | untrained for number in ("", "-2") for name, own in pair.items()
    }
    router = {"top_k": 2, "steps": 0, "most_held_out": 20}
    settings = {"experts": experts, "router": router, "tracking": {"mode": "disabled"}}
    ReverseDictionary.train(wordnet_part().training, folder, Config.model_validate(settings))
    return folder


def gguf(level: str, idle: bool = False) -> Path:
    return llama_cpp.gguf_file(backbone(idle), level, FOLDER / ("idle-gguf" if idle else "gguf"))


def text() -> Path:
    """WordNet's entries as running text."""
    path = FOLDER / "text.txt"
    if not path.exists():
        concepts = wordnet_part().training.concepts
        entries = " ".join(f"{c.term}: {'; '.join(c.definitions)}." for c in concepts)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(" ".join(entries.split()[:_WORDS]), "utf-8")
    return path
