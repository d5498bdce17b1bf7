# For a GPU: `base` with a 560M backbone, packed at 8 bits, and LoRA on batches of 1,024 pairs.
#
# Launch it with one of configs/accelerate/. The channels' weights are those of `base`.
extends: base
mixed_precision: bf16
experts:
  pretrained:
    backbone: intfloat/multilingual-e5-large
    quantization: q8
    training_tokens: 64
    training:
      epochs: 12
      batch_size: 1024
      chunk_size: 512
      gradient_checkpointing: true
      learning_rate: 0.0005
      temperature: 0.02
      sentences: 3
      synonyms: true
