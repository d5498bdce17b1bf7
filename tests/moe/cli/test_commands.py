import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def test_find_shows_terms_definitions_and_experts(moe, model_folder, dictionary):
    code, out, _ = moe("find", "барометр", "--model", model_folder, "--top", 2)
    assert code == 0
    assert out.startswith(" 1. барометр")
    assert dictionary.find("барометр").results[0].definition[:30] in out
    assert out.count("found by: ") == 2


def test_an_unavailable_device_is_named(moe, model_folder):
    code, _, err = moe("find", "маса", "--model", model_folder, "--device", "cuda:99")
    assert (code, err) == (1, "moe: the device 'cuda:99' is not available; use 'cpu'\n")


def test_json_is_one_line_a_query(moe, model_folder, write):
    queries = write("барометр\r\n\r\nсила тертя, а також опір\r\n", "queries.txt", "utf-16")
    _, out, _ = moe("find", "--queries", queries, "--model", model_folder, "--json", "--top", 3)
    first, second = map(json.loads, out.splitlines())
    assert (first["query"], second["query"]) == ("барометр", "сила тертя, а також опір")
    assert first["match"] is True and len(first["results"]) == 3
    assert {"term", "score", "definition", "experts"} <= set(first["results"][0])


def test_quantize_makes_a_smaller_model_that_answers(moe, model_folder):
    options = ("--model", model_folder, "--level", "Q5", "--out", "small")
    code, _, err = moe("quantize", *options, "--expert", "word=q8", "--expert", "morpheme=keep")
    assert code == 0 and "MB became" in err
    experts = json.loads(Path("small/config.json").read_text())["experts"]
    levels = [experts[name]["quantization"] for name in ("word", "morpheme", "character")]
    assert levels == ["q8", None, "q5"]
    assert "барометр" in moe("find", "прилад для вимірювання тиску", "--model", "small")[1]
    assert "--overwrite" in moe("quantize", *options)[2]
    assert "NAME=q4" in moe("quantize", *options, "--expert", "word")[2]


def test_estimate_prints_a_table_or_json(moe, causal_backbone):
    options = ("estimate", causal_backbone / "config.json", "--tokens", 100, 2000, "--cache", "q8")
    code, out, _ = moe(*options, "--memory", 64)
    assert code == 0 and "tokens that fit" in out and "A q8 KV cache takes 264 bytes" in out
    found = json.loads(moe(*options, "--json")[1])
    assert found["tokens"] == [100, 2000] and len(found["levels"]["q5"]["totals"]) == 2


def test_train_index_evaluate_and_inspect_work_together(moe, write):
    glossary = write("маса – міра інертності тіла\nтиск – сила на площу\nвага = важкість\n")
    code, _, err = moe("train", glossary, "--config", "fast")
    assert code == 0 and "broken redirect: 1" in err
    assert moe("index", "sample", "--model", "models/glossary", "--out", "wide")[0] == 0
    queries = write("term\tdescription\nбарометр\tбарометр\n", "queries.tsv")
    assert "acc@1        1.000" in moe("evaluate", queries, "--model", "wide")[1]
    assert json.loads(moe("evaluate", queries, "--model", "wide", "--json")[1])["ranks"] == [1]
    assert "glossary.txt:3: вага = важкість" in moe("inspect", glossary)[1]
    assert json.loads(moe("inspect", glossary, "--json")[1])["entries"]["entries"] == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "missing.txt", "--out", "m"], "missing.txt: No such file"),
        (["train", "empty.txt", "--out", "m"], "empty.txt: the file is empty"),
        (["train", "sample", "--out", "m", "--set", "epoch=3"], "unknown config key 'epoch'"),
        (["train", "sample", "--out", "m", "--config", "quick"], "no config 'quick'"),
        (["train", "sample", "--out", "empty.txt/m"], "cannot write"),
        (["find", " "], "the query is empty"),
        (["find", "--queries", "empty.txt"], "empty.txt: the file is empty"),
        (["find", "маса", "--model", "nowhere"], "nowhere: no such folder"),
        (["find", "маса", "--model", "."], "not a model folder"),
        (["find", "маса", "--top", "0"], "1 or more"),
        (["find", "маса", "--top", "many"], "--top"),
        (["find"], "empty"),
        (["inspect", "."], "directory"),
    ],
)
def test_a_mistake_gives_one_line_and_writes_nothing(moe, write, tmp_path, arguments, cause):
    write("", "empty.txt")
    code, out, err = moe(*arguments)
    assert code != 0 and out == ""
    assert cause in err and err.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["empty.txt"]


def test_answering_imports_no_training_stack_and_opens_no_socket(model_folder):
    script = f"""
import sys
def refuse(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), arguments
sys.addaudithook(refuse)
from moe import ReverseDictionary
assert "torch" not in sys.modules
assert ReverseDictionary.load({str(model_folder)!r}).find("маса").match
assert not {{"transformers", "peft", "accelerate", "wandb", "sklearn"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_the_wheel_trains_on_its_sample_and_finds_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    script = "import moe.config, moe.cli.main as m; print(moe.config.PRESETS); m.main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "find", "чим міряють вологість повітря", "--json"],
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site"), "MOE_CACHE": str(tmp_path / "c")},
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    presets, answer = done.stdout.splitlines()
    assert Path(presets) == tmp_path / "site" / "moe" / "presets"
    assert "гігрометр" in [result["term"] for result in json.loads(answer)["results"][:3]]
