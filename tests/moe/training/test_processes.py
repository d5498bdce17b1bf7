"""Runs in processes of their own: several at once, killed, and tracked."""

import itertools
import json
import os
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

from experts.matching.vectors import Table
from moe import ReverseDictionary
from moe.cli.main import main
from moe.config import PRESETS, load_config
from moe.storage.arrays import load_arrays


def train_arguments(out, overrides, *more):
    settings = [part for k, v in overrides.items() for part in ("--set", f"{k}={json.dumps(v)}")]
    return ["-m", "moe", "train", "sample", *more, "--config", "fast", "--out", str(out), *settings]


def launch(config, arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    command = [sys.executable, "-m", "accelerate.commands.launch", "--main_process_port", port]
    command += ["--config_file", PRESETS / "accelerate" / config, *arguments]
    # One thread, as here: rounding decides which hard negatives share a batch.
    environment = os.environ | {"ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1"}
    subprocess.run(command, env=environment, check=True, timeout=200)


def train_twice(tmp_path, config, overrides, *more):
    """Into `two` under this config of accelerate, and into `one` as a single process."""
    overrides = overrides | {
        "mixed_precision": "no",
        "coining.enabled": False,
        "router.steps": 5,
        "export_onnx": False,
    }
    launch(config, train_arguments(tmp_path / "two", overrides, *more))
    assert main(train_arguments(tmp_path / "one", overrides, *more)[2:]) == 0


def assert_same_losses(tmp_path, part, experts):
    one, two = (report(tmp_path / run / part) for run in ("one", "two"))
    assert (one["processes"], two["processes"]) == (1, 2)
    for name in experts:
        losses = one["curves"][name]["loss"]
        assert len(set(losses)) > 1
        assert two["curves"][name]["loss"] == pytest.approx(losses, abs=2e-3)


def report(folder):
    return json.loads((folder / "report.json").read_text("utf-8"))


def test_two_processes_train_as_one_does_on_the_same_batches(
    tmp_path, backbone, causal_backbone, write
):
    # One pair has no query in any step, and one has so few that a process gets none of its own.
    lone, few = (
        write("сова\n", "lone.txt"),
        write("кіт – звір\nпес – друг\nкінь – їзда\n", "few.txt"),
    )
    more = [str(lone), str(few), "--route-by", "glossary"]
    # Dropout differs between processes. An odd batch size makes their shares uneven.
    overrides = {
        "experts.word": None,
        "experts.character": None,
        "experts.morpheme": {"word_dropout": 0, "dimension": 32, "body": {"width": 16}},
        "experts.morpheme.training": {"epochs": 1, "batch_size": 101},
        "experts.lm": {"kind": "pretrained", "backbone": str(backbone), "training": {"epochs": 1}},
        "experts.packed": {"kind": "pretrained", "backbone": str(causal_backbone)},
        "experts.packed.quantization": "q8",
        "experts.packed.training": {"epochs": 1},
        "experts.spelt": {"kind": "small", "level": "word", "composition": "cnn", "dimension": 8},
        "experts.spelt.training": {"epochs": 1},
        "switch.batch_size": 1,
        **{f"pairs.{name}.experts": {"packed": None, "spelt": None} for name in ("lone", "few")},
        "pairs.few.experts.morpheme.training.batch_size": 2,
    }
    train_twice(tmp_path, "multi-gpu.yaml", overrides, *more)
    assert_same_losses(tmp_path, "pairs/0", ["morpheme", "lm", "packed"])
    for pair, expert in itertools.product("012", ("morpheme", "lm")):
        stored = (
            load_arrays(tmp_path / run / "index" / pair / f"{expert}.safetensors")
            for run in ("one", "two")
        )
        one, two = (Table(own["lead"], own["centre"]).parts()[0] + own["centre"] for own in stored)
        assert one == pytest.approx(two, abs=6e-3)
    one, two = (
        load_file(tmp_path / run / "pairs/0/experts/packed/adapter/adapter_model.safetensors")
        for run in ("one", "two")
    )
    assert all(torch.allclose(one[name], two[name], atol=1e-3) for name in one)
    one, two = (load_file(tmp_path / run / "switch/model.safetensors") for run in ("one", "two"))
    assert all(one[name].isfinite().all() and one[name].equal(two[name]) for name in one)


def test_the_large_preset_reaches_the_same_loss_with_its_backbone_sharded(tmp_path, backbone):
    own = load_config("large").experts["pretrained"].model_dump() | {"backbone": str(backbone)}
    own["training"] |= {"epochs": 1, "batch_size": 151, "chunk_size": 64, "sentences": 1}
    overrides = {f"experts.{name}": None for name in ("word", "morpheme", "character")}
    train_twice(tmp_path, "fsdp.yaml", overrides | {"experts.lm": own})
    assert_same_losses(tmp_path, "", ["lm"])
    assert report(tmp_path / "two")["sharded"] and "sharded" not in report(tmp_path / "one")
    one, two = (
        ReverseDictionary.load(tmp_path / run).find("чим міряють вологість", experts=["lm"])
        for run in ("one", "two")
    )
    assert two.results[0].score == pytest.approx(one.results[0].score, rel=0.05)


def test_two_processes_share_the_indexing(tmp_path, model_folder, dictionary, domains):
    arguments = ["index", domains["birds"], "--model", model_folder, "--out", tmp_path / "two"]
    launch("multi-gpu.yaml", ["-m", "moe", *arguments])
    one, two = (
        {own.term: own.score for own in model.find("a bird that hunts at night").results}
        for model in (dictionary.index(domains["birds"]), ReverseDictionary.load(tmp_path / "two"))
    )
    assert two == pytest.approx(one, abs=0.01)
    assert [path.name for path in tmp_path.iterdir()] == ["two"]


def test_a_killed_run_resumes_to_the_same_bytes(tmp_path, tiny, caplog):
    overrides = tiny | {
        "checkpoint_seconds": 0,
        "experts.word.body": {"width": 16},
        "experts.morpheme.training": {"epochs": 3, "batch_size": 16},
    }
    out = tmp_path / "killed"
    with subprocess.Popen([sys.executable, *train_arguments(out, overrides)]) as process:
        while not (found := list(tmp_path.glob("killed.training/*/morpheme.safetensors"))):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert not out.exists()
    assert "0.exp_avg" in load_file(found[0]), "the kill came after the expert had finished"

    with caplog.at_level("INFO", "moe"):
        ReverseDictionary.train("sample", out, "fast", overrides)
    assert "word: resuming after step" in caplog.text
    assert "morpheme: resuming after step" in caplog.text
    ReverseDictionary.train("sample", tmp_path / "whole", "fast", overrides)
    resumed, whole = (
        json.loads((folder / "manifest.json").read_text())["files"] | {"report.json": "timed"}
        for folder in (out, tmp_path / "whole")
    )
    assert resumed == whole
    assert not (tmp_path / "killed.training").exists()


def test_wandb_records_a_run_offline_with_no_account(tmp_path, tiny, domains):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("WANDB")}
    subprocess.run(
        [sys.executable, *train_arguments("model", tiny, domains["toys"], "--route-by=glossary")],
        env=environment | {"HOME": str(tmp_path)},
        cwd=tmp_path,
        check=True,
        timeout=200,
    )
    (run,) = (tmp_path / "wandb").glob("offline-run-*")
    record = next(run.glob("*.wandb")).read_bytes()
    logged = ["word/loss", "word/accuracy", "router/entropy", "router/share_morpheme"]
    logged = [f"sample/{key}" for key in (*logged, "held_out/mixture/acc@10")]
    for key in [*logged, "switch/imbalance", "switch/share_toys", "checkpoint_seconds"]:
        assert key.encode() in record
    table = json.loads(next(run.rglob("sample/answers*.table.json")).read_text())
    assert table["columns"] == ["query", "expected", "first answer", "rank"]
    assert len(table["data"]) == report(tmp_path / "model/pairs/0")["held-out descriptions"]
    table = json.loads(next(run.rglob("routing*.table.json")).read_text())
    assert table["columns"] == ["pair", "owned", "load", "to sample", "to toys"]
