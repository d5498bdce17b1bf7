"""Tasks that an expert may learn beside retrieval. Their heads are dropped afterwards."""

import random
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from experts.config import Schedule
from experts.encoders.encoder import Encoder
from experts.lexicon import Lexicon
from experts.segmentation.splitter import cuts_of
from experts.text.normalisation import words
from moe.errors import MoeError
from moe.glossary.concept import Concept
from moe.glossary.parts_of_speech import PARTS, stated_parts, ukrainian_parts
from moe.mixture.documents import Document
from moe.training.gradients import Objective

_SHARE = 4  # a task has an example for every so many retrieval pairs
_LETTERS, _PLACES, _WIDTH = 512, 24, 32
_RIVALS = 3

Posed = tuple[list[str], Callable[[Tensor], dict[str, Tensor]]]  # as in an `Objective`


@dataclass(frozen=True)
class Material:
    """What the tasks' examples are made from."""

    concepts: Sequence[Concept]
    documents: Sequence[Document]
    lexicon: Lexicon

    @property
    def lemmas(self) -> list[str]:
        said = {lemma: None for own in self.documents for lemma in self.lexicon.lemmas(own.text)}
        return [lemma for lemma in said if len(lemma) > 2 and lemma.isalpha()]


class Task(nn.Module, ABC):
    needs: str  # of a glossary, for it to have examples
    examples: list[Any]

    def objective(self, name: str, schedule: Schedule, weight: float, seed: str) -> Objective:
        """The same on every process."""
        chance = random.Random(seed)
        count = min(len(self.examples), -(-schedule.batch_size // _SHARE))
        texts, figures = self.posed(chance.sample(self.examples, count), schedule, chance)
        return Objective(texts, figures, f"{name}_", weight)

    @abstractmethod
    def posed(self, batch: list[Any], schedule: Schedule, chance: random.Random) -> Posed: ...


class Boundaries(Task):
    """Is there a boundary at this gap? Its features only ask; the word's vector must answer."""

    needs = "words"

    def __init__(self, material: Material, dimension: int) -> None:
        super().__init__()
        lemmas = material.lemmas
        splits = material.lexicon.nearest("individual").split(lemmas)
        self.examples = [*zip(lemmas, map(cuts_of, splits), strict=True)]
        self.word = nn.Linear(dimension, _WIDTH, bias=False)
        self.gap = nn.EmbeddingBag(2 * (_LETTERS + _PLACES), _WIDTH, mode="sum")

    def posed(self, batch: list[Any], schedule: Schedule, chance: random.Random) -> Posed:
        gaps = [
            (row, at in cuts, *_gap(word, at))
            for row, (word, cuts) in enumerate(batch)
            for at in range(1, len(word))
        ]

        def figures(vectors: Tensor) -> dict[str, Tensor]:
            table = torch.tensor(gaps, device=vectors.device)
            logits = (self.word(vectors)[table[:, 0]] * self.gap(table[:, 2:])).sum(1)
            return _binary(logits, table[:, 1].float(), (logits > 0) == table[:, 1])

        return [word for word, _ in batch], figures


def _gap(word: str, at: int) -> tuple[int, ...]:
    """The letter and the number of letters on each side."""
    left, right = (ord(letter) % _LETTERS for letter in word[at - 1 : at + 1])
    before, after = (min(count, _PLACES - 1) for count in (at, len(word) - at))
    return left, _LETTERS + right, 2 * _LETTERS + before, 2 * _LETTERS + _PLACES + after


class PartOfSpeech(Task):
    needs = "a part of speech column, or Ukrainian text"

    def __init__(self, material: Material, dimension: int) -> None:
        super().__init__()
        ukrainian = material.lexicon.lemmatiser.language == "uk"
        parts = {lemma: ukrainian_parts(lemma) for lemma in material.lemmas} if ukrainian else {}
        parts |= {own.term: found for own in material.concepts if (found := stated_parts(own))}
        known = ((word, [float(part in own) for part in PARTS]) for word, own in parts.items())
        self.examples = [(word, row) for word, row in known if any(row)]
        self.head = nn.Linear(dimension, len(PARTS))

    def posed(self, batch: list[Any], schedule: Schedule, chance: random.Random) -> Posed:
        def figures(vectors: Tensor) -> dict[str, Tensor]:
            right = torch.tensor([row for _, row in batch], device=vectors.device)
            logits = self.head(vectors / schedule.temperature)
            return _binary(logits, right, right.gather(1, logits.argmax(1, keepdim=True)))

        return [word for word, _ in batch], figures


def _binary(logits: Tensor, targets: Tensor, hits: Tensor) -> dict[str, Tensor]:
    loss = binary_cross_entropy_with_logits(logits, targets)
    return {"loss": loss, "accuracy": hits.float().mean()}


class Sense(Task):
    """A word with the end of a definition is to choose that definition's start among its senses.

    Its senses are those of every term that begins with it, as few terms have several of their own.
    """

    needs = "terms with several senses, or that begin with the same word"

    def __init__(self, material: Material, dimension: int) -> None:
        super().__init__()
        senses: dict[str, dict[str, str]] = defaultdict(dict)  # word -> start -> context
        for document in material.documents:
            word = " ".join(words(document.names[0])[:1])
            for sense in document.senses:
                if half := len(said := sense[0].split()) // 2:
                    senses[word][" ".join(said[:half])] = " ".join([word, *said[half:]])
        self.examples = [(own, [*own]) for own in senses.values() if len(own) > 1]

    def posed(self, batch: list[Any], schedule: Schedule, chance: random.Random) -> Posed:
        groups = []
        for contexts, starts in batch:
            right, *rivals = chance.sample(starts, min(len(starts), 1 + _RIVALS))
            groups.append([contexts[right], right, *rivals])

        def figures(vectors: Tensor) -> dict[str, Tensor]:
            cosines = [own[1:] @ own[0] for own in vectors.split([*map(len, groups)])]
            logits = nn.utils.rnn.pad_sequence(cosines, True, -torch.inf) / schedule.temperature
            loss = cross_entropy(logits, logits.new_zeros(len(groups), dtype=torch.long))
            return {"loss": loss, "accuracy": (logits.argmax(1) == 0).float().mean()}

        return [text for group in groups for text in group], figures


TASKS: dict[str, Callable[[Material, int], Task]] = {
    "boundaries": Boundaries,
    "part_of_speech": PartOfSpeech,
    "sense": Sense,
}


def joint_tasks(expert: str, encoder: Encoder, material: Material, seed: int) -> dict[str, Task]:
    """Those to which the encoder's config gives a weight."""
    torch.manual_seed(seed)
    weights = encoder.config.training.joint
    tasks = {name: TASKS[name](material, encoder.dimension) for name, weight in weights if weight}
    for name, task in tasks.items():
        if not task.examples:
            key = f"experts.{expert}.training.joint.{name}"
            raise MoeError(f"{key} needs {task.needs}, and this glossary has none; set it to 0")
    return tasks
