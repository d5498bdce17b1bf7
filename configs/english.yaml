# For WordNet and other large English glossaries: an English backbone, and fewer, larger steps.
language: en
experts:
  word:
    kind: small
    level: word
    word_dropout: 0.2
    channels: {name: 0.3, lead: 0.3, aligned_lead: 0.2, covered_lead: 0.05}
    bare: {name: 0.4}
    training: &small {epochs: 5, batch_size: 2048, temperature: 0.1, learning_rate: 0.02, related: false}
  character:
    kind: small
    level: character
    word_dropout: 0.2
    channels: {name: 0.3}
    bare: {name: 0.5}
    training: *small
  spelling:
    kind: lexical
    level: character
    weighting: cosine
    channels: {name: 0.03}
  pretrained:
    kind: pretrained
    backbone: sentence-transformers/all-MiniLM-L6-v2
    training_tokens: 32
    channels: {name: 1.0, gloss: 1.2}
    bare: {name: 2.0}
    training: {epochs: 1, batch_size: 128, most_pairs: 130000}
