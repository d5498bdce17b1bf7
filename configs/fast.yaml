# Small experts only: nothing to download, and two minutes or so on a laptop.
#
# `channels` are the router's starting weights, tuned on the odd rows of the Descriptions test.
# `bare` ones, for terms with no definition, are tuned on the tuning rows of the Unseen terms test.
# The negative ones are meant: a description seldom holds the words of its own term, and
# subtracting `text` from `lead` takes out the topic that an entry shares with its neighbours.
experts:
  word:
    kind: small
    level: word
    channels: &small
      name: 0.26
      lead: 0.18
      text: -0.1
      context: 0.1
      aligned_text: 0.06
      aligned_context: 0.12
      covered_name: -0.07
      covered_lead: 0.03
    bare: {name: 0.2}
  morpheme:
    kind: small
    level: morpheme
    channels: *small
    bare: {name: 0.25}
  character:
    kind: small
    level: character
    channels: *small
    bare: {name: 0.55}
  bm25:
    kind: lexical
    level: character
    channels: {name: -0.25, text: 0.1}
    bare: {quoted_name: -2.5}
  # For terms that are half remembered. The gate turns it up when a query resembles a name.
  spelling:
    kind: lexical
    level: character
    weighting: cosine
    channels: {name: 0.03}
router:
  bare_lift: 2.5  # tuned on the odd rows, with the definitions of 30% of the concepts removed
