import random

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file
from threadpoolctl import threadpool_info, threadpool_limits
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from experts.runtime import exporting
from experts.runtime import tokens as module
from experts.runtime.files import Snapshot, arrays_in, content
from experts.runtime.graph import Graph
from experts.runtime.integers import in_integers
from experts.runtime.threads import one_blas_thread
from experts.runtime.tokens import Tokens


@pytest.mark.parametrize("rows", [2, 100_000])
def test_mapped_arrays_are_what_safetensors_saved(tmp_path, rows):
    values = np.random.default_rng(0).integers(0, 100, (rows, 3))
    arrays = {kind: values.astype(kind) for kind in ("i1", "u8", "f2", "f4", "?")}
    arrays |= {"none": np.empty((0, 3), "f"), "one": np.array(2.5, "f")}
    save_file(arrays, tmp_path / "a", metadata={"by": "a test"})
    found = arrays_in(content(tmp_path / "a"))
    for name, own in arrays.items():
        np.testing.assert_array_equal(found[name], own, strict=True)


def test_a_snapshot_outlasts_its_folder(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "large").write_bytes(stored := random.Random(0).randbytes(2 << 20))
    files = Snapshot(tmp_path)
    with files.as_folder() as folder:
        assert folder == tmp_path
    (tmp_path / "a" / "large").unlink()
    (tmp_path / "a" / "large").write_bytes(b"another model")
    with files.as_folder() as folder:
        assert (folder / "a" / "large").read_bytes() == stored


def test_a_part_of_a_tokenizer_gives_the_tokens_of_the_whole(monkeypatch):
    monkeypatch.setattr(module, "_LEAST_TOKENS", 0)
    chance = random.Random(0)

    def word(letters, most):
        return "".join(chance.choices(letters, k=chance.randint(1, most)))

    pieces = {"▁" * (i % 2) + word(own, 4) for i in range(200) for own in ("абвг", "abcd", "aб")}
    vocabulary = [(own, -chance.uniform(1, 9)) for own in sorted(pieces | {*"▁абвгabcd"})]
    whole = Tokenizer(models.Unigram([("<s>", 0), *vocabulary, ("<unk>", 0)], len(vocabulary) + 1))
    whole.add_special_tokens(["<s>", "<unk>"])
    whole.normalizer, whole.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    whole.post_processor = processors.TemplateProcessing("<s> $A <s>", special_tokens=[("<s>", 0)])
    tokens = Tokens.of(whole, ["абвгд"] * 99 + ["ab"], 12)
    whole.enable_truncation(12)

    own = [word("абвгд ,", 30) for _ in range(200)]
    assert tokens(own) == [found.ids for found in whole.encode_batch(own)]
    assert "_whole" not in vars(tokens) and len(tokens.part["numbers"]) < len(vocabulary) / 2
    mixed = ["аб <s> вг", "", "аб №", *(word("абвabc ", 9) for _ in range(200))]
    assert tokens(mixed) == [found.ids for found in whole.encode_batch(mixed)]


def test_integer_products_do_not_overflow_and_round_each_token_alone():
    class Network(torch.nn.Linear):
        def forward(self, vectors):
            return super().forward(vectors).sum(1)

    network = Network(64, 8)
    network.weight.data.fill_(0.5)
    exported = in_integers(exporting._exported(network, {"vectors": torch.ones(2, 3, 64)}))
    assert "MatMul" not in {node.op_type for node in exported.graph.node}
    texts = np.float32([1e-3, 0, 1, -40])[:, None, None] * np.ones((4, 3, 64), np.float32)
    found = Graph(exported.SerializeToString())([3] * 4, lambda at, _: {"vectors": texts[at]}, 8)
    np.testing.assert_allclose(found, network(torch.tensor(texts)).detach(), atol=1e-4, rtol=1e-4)


def test_numpy_gets_its_threads_back_when_the_last_answer_ends():
    def threads():
        (own,) = (own for own in threadpool_info() if "numpy" in own["filepath"])
        return own["num_threads"]

    if not any("numpy" in own["filepath"] for own in threadpool_info()):
        pytest.skip("this numpy has no BLAS of its own")
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() == 1
        assert threads() == 2
