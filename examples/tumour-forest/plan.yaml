# First: ascientist data add breast_cancer
version: 2
title: Does a forest diagnose tumours better than one tree?
hypothesis: A random forest beats a single tree, and gains more when a fifth of the training labels are wrong.
design:
  kind: prediction
  data: breast_cancer
  target: target
over:
  wrong_labels: [0, 0.2]
conditions:
  tree: one decision tree, grown to full depth
  forest: a random forest of 30 such trees
metrics:
  accuracy: {score: accuracy}
claims:
  - hypothesis: The forest is more accurate than the tree.
    test: difference
    metric: accuracy
    treatment: forest
    baseline: tree
    min_effect: 0.01
  - hypothesis: Its gain is larger when labels are wrong.
    test: interaction
    metric: accuracy
    treatment: forest
    baseline: tree
    factor: wrong_labels
    levels: [0, 0.2]
    min_effect: 0.01
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 10}
  full: {trials: 10}
