experts:
  word:
    kind: small
    level: word
    channels: {name: 0.22, lead: 0.15, text: -0.06, aligned_text: 0.13, covered_name: -0.1, covered_lead: 0.04}
  morpheme:
    kind: small
    level: morpheme
    channels: {name: 0.22, lead: 0.15, text: -0.06, aligned_text: 0.13, covered_name: -0.1, covered_lead: 0.04}
  character:
    kind: small
    level: character
    channels: {name: 0.22, lead: 0.15, text: -0.06, aligned_text: 0.13, covered_name: -0.1, covered_lead: 0.04}
  bm25:
    kind: lexical
    level: character
    channels: {text: 0.1}
  spelling:
    kind: lexical
    level: character
    weighting: cosine
    channels: {name: 0.03}
