version: 2
title: Neighbour models for screening by voice
hypothesis: A nearest-neighbour model detects Parkinson's disease in new patients from voice features more accurately than logistic regression.
unit: one simulated study of 480 voice recordings
conditions:
  logistic: standardised logistic regression, penalty chosen by cross-validation
  neighbours: standardised nearest neighbours, k chosen by cross-validation
metrics:
  accuracy: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: accuracy, treatment: neighbours, baseline: logistic, min_effect: 0.05}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 12}
