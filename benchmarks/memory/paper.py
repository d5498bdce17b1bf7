"""The estimator against Table 2 of Vakulenko and Slyusar (2024)."""

from tempfile import TemporaryDirectory

from transformers import MistralConfig

from moe import ReverseDictionary
from moe.evaluation.memory import TOKENS

# GB for Dolphin 2.6, a Mistral-7B, in LM Studio, at 1,024 to 32,768 tokens.
TABLE_2 = {
    "q8": (7.60, 7.74, 7.99, 8.52, 9.57, 11.67),
    "q6": (5.92, 6.05, 6.32, 6.84, 7.89, 9.99),
    "q5": (5.15, 5.28, 5.54, 6.07, 7.12, 9.22),
}


def table_2() -> dict[str, list[dict[str, float]]]:
    with TemporaryDirectory() as folder:
        MistralConfig().save_pretrained(folder)  # its defaults are Mistral-7B's
        levels = ReverseDictionary.estimate(folder, TOKENS).levels
    return {
        level: [
            {"tokens": tokens, "paper GB": paper, "estimate GB": round(total / 1e9, 3)}
            for tokens, paper, total in zip(TOKENS, cells, levels[level].totals, strict=True)
        ]
        for level, cells in TABLE_2.items()
    }
