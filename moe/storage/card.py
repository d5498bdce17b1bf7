"""The model card: what a folder holds and how it was made."""

from collections.abc import Sequence

from experts.config import ExpertConfig, LexicalConfig, PretrainedConfig
from moe.glossary.concept import Concept
from moe.mixture.mixture import Mixture
from moe.mixture.quantizing import dropped_scripts


def model_card(mixture: Mixture, concepts: Sequence[Concept]) -> str:
    report, lexicon = mixture.report, mixture.lexicon
    sources = ", ".join(report["trained on"]) or "a glossary given in Python"
    labelled = sum(len(concept.descriptions) for concept in concepts)
    dropped = ", ".join(sorted(dropped_scripts(mixture)))
    lines = [
        "# Morphemoe reverse dictionary",
        "",
        'Use: `moe find "description" --model THIS_FOLDER`',
        "",
        f"- Trained on: {sources} ({report['concepts']:,} concepts), seed {mixture.config.seed}.",
        f"- Indexed: {len(concepts):,} concepts, with {labelled:,} labelled descriptions. "
        "The folder holds their text.",
        f"- Language: {lexicon.lemmatiser.language}. Lemmas: {lexicon.lemmatiser.method}.",
        *(
            f"- Segmentation: {level} level, {own.origin}."
            for level, own in lexicon.segmenters.items()
        ),
        f"- Fusion: {mixture.config.router.fusion}.",
        f"- Coining: from {mixture.config.coining.level} pieces."
        if mixture.generator
        else "- Coining: no generator.",
        *([f"- Scripts that it no longer reads: {dropped}."] if dropped else []),
        *(f"- {note}" for note in dict.fromkeys(c.note for c in concepts if c.note)),
        "",
        "| Expert | What it is | Gate | Acc@1 | Acc@10 |",
        "|---|---|---|---|---|",
    ]
    described = {name: _describe(own) for name, own in mixture.config.experts.items()}
    for name, what in {**described, "mixture": "all, through the router"}.items():
        figures = (report.get(f"held_out/{name}/{key}") for key in ("gate", "acc@1", "acc@10"))
        cells = ("" if figure is None else f"{figure:.2f}" for figure in figures)
        lines.append(f"| {name} | {what} | {' | '.join(cells)} |")
    if count := report["held-out descriptions"]:
        method = (
            f"The figures come from {count} queries, held out from the training glossary and its "
            "labelled descriptions. The router was fitted on them, so they are no test: "
            "use `moe evaluate` on queries of your own."
        )
    else:
        method = "The glossary had too few definitions to fit the router, which is as it started."
    return "\n".join([*lines, "", method, ""])


def _describe(config: ExpertConfig) -> str:
    if isinstance(config, LexicalConfig):
        return f"{config.weighting} matcher, {config.level} level"
    packed = f", at {config.quantization}" if config.quantization else ""
    if isinstance(config, PretrainedConfig):
        return f"`{config.backbone}` with LoRA of rank {config.lora_rank}{packed}"
    if config.composition:
        packed = f", unknown words by {config.composition}{packed}"
    if not config.body:
        return f"summed embeddings, {config.level} level{packed}"
    kind = "causal transformer" if config.body.causal else "transformer"
    return f"{config.body.layers}-layer {kind}, {config.level} level{packed}"
