# The default: `fast` with transformers over words and morphemes, and a pretrained language model.
extends: fast
experts:
  word:
    body: {layers: 1}
    channels: &small
      name: 0.2
      lead: 0.1
      text: -0.07
      context: 0.11
      aligned_text: 0.06
      aligned_context: 0.13
      covered_name: -0.05
      covered_lead: 0.02
    bare: {name: 0.15}
  morpheme:
    body: {layers: 1}
    channels: *small
    bare: {name: 0.25}
  character:
    channels: *small
    bare: {name: 0.35}
  bm25:
    channels: {name: -0.14, text: 0.01}
  pretrained:
    kind: pretrained
    backbone: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    channels: {name: 0.46, lead: 0.93}
    bare: {name: 1.45}
