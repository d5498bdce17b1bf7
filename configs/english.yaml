# For WordNet and other large English glossaries: an English backbone, and fewer, larger steps.
#
# The weights are tuned on the development sets of benchmarks/hill.py, never on Hill's tests.
language: en
experts:
  word:
    kind: small
    level: word
    word_dropout: 0.2
    channels: {name: 0.06, lead: 0.25, aligned_lead: 0.12, covered_lead: -0.07}
    bare: {}
    training: &small {epochs: 5, batch_size: 2048, temperature: 0.1, learning_rate: 0.02, related: false}
  character:
    kind: small
    level: character
    word_dropout: 0.2
    channels: {name: 0.02}
    bare: {name: 1.05}
    training: *small
  bm25:
    kind: lexical
    level: character
    channels: {name: -0.5}
    bare: {name: -0.15}
  spelling:
    kind: lexical
    level: character
    weighting: cosine
    channels: {name: 0.03}
  pretrained:
    kind: pretrained
    backbone: sentence-transformers/all-MiniLM-L6-v2
    training_tokens: 32
    channels: {name: 2.55, gloss: 0.57}
    bare: {name: 2.55}
    training: {epochs: 1, batch_size: 128, most_pairs: 130000}
router:
  popularity: 0.47
