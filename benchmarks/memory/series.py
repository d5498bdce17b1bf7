"""Memory at each length for one setting, each point in a fresh process. Points are cached."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from benchmarks.memory import subjects
from benchmarks.memory.point import REALLY_RUN, SINGLES
from benchmarks.peers import llama_cpp
from benchmarks.processes import measure_command
from experts.quantization.levels import Quantization, parse_level
from moe.evaluation.memory import TOKENS

Point = dict[str, Any]

LLAMA_CPP = "llama.cpp"
_IDLE_TOKENS = 16
_LLAMA_CPP_BATCH = 2048  # tokens that it reads to reach its full working memory


@dataclass(frozen=True)
class Series:
    system: str  # expert, pair, mixture or llama.cpp
    weights: str
    cache: str = "float16"
    device: str = "cpu"

    def points(self) -> list[Point]:
        idle = self._cached("idle", lambda: self._measure(_IDLE_TOKENS, True))
        return [self._point(tokens, idle["peak MB"] - idle["weights MB"]) for tokens in TOKENS]

    def _point(self, tokens: int, idle: float) -> Point:
        found = self._cached(str(tokens), lambda: self._measure(tokens, False))
        growth = found["peak MB"] - idle
        rest = growth - found["weights MB"] - found["cache MB"]
        setting = {**asdict(self), "tokens": tokens, "really ran": tokens <= REALLY_RUN}
        point = setting | found | {"idle MB": idle, "growth MB": growth, "rest MB": rest}
        return {k: round(v, 1) if isinstance(v, float) else v for k, v in point.items()}

    def _measure(self, tokens: int, idle: bool) -> Point:
        """A program's idle size is that of the same run with a model of next to no weights."""
        if self.system == LLAMA_CPP:
            path = subjects.gguf(self.weights, idle)
            run = tokens if tokens <= REALLY_RUN else _LLAMA_CPP_BATCH
            found = llama_cpp.measure(path, tokens, run, SINGLES, self.cache)
            return {"ran": ["subword"], "weights MB": llama_cpp.weights(path)[0] / 1e6} | found
        cost, printed = measure_command(
            *(sys.executable, "-m", "benchmarks.memory.point"),
            *(
                str(subjects.mixture(level_of(self.weights), idle)),
                "expert" if idle else self.system,
            ),
            *(str(subjects.text()), str(tokens), self.cache, self.device),
        )
        return {"peak MB": cost["peak MB"], **json.loads(printed)}

    def _cached(self, name: str, measure: Callable[[], Point]) -> Point:
        system = "expert" if name == "idle" and self.system != LLAMA_CPP else self.system
        name = "-".join([system, self.weights, self.cache, self.device, name])
        path = subjects.FOLDER / "points" / f"{name}.json"
        if not path.exists():
            found = json.dumps(measure())
            print(name, found, file=sys.stderr, flush=True)
            path.parent.mkdir(exist_ok=True)
            path.write_text(found)
        return dict(json.loads(path.read_text()))


def level_of(name: str) -> Quantization | None:
    return None if name.startswith("float") else parse_level(name)
