version: 2
title: Searching for activation functions
hypothesis: An activation found by search generalises better than tanh in a random-feature network on a small noisy classification task.
unit: one task with 80 training and 60 test points
conditions:
  tanh: tanh features with a ridge read-out
  searched: the chosen member of a family of tanh-plus-sine activations
metrics:
  accuracy: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: accuracy, treatment: searched, baseline: tanh, min_effect: 0.02}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 24}
