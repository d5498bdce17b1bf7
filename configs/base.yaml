# The default: `fast` with transformers over words and morphemes, and a pretrained language model.
extends: fast
experts:
  word:
    body: {}
  morpheme:
    body: {}
  pretrained:
    kind: pretrained
    backbone: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
