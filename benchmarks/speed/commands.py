"""Each verb that opens a model, as a whole process."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.models import trained
from benchmarks.processes import measure_process
from benchmarks.reporting import data_folder, print_table, save_results
from benchmarks.speed.queries import over_the_sample
from benchmarks.tasks import descriptions

_DEFINITION = "прилад для вимірювання в'язкості крові"


def _verbs(model: str, scratch: str) -> dict[str, list[str]]:
    queries, own = str(data_folder() / "descriptions" / "everyday.tsv"), ["--model", model]
    return {
        "find --queries, 326": ["find", "--queries", queries, *own],
        "evaluate, 326": ["evaluate", queries, *own],
        "coin": ["coin", _DEFINITION, *own],
        "judge": ["judge", "віскозиметр", "--definition", _DEFINITION, *own],
        "export": ["export", f"{scratch}/out.xlsx", *own],
        "report": ["report", model, "--out", f"{scratch}/report.html"],
        "quantize": ["quantize", "--level", "q5", "--out", f"{scratch}/q5", *own],
        "add": ["add", "кровомір", "--definition", _DEFINITION, *own],
    }


def measure() -> None:
    task, costs = descriptions(), dict[str, dict[str, dict[str, float]]]()
    models = {f"physics, {preset}": trained(task, preset) for preset in task.presets}
    for name, folder in ({"sample, fast": over_the_sample(task, "fast")} | models).items():
        with TemporaryDirectory() as scratch:
            copy = shutil.copytree(folder, Path(scratch, "model"))
            for verb, arguments in _verbs(str(copy), scratch).items():
                if not (verb.startswith("evaluate") and name.startswith("sample")):
                    cost = measure_process("-m", "moe", *arguments, "--quiet")
                    costs.setdefault(verb, {})[name] = cost
    save_results("speed-commands", costs)
    names = [*costs["coin"]]
    cells = {
        verb: ["{seconds:.1f} / {peak MB:.0f}".format(**own[n]) if n in own else "" for n in names]
        for verb, own in costs.items()
    }
    print_table(["Seconds / MB", *names], [[f"`{verb}`", *own] for verb, own in cells.items()])
