version: 2
title: Standardising wine chemistry for nearest neighbours
hypothesis: On random splits of scikit-learn's wine data, standardising the features raises the test accuracy of a nearest-neighbour classifier.
unit: one random split of the 178 wines
conditions:
  raw: nearest neighbours on features as recorded, k chosen by cross-validation
  standardised: the same with features standardised on the training part
metrics:
  accuracy: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: accuracy, treatment: standardised, baseline: raw, min_effect: 0.1}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 15}
