version: 2
title: Nearest neighbours for screening from voice
hypothesis: k-NN detects the disease in new patients from voice features better than logistic regression.
design: {kind: prediction, data: table, target: status, split: {by: group, column: speaker}}
conditions:
  logistic: logistic regression
  knn: 3 nearest neighbours
metrics:
  accuracy: {score: accuracy}
claims:
  - {test: difference, metric: accuracy, treatment: knn, baseline: logistic, min_effect: 0.05}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 3}
