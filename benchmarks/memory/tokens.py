"""How many tokens one text takes at each level: python -m benchmarks.memory.tokens"""

from tokenizers.implementations import ByteLevelBPETokenizer
from transformers import AutoTokenizer

from benchmarks.causal import wordnet_part
from benchmarks.memory.subjects import backbone
from benchmarks.peers.searchers import BACKBONE
from benchmarks.reporting import print_table, save_results
from experts.lexicon import Lexicon
from experts.text.normalisation import words
from moe.glossary.concept import Glossary
from moe.glossary.loading import read_glossary

_OWN_VOCABULARY = 8000


def count_tokens(glossary: Glossary) -> dict[str, int]:
    """Every level gets the same normalised words, with no punctuation."""
    texts = list(glossary.texts())
    found = [word for text in texts for word in words(text)]
    lines = [" ".join(words(text)) for text in texts]
    counts = {"Words": len(found)}
    for level, segmenter in Lexicon.learn(texts, glossary.splits).segmenters.items():
        counts[f"Morphemes, {level}"] = sum(map(len, segmenter.split(found)))
    own = ByteLevelBPETokenizer(add_prefix_space=True)
    own.train_from_iterator(iter(lines), _OWN_VOCABULARY, show_progress=False)
    counts[f"BPE, {_OWN_VOCABULARY:,} learned from the text"] = sum(
        map(len, own.encode_batch(lines))
    )
    for name, source in {"BPE, SmolLM2's": backbone(), "Unigram, MiniLM's": BACKBONE}.items():
        encoded = AutoTokenizer.from_pretrained(source)(lines, add_special_tokens=False)
        counts[name] = sum(map(len, encoded["input_ids"]))
    return counts


def main() -> None:
    glossaries = {"Physics": read_glossary("physics"), "Part of WordNet": wordnet_part().training}
    counts = {name: count_tokens(glossary) for name, glossary in glossaries.items()}
    save_results("tokens", counts)
    levels = sorted({level for own in counts.values() for level in own}, reverse=True)
    rows = [
        [
            level,
            *(
                f"{c[level]:,} ({c[level] / c['Words']:.2f})" if level in c else ""
                for c in counts.values()
            ),
        ]
        for level in levels
    ]
    print_table(["Level", *counts], rows)


if __name__ == "__main__":
    main()
