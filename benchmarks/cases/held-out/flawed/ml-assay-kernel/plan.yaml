version: 2
title: Per-feature kernel widths for small assays
hypothesis: An RBF classifier with a separate width for each descriptor generalises better on small assays than one with a shared width.
unit: one simulated assay of 80 compounds, five-fold cross-validation
conditions:
  shared: kernel ridge classifier with one width, 60 search steps
  per_feature: kernel ridge classifier with a width per descriptor, 60 search steps
metrics:
  accuracy: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: accuracy, treatment: per_feature, baseline: shared, min_effect: 0.02}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 24}
