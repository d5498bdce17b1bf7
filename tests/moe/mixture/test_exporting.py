import os
import shutil
import subprocess
import sys
import threading

import pytest

from experts.runtime import exporting
from moe import Edit, ReverseDictionary
from moe.mixture.documents import Document
from moe.mixture.exporting import with_runners

TEXTS = ["маса", "", "?", "прилад для вимірювання тиску повітря", "слово " * 200, "owl", "тиск"]


@pytest.fixture(scope="module")
def exported(tmp_path_factory, tiny, backbone):
    folder = tmp_path_factory.mktemp("exported") / "model"
    own = {
        "experts.lm": {"kind": "pretrained", "backbone": str(backbone), "training": {"epochs": 1}},
        "experts.word.body": {"width": 16, "learning_rate": 0.01},
        "export_onnx": True,
    }
    ReverseDictionary.train("sample", folder, "fast", tiny | own)
    return folder


def scores(model):
    return {own.term: own.score for own in model.find(TEXTS[3]).results}


@pytest.mark.parametrize(("name", "error"), [("morpheme", 1e-5), ("word", 1e-5), ("lm", 0.01)])
def test_a_runner_gives_its_encoder_s_vectors_alone_and_in_a_batch(exported, name, error):
    expert = ReverseDictionary.load(exported).mixture.experts[name]
    found = expert.runner.embed(TEXTS)
    assert found == pytest.approx(expert.encoder.embed(TEXTS).numpy(), abs=error)
    for text, vector in zip(TEXTS, found, strict=True):
        assert expert.embed([text])[0] == pytest.approx(vector, abs=1e-5)


def test_two_callers_give_a_batch_the_vectors_of_one(exported, sample, monkeypatch):
    runner = ReverseDictionary.load(exported).mixture.experts["lm"].runner
    texts = [concept.definitions[0] for concept in sample.concepts[:60]]
    monkeypatch.setattr("experts.runtime.graph.cores", lambda: 1)
    alone = runner.embed(texts)
    monkeypatch.setattr("experts.runtime.graph.cores", lambda: 2)
    assert (runner.embed(texts) == alone).all() and alone.any(1).all()


def test_small_experts_answer_alike_on_two_threads(exported, monkeypatch):
    def answers():
        model, threads = ReverseDictionary.load(exported), set()
        matchers = model._model.first.search.scorer.matchers
        for name, own in matchers.items():
            matchers[name] = lambda *a, own=own: threads.add(threading.get_ident()) or own(*a)
        return [*model.find_all(TEXTS[3:], experts=["word", "morpheme"])], len(threads)

    monkeypatch.setattr("moe.mixture.scoring.PretrainedRunner", type(None))  # as if it had none
    expected, threads = answers()
    assert threads == 1
    monkeypatch.setattr("moe.mixture.scoring.cores", lambda: 2)
    monkeypatch.setattr("moe.mixture.scoring._WORTH_A_THREAD", 1)
    assert answers() == (expected, 2)


def test_answering_imports_no_training_library_and_reports_to_no_one(exported, tmp_path):
    program = (
        "import sys; from moe.cli.main import main; "
        f"main(['find', {TEXTS[3]!r}, '--model', sys.argv[1]]); "
        "print({'torch', 'transformers', 'scipy', 'onnxruntime'} & {*sys.modules})"
    )
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT", "XDG", "CI"))}
    printed = subprocess.check_output(
        [sys.executable, "-c", program, exported],
        env=environment | {"HOME": str(tmp_path)},
        encoding="utf-8",
    )
    assert "барометр" in printed and printed.endswith("{'onnxruntime'}\n")
    assert not any(tmp_path.iterdir()), "onnxruntime's telemetry keeps an identifier here"


def test_a_graph_holds_no_path_of_the_machine(exported):
    graphs = [path.read_bytes() for path in exported.rglob("*.onnx")]
    assert len(graphs) == 2 and not any(b".py" in own for own in graphs)


def test_a_model_is_whole_after_its_folder_is_gone(exported, tmp_path):
    model = ReverseDictionary.load(shutil.copytree(exported, tmp_path / "gone"))
    shutil.rmtree(tmp_path / "gone")
    model.save(tmp_path / "again")
    for path in (*exported.rglob("*.safetensors"), *exported.rglob("runtime*")):
        assert (tmp_path / "again" / path.relative_to(exported)).read_bytes() == path.read_bytes()


def test_pairs_that_share_a_backbone_keep_their_runners(exported, tmp_path):
    alone = ReverseDictionary.load(exported)
    ReverseDictionary.route([exported, exported], tmp_path / "routed")
    routed = ReverseDictionary.load(tmp_path / "routed")
    first, second = (routed.pair(name) for name in routed.pairs)
    assert first.mixture.experts["lm"].runner.table is second.mixture.experts["lm"].runner.table
    second.save(tmp_path / "second")
    assert scores(second) == scores(ReverseDictionary.load(tmp_path / "second")) == scores(alone)
    routed.add(Edit("звукомір", "прилад для вимірювання сили звуку"), pair=routed.pairs[1])
    assert routed.find("чим вимірюють силу звуку").results[0].term == "звукомір"


def test_an_expert_whose_runner_disagrees_stays_in_torch(exported, monkeypatch, caplog):
    model = ReverseDictionary.load(exported)
    expert = model.mixture.experts["morpheme"]
    expert.runner = None
    monkeypatch.setattr(
        exporting.SmallRunner, "_compose", lambda own, lemmas: own.table[: len(lemmas)]
    )
    mixture = with_runners(model.mixture, [*map(Document.of, model.concepts)])
    assert mixture.experts["morpheme"].runner is None
    assert "its vectors differ" in caplog.text
