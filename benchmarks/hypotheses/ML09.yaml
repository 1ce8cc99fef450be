version: 2
title: Which search tunes a forest best in 20 tries?
hypothesis: Bayesian search beats random search, which does no worse than a grid.
design: {kind: prediction, data: [breast_cancer, wine, digits], target: target}
conditions:
  grid: 20 points of a grid
  random: 20 random points
  bayesian: 20 points that a Gaussian process proposes
metrics:
  accuracy: {score: accuracy}
  best_validation: {better: higher, range: [0, 1]}  # the best cross-validated accuracy within the training rows
claims:
  - hypothesis: "H1: On two tables or more, Bayesian search finds a better validation score than random search."
    test: difference
    metric: best_validation
    treatment: bayesian
    baseline: random
    min_effect: 0
    at_least: 2
  - hypothesis: "H2: On two tables or more, random search finds as good a validation score as the grid, or a better one."
    test: no_worse
    metric: best_validation
    treatment: random
    baseline: grid
    margin: 0.0001
    at_least: 2
  - hypothesis: "H3: On some table, the forest from Bayesian search is half a point more accurate on new rows than the grid's."
    test: difference
    metric: accuracy
    treatment: bayesian
    baseline: grid
    min_effect: 0.005
    at_least: 1
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 10}
  full: {trials: 10}
