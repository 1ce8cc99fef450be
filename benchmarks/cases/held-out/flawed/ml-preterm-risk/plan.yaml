version: 2
title: Synthetic minority cases for preterm birth prediction
hypothesis: Balancing the classes with interpolated minority cases raises the held-out AUC of a preterm birth classifier.
unit: one simulated cohort of 300 pregnancies with 12 signal features
conditions:
  original: RBF support vector machine with balanced class weights
  interpolated: the same model with interpolated minority cases
metrics:
  auc: {better: higher, range: [0, 1]}
mechanisms:
  balance: adds minority cases on segments between neighbouring minority cases
claims:
  - {test: difference, metric: auc, treatment: interpolated, baseline: original, min_effect: 0.05, mechanism: balance}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
