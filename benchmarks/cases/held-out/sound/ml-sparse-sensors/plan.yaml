title: Lasso and ridge when few sensors matter
hypothesis: When 5 of 80 independent predictors carry a linear signal, cross-validated lasso has lower test error than cross-validated ridge.
unit: one simulated table of 160 rows
conditions:
  ridge: ridge, penalty chosen from 40 values by cross-validation on the training rows
  lasso: lasso, penalty chosen from 40 values by cross-validation on the training rows
metrics:
  rmse: {better: lower, range: [0, null]}
claims:
  - {test: difference, metric: rmse, treatment: lasso, baseline: ridge, min_effect: 0.1}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
