import io
import os
import random
import shutil
import threading
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import openpyxl
import pytest
from hypothesis import settings

from experts.lexicon import Lexicon
from experts.text.normalisation import words
from moe import ReverseDictionary
from moe.cli.main import main
from moe.glossary.loading import read_glossary

# Before torch is imported: the two workers would otherwise fight over every core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest file starts first, so that neither worker ends up waiting for it."""
    items.sort(key=lambda item: item.path.name != "test_processes.py")


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test reaches the network or the user's own folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("WANDB_MODE", "disabled")
        patch.setenv("HF_HUB_OFFLINE", "1")
        yield


@pytest.fixture(scope="session")
def data():
    if not (Path(os.environ.get("MOE_DATA", "/nonexistent")) / "physics").is_dir():
        pytest.skip("MOE_DATA does not hold the physics dictionary")
    return Path(os.environ["MOE_DATA"])


@pytest.fixture(scope="session")
def sample():
    return read_glossary("sample")


@pytest.fixture(scope="session")
def lexicon(sample):
    return Lexicon.learn(list(sample.texts()), sample.splits)


@pytest.fixture(scope="session")
def tiny():
    """Overrides that make `fast` train in a moment."""
    small = ("word", "morpheme", "character")
    return {
        **{f"experts.{name}.dimension": 48 for name in small},
        **{f"experts.{name}.training.epochs": 3 for name in small},
        "router.steps": 30,
        "export_onnx": False,
        "coining.enabled": False,
    }


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory, tiny):
    folder = tmp_path_factory.mktemp("models") / "sample"
    body = {"experts.word.body": {"width": 16}, "coining.enabled": True}
    ReverseDictionary.train("sample", folder, "fast", tiny | body)
    return folder


@pytest.fixture(scope="session")
def dictionary(model_folder):
    return ReverseDictionary.load(model_folder)


# Model-written. Both have a "kite".
_DOMAINS = {
    "birds": """owl – a bird that hunts mice at night and has large eyes facing forward
penguin – a bird of the southern ice that swims well and cannot fly at all
swan – a large white water bird with a long curved neck
woodpecker – a bird that drums holes in tree trunks with its beak
parrot – a bright tropical bird that can copy human speech with its beak
ostrich – the largest bird, which runs fast on two long legs
kite – a bird of prey with a forked tail that circles over fields
feather – one of the light growths that cover the wings of a bird
nest – the home of twigs in which a bird lays its eggs
""",
    "toys": """yo-yo – a toy spool that children send up and down a string
doll – a toy in the shape of a baby that children dress
kite – a toy of paper on a frame that children fly on a string
marble – a small glass ball that children roll in a game
puzzle – a game of cardboard pieces that children fit into a picture
rattle – a toy that makes a noise when a baby shakes it
top – a toy that children spin so that it stands on its point
sledge – a seat on runners that children ride down a snowy hill
""",
}


@pytest.fixture(scope="session")
def domains(tmp_path_factory):
    """The files of two small English glossaries."""
    folder = tmp_path_factory.mktemp("domains")
    for name, text in _DOMAINS.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return {name: folder / f"{name}.txt" for name in _DOMAINS}


@pytest.fixture(scope="session")
def routed_folder(tmp_path_factory, model_folder, domains):
    """The sample's model, with a pair added for each of the English glossaries."""
    folder = tmp_path_factory.mktemp("routed") / "model"
    unlike = {"morpheme": None, "word": {"dimension": 16, "quantization": "q8"}}
    own = {"coining.enabled": False, "pairs.toys.experts": unlike}
    ReverseDictionary.train(
        [*domains.values()], folder, overrides=own, parent=model_folder, route_by="glossary"
    )
    return folder


@pytest.fixture(scope="session")
def backbone(tmp_path_factory, sample):
    """A tiny random BERT with a tokenizer of its own."""
    import torch
    from tokenizers.implementations import BertWordPieceTokenizer
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp("backbone")
    # Written out and not trained, as the trainer breaks ties differently on every run.
    counts = Counter(word for text in sample.texts() for word in words(text))
    letters = sorted(set("".join(counts)))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{letter}" for letter in letters)]
    tokens += [word for word, _ in counts.most_common(1000) if len(word) > 1]
    numbers = {token: number for number, token in enumerate(tokens)}
    pieces = BertWordPieceTokenizer(numbers, strip_accents=False)
    pieces.save(str(folder / "tokenizer.json"))
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"), pad_token="[PAD]"
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
    )
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def causal_backbone(tmp_path_factory, sample):
    """A tiny random Llama in bfloat16, with a byte-level BPE that also knows two other scripts."""
    import torch
    from tokenizers.implementations import ByteLevelBPETokenizer
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp("causal")
    pieces = ByteLevelBPETokenizer()
    texts = [*sample.texts(), *["שלום עולם", "ფიზიკა"] * 200]
    pieces.train_from_iterator(texts, 1200, show_progress=False)
    pieces.add_special_tokens(["<s>"])  # last, so that dropping rows moves it
    pieces.save(str(folder / "tokenizer.json"))
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"), bos_token="<s>"
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=128,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        num_key_value_heads=1,
        bos_token_id=tokenizer.bos_token_id,
        tie_word_embeddings=True,
    )
    LlamaForCausalLM(config).bfloat16().save_pretrained(folder)
    return folder


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    import torch

    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    return torch.device(request.param)


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="glossary.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write_file


@pytest.fixture
def workbook(tmp_path):
    def write_book(merged=None, **sheets):
        """No cell is a formula. `merged` is a range of the last sheet."""
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
                cell.data_type = "s"
        if merged:
            sheet.merge_cells(merged)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write_book


@pytest.fixture
def editable_folder(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "models" / "copy")


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A folder that stands in for a dictionary's site, and its address on loopback."""
    folder = tmp_path / "served"
    folder.mkdir()
    site = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=partial(site.serve_forever, 0.01), daemon=True).start()
    monkeypatch.setenv("MOE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield folder, f"http://127.0.0.1:{site.server_port}/"
    site.shutdown()
    site.server_close()


@pytest.fixture
def moe(capsys, monkeypatch, tmp_path):
    """The command, in this process and an empty folder: its code, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        given = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(given)))
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def topics(tmp_path_factory):
    """A text whose lines each keep to one of two topics, and the words of those topics."""
    stems = [
        ["boil", "roast", "cook", "grill", "toast"],
        ["paint", "sketch", "draw", "tint", "ink"],
    ]
    groups = [[stem + end for stem in own for end in ("", "ing", "ed", "er")] for own in stems]
    chance, path = random.Random(0), tmp_path_factory.mktemp("texts") / "topics.txt"
    path.write_text("\n".join(" ".join(chance.choices(groups[i % 2], k=100)) for i in range(100)))
    return path, groups
