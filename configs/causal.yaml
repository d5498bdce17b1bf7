# A pair of causal language models for English: one over words, one over its own subwords.
#
# The pretrained one is packed as it is loaded, and LoRA trains on top. Any Hugging Face causal LM
# can take its place: `moe estimate NAME` tells what it needs.
# The weights are tuned on the development rows of benchmarks/causal.py.
experts:
  word:
    kind: small
    level: word
    quantization: q5
    word_dropout: 0.2
    body: {causal: true, layers: 2, width: 128, heads: 2}
    channels: {name: -0.28, lead: 0.2, aligned_lead: 0.15}
  subword:
    kind: pretrained
    backbone: HuggingFaceTB/SmolLM2-135M-Instruct
    quantization: q5
    lora_rank: 8
    lora_alpha: 16
    training_tokens: 32
    channels: {name: 0.9, lead: 1.85}
    training: {epochs: 2, batch_size: 32}
