version: 2
title: Flags for blank fields on loan forms
hypothesis: In simulated applications where people with high debt more often leave the debt field blank, adding a missing-value flag to mean imputation raises the test AUC of logistic regression.
unit: one simulated table of 2000 applications
conditions:
  imputed: mean imputation fitted on the training rows
  flagged: the same imputation with a flag for the blank field
metrics:
  auc: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: auc, treatment: flagged, baseline: imputed, min_effect: 0.02}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
