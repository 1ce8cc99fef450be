version: 2
title: Does the kind of dropout change how well a small network is calibrated?
hypothesis: Dropout calibrates a small network better, and best when it stays on for predicting.
design: {kind: prediction, data: [breast_cancer, wine, digits], target: target}
conditions:
  none: a network of two hidden layers with no dropout
  units_30: drops 30% of the hidden units in training
  units_50: drops 50% of them
  inputs_30: drops 30% of the inputs, in blocks
  sampled_30: as units_30, and averages 20 predictions with dropout left on
metrics:
  ece: {score: ece}
  accuracy: {score: accuracy}
claims:
  - hypothesis: "H1: Sampling at prediction time gives a smaller calibration error than ordinary dropout, on two tables or more."
    test: difference
    metric: ece
    treatment: sampled_30
    baseline: units_30
    min_effect: 0
    at_least: 2
  - hypothesis: "H3: On two tables or more, some kind of dropout has a smaller calibration error than none."
    test: difference
    metric: ece
    treatment: {any_of: [units_30, units_50, inputs_30, sampled_30]}
    baseline: none
    min_effect: 0
    at_least: 2
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 10}
  full: {trials: 10}
limits:
  - "H2: It is about those tables on which every method turns out to pass an accuracy. `where` takes settings that are fixed beforehand, not chosen by the results."
