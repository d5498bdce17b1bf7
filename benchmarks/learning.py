"""What labelled descriptions teach: python -m benchmarks.learning"""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.models import searching
from benchmarks.queries import measure
from benchmarks.reporting import print_table, save_results, share
from benchmarks.tasks import descriptions, written
from moe import ReverseDictionary


def main() -> None:
    task, taught = descriptions(), written("taught")
    sets = {
        "The same wording": taught,
        "Another wording of those terms": written("asked"),
        "Descriptions": task.queries,
    }
    models = {}
    for preset in task.presets:
        models[preset] = searching(task, preset)
        models[f"{preset}, indexed with them"] = models[preset].index(
            "physics", descriptions=taught
        )
    with TemporaryDirectory() as folder:
        models["fast, trained with them"] = ReverseDictionary.train(
            "physics", Path(folder, "model"), "fast", descriptions=taught
        )
    results = {
        name: {kind: measure(models[name], rows) for kind, rows in sets.items()}
        for name in sorted(models)
    }
    save_results("learning", results)
    print_table(
        ["Model", *sets],
        [
            [name, *(f"{share(f['acc@1'])} / {share(f['acc@10'])}" for f in own.values())]
            for name, own in results.items()
        ],
    )


if __name__ == "__main__":
    main()
