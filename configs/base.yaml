# The default: `fast` with transformers over words and morphemes, and a pretrained language model.
extends: fast
experts:
  word:
    body: {layers: 1}
    channels: &small
      name: 0.26
      lead: 0.135
      text: -0.13
      context: 0.13
      aligned_text: 0.07
      aligned_context: 0.12
      covered_name: -0.065
      covered_lead: 0.01
    bare: {name: 0.15}
  morpheme:
    body: {layers: 1}
    channels: *small
    bare: {name: 0.25}
  character:
    channels: *small
    bare: {name: 0.35}
  bm25:
    channels: {name: -0.34, text: 0.03}
  pretrained:
    kind: pretrained
    backbone: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    channels: {name: 0.56, lead: 1.08}
    bare: {name: 1.45}
coining: {epochs: 12}
