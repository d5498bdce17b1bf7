"""Tokenizers that read words as this project does, in a folder that transformers can load."""

import json
from pathlib import Path

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers

from experts.text.normalisation import APOSTROPHES, INVISIBLE, STRESS

WORD_START = "▁"
SPECIAL = {"pad_token": "<pad>", "unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"}
UNKNOWN = SPECIAL["unk_token"]
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]

_WORD = rf"{WORD_START}?(?:\p{{Han}}|[\p{{L}}\p{{N}}\p{{M}}&&\P{{Han}}]+(?:'[\p{{L}}\p{{M}}]+)*|.)"


def word_tokenizer(model: models.Model, *inside: pre_tokenizers.PreTokenizer) -> Tokenizer:
    """It folds case, stress and apostrophes, and splits words off. `inside` may cut those up."""
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.Lowercase(),
            normalizers.NFD(),
            normalizers.Replace(Regex(f"{STRESS.pattern}|[{INVISIBLE}]"), ""),
            normalizers.NFC(),
            normalizers.Replace(Regex(f"[{APOSTROPHES}]"), "'"),
        ]
    )
    by_spaces: pre_tokenizers.PreTokenizer = pre_tokenizers.Metaspace(WORD_START)
    tokenizer.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Metaspace(WORD_START)])
    if isinstance(model, models.WordPiece):
        by_spaces, tokenizer.decoder = pre_tokenizers.WhitespaceSplit(), decoders.WordPiece()
    by_words = pre_tokenizers.Split(Regex(_WORD), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([by_spaces, by_words, *inside])
    return tokenizer


def save_tokenizer(tokenizer: Tokenizer, folder: Path) -> None:
    tokenizer.add_special_tokens(list(SPECIAL.values()))
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    config = {"tokenizer_class": "PreTrainedTokenizerFast", **SPECIAL}
    (folder / "tokenizer_config.json").write_text(json.dumps(config, indent=1), "utf-8")
