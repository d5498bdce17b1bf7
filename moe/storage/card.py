"""The model card: what a folder holds and how it was made."""

from collections.abc import Sequence

from experts.config import ExpertConfig, LexicalConfig, PretrainedConfig
from moe.glossary.concept import Concept
from moe.mixture.mixture import Mixture
from moe.mixture.quantizing import dropped_scripts
from moe.routing.model import Model
from moe.storage.manifest import SWITCH


def model_card(model: Model) -> str:
    lines = ["# Morphemoe reverse dictionary", ""]
    lines += ['Use: `moe find "description" --model THIS_FOLDER`', ""]
    if model.switch is None:
        return "\n".join(lines + _pair(model.first.mixture, model.first.concepts))
    most = min(model.switch.config.top_k, len(model.pairs))
    lines += [f"{len(model.pairs)} pairs. A query runs {most} at most."]
    if report := model.report:
        lines += [
            f"The right one comes first for {report['first choice right']:.0%} of the "
            f"{report['held-out queries']:,} held-out queries that the switch was fitted on.",
            "",
            f"![Balance and routing]({SWITCH}/routing.png)",
        ]
    for place, (name, pair) in enumerate(model.pairs.items()):
        lines += ["", f"## pairs/{place}: {name}", "", *_pair(pair.mixture, pair.concepts)]
    return "\n".join(lines)


def _pair(mixture: Mixture, concepts: Sequence[Concept]) -> list[str]:
    report, lexicon = mixture.report, mixture.lexicon
    sources = ", ".join(report["trained on"]) or "a glossary given in Python"
    labelled = sum(len(concept.descriptions) for concept in concepts)
    dropped = ", ".join(sorted(dropped_scripts(mixture)))
    lines = [
        f"- Trained on: {sources} ({report['concepts']:,} concepts), seed {mixture.config.seed}.",
        *([f"- Goes back to: {report['origin']}."] if "origin" in report else []),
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
    if merged := report.get("merged"):
        weights = ", ".join(f"{weight:.3g}" for weight in merged["weights"])
        method = (
            f"Merged by {merged['method']}, with weights {weights} and density "
            f"{merged['density']:g}. Measure it with `moe evaluate`."
        )
    elif count := report["held-out descriptions"]:
        method = (
            f"The figures come from {count} queries, held out from the training glossary and its "
            "labelled descriptions. The router was fitted on them, so they are no test: "
            "use `moe evaluate` on queries of your own."
        )
    else:
        method = "The glossary had too few definitions to fit the router, which is as it started."
    return [*lines, "", method, ""]


def _describe(config: ExpertConfig) -> str:
    if isinstance(config, LexicalConfig):
        return f"{config.weighting} matcher, {config.level} level"
    packed = f", at {config.quantization}" if config.quantization else ""
    if isinstance(config, PretrainedConfig):
        added = ", morpheme inputs" * config.morpheme_inputs
        added += ", word attention" * config.word_attention
        return f"`{config.backbone}` with LoRA of rank {config.lora_rank}{added}{packed}"
    if config.composition:
        packed = f", unknown words by {config.composition}{packed}"
    if not config.body:
        return f"summed embeddings, {config.level} level{packed}"
    kind = "causal transformer" if config.body.causal else "transformer"
    return f"{config.body.layers}-layer {kind}, {config.level} level{packed}"
