version: 2
title: A learned propagator for the heat equation
hypothesis: Once trained, a learned propagator solves the periodic 1D heat equation to within 2% faster than numerical solvers can.
unit: one random initial temperature profile, advanced to t = 0.2
conditions:
  solver: second-order finite differences
  surrogate: linear propagator fitted to 60 simulated step pairs
metrics:
  millis: {better: lower, range: [0, null], repeatable: false}
  rel_error: {better: lower, range: [0, null]}
claims:
  - {test: difference, metric: millis, treatment: surrogate, baseline: solver, min_effect: 5}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 15}
