version: 2
title: Record-to-record travel for short tours
hypothesis: With the same 2-opt moves and the same number of proposals, record-to-record travel finds shorter tours than simulated annealing.
unit: 30 random cities in the unit square, 8000 proposals
conditions:
  annealing: simulated annealing with geometric cooling
  record: accepts any tour within 2% of the best so far
metrics:
  length: {better: lower, range: [0, null]}
claims:
  - {test: difference, metric: length, treatment: record, baseline: annealing, min_effect: 0.3}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 16}
