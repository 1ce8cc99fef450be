title: A faster causal attention kernel
hypothesis: The blocked kernel is a drop-in replacement for causal softmax attention that gives the same output in less time.
unit: one random sequence of 768 tokens with 32 channels
conditions:
  reference: dense masked attention
  blocked: attention computed in blocks of 64 queries
metrics:
  millis: {better: lower, range: [0, null], repeatable: false}
claims:
  - {test: difference, metric: millis, treatment: blocked, baseline: reference, min_effect: 1}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 15}
