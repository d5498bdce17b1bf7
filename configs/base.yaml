# The default: `fast` with transformers over words and morphemes, and a pretrained language model.
extends: fast
experts:
  word:
    body: {layers: 1}
    channels: &small {name: 0.23, lead: 0.07, text: -0.05, covered_lead: 0.02}
  morpheme:
    body: {layers: 1}
    channels: *small
  character:
    channels: *small
  bm25:
    channels: {text: 0.05}
  pretrained:
    kind: pretrained
    backbone: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    channels: {name: 0.5, lead: 1.15}
