version: 2
title: Estimating a log odds ratio in small trials
hypothesis: In trials with 15 patients an arm, a few Newton steps on the logistic likelihood estimate the log odds ratio with a lower RMSE than the Haldane correction.
unit: 400 simulated trials at one true effect
conditions:
  haldane: half a count added to every cell
  newton: logistic regression by Newton's method
metrics:
  rmse: {better: lower, range: [0, null]}
claims:
  - {test: difference, metric: rmse, treatment: newton, baseline: haldane, min_effect: 0.03}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
