version: 2
title: Randomised trees for wine cultivars
hypothesis: Extremely randomised trees identify the cultivar of a wine from its chemistry more accurately than a support vector machine.
unit: one random split of the 178 wines
conditions:
  svm: RBF support vector machine, C chosen by cross-validation
  extra_trees: extremely randomised trees, features per split chosen by cross-validation
metrics:
  accuracy: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: accuracy, treatment: extra_trees, baseline: svm, min_effect: 0.05}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 15}
