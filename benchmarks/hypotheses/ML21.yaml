version: 2
title: Which method recovers a small causal graph best?
hypothesis: NOTEARS beats PC with many samples, GES beats it with few, and the methods lie far apart.
unit: one random graph of each density, with its samples
over:
  graph: [sparse, medium, dense]
  samples: [300, 1000]
conditions:
  pc: the PC algorithm, with partial correlations
  ges: greedy equivalence search, with BIC
  notears: linear NOTEARS, with an L1 penalty
metrics:
  shd: {better: lower, range: [0, null]}
claims:
  - hypothesis: "H1: With 1,000 samples, NOTEARS is nearer the true graph than PC for two densities or more."
    test: difference
    metric: shd
    treatment: notears
    baseline: pc
    min_effect: 0
    where: {samples: 1000}
    at_least: 2
  - hypothesis: &h2 "H2: With 300 samples, GES is never further from it than PC, and for some density it is nearer."
    test: no_worse
    metric: shd
    treatment: ges
    baseline: pc
    margin: 0.0001
    where: {samples: 300}
    at_least: 3
  - hypothesis: *h2
    test: difference
    metric: shd
    treatment: ges
    baseline: pc
    min_effect: 0
    where: {samples: 300}
    at_least: 1
  - hypothesis: "H3: With 1,000 samples and for two densities or more, the winner's distance is a fifth below the loser's."
    test: difference
    metric: shd
    treatment: {any_of: [pc, ges, notears]}
    baseline: {any_of: [pc, ges, notears]}
    min_effect: 0.2
    relative: true
    where: {samples: 1000}
    at_least: 2
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 10}
  full: {trials: 30}
