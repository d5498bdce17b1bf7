import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import AutoTokenizer, BertConfig, BertModel, PreTrainedTokenizerFast

from experts.encoders.pruning import drop_scripts, dropped_scripts
from experts.text.scripts import other_scripts

KEPT = ["сила тертя µ = 0,5", "a force of friction", "δύναμη τριβής", "ფიზიკა"]
DROPPED = ["כוח החיכוך", "摩擦力 摩擦"]
KINDS = {
    "unigram": (models.Unigram, trainers.UnigramTrainer, "Metaspace", "Metaspace"),
    "wordpiece": (models.WordPiece, trainers.WordPieceTrainer, "Whitespace", "WordPiece"),
    "byte-level": (models.BPE, trainers.BpeTrainer, "ByteLevel", "ByteLevel"),
}


def test_symbols_and_accents_belong_to_no_script():
    assert other_scripts("µ Ω ħ ∇ ℏ é й́ 10⁵ ’ \uf061") == set()
    assert other_scripts("ℵ 力 ٣") == {"Hebrew", "Han", "Arabic"}


@pytest.mark.parametrize("kind", KINDS)
def test_text_in_the_kept_scripts_gets_the_same_states(kind, tmp_path):
    algorithm, trainer, splitter, decoder = KINDS[kind]
    pieces = Tokenizer(algorithm())
    pieces.pre_tokenizer = getattr(pre_tokenizers, splitter)()
    pieces.decoder = getattr(decoders, decoder)()
    pieces.train_from_iterator((KEPT + DROPPED) * 5, trainer(vocab_size=400, show_progress=False))
    pieces.add_special_tokens(["<s>", "</s>", "<pad>"])
    ends = [(token, pieces.token_to_id(token)) for token in ("</s>", "<s>")]
    pieces.post_processor = processors.BertProcessing(*ends)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=pieces, pad_token="<pad>")
    sizes = {"hidden_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1}
    config = BertConfig(vocab_size=len(tokenizer), pad_token_id=tokenizer.pad_token_id, **sizes)
    model = BertModel(config).eval()

    def states(tokenizer):
        return model(**tokenizer(KEPT, padding=True, return_tensors="pt"))[0]

    before = states(tokenizer)
    drop_scripts(tokenizer, model, {"Georgian"}).save_pretrained(tmp_path)
    smaller = AutoTokenizer.from_pretrained(tmp_path)
    assert dropped_scripts(model) == {"Hebrew", "Han"}
    assert len(smaller) == model.get_input_embeddings().num_embeddings < len(tokenizer)
    assert model.config.pad_token_id == smaller.pad_token_id
    assert torch.equal(states(smaller), before)
