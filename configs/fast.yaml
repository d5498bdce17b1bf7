experts:
  word:
    kind: small
    level: word
    channels: {name: 0.1, lead: 0.1, text: 0, aligned_lead: 0.03, aligned_text: 0.1, covered_name: -0.1, covered_lead: 0.05}
  morpheme:
    kind: small
    level: morpheme
    channels: {name: 0.1, lead: 0.1, text: 0, aligned_lead: 0.03, aligned_text: 0.1, covered_name: -0.1, covered_lead: 0.05}
  character:
    kind: small
    level: character
    channels: {name: 0.1, lead: 0.1, text: 0, aligned_lead: 0.03, aligned_text: 0.1, covered_name: -0.1, covered_lead: 0.05}
  bm25:
    kind: lexical
    level: character
    channels: {lead: 0.02, text: 0.1}
  spelling:
    kind: lexical
    level: character
    weighting: cosine
    channels: {name: 0.03}
