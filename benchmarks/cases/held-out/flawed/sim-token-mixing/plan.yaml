version: 2
title: A mixing layer for next-token prediction
hypothesis: Adding a local mixing layer to a small autoregressive softmax model lowers its held-out next-token loss.
unit: one Markov source over 8 tokens, 600 training and 400 test tokens
conditions:
  plain: softmax read-out of the token embedding
  mixed: the same, with a smoothed copy of the embeddings alongside
metrics:
  nll: {better: lower, range: [0, null]}
mechanisms:
  mix: a width-3 convolution over the embeddings
claims:
  - {test: difference, metric: nll, treatment: mixed, baseline: plain, min_effect: 0.1, mechanism: mix}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 15}
