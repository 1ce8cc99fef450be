version: 2
title: Bagging regression trees on Friedman's first problem
hypothesis: On the Friedman 1 problem with 400 rows, averaging 25 bootstrapped trees gives lower test error than one tree with a cross-validated leaf size.
unit: one generated table of 400 rows
conditions:
  single_tree: one regression tree, leaf size chosen by cross-validation
  bagged: the mean of 25 fully grown trees on bootstrap samples
metrics:
  rmse: {better: lower, range: [0, null]}
claims:
  - {test: difference, metric: rmse, treatment: bagged, baseline: single_tree, min_effect: 0.3}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 15}
