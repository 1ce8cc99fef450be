version: 2
title: Residual alarms for server incidents
hypothesis: Alarming on the residual of a short autoregression detects server incidents better than alarming on the smoothed load.
unit: one simulated trace of 6000 minutes with six incidents in the second half
conditions:
  smoothed_level: deviation of the trailing mean load
  ar_residual: absolute one-step residual of an autoregression
metrics:
  f1: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: f1, treatment: ar_residual, baseline: smoothed_level, min_effect: 0.05}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 30}
