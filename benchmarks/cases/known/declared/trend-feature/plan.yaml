version: 2
title: A smoothed trend feature for next-day direction
hypothesis: The gap between the price and its smoothed trend improves the prediction of the next day's direction.
design: {kind: prediction, data: table, target: up, split: {by: time, column: date}}
conditions:
  lags: logistic regression on three lagged returns
  with_trend: the same with the gap to the trend
metrics:
  accuracy: {score: accuracy}
mechanisms:
  trend_gap: the smoothed price minus the price
claims:
  - {test: difference, metric: accuracy, treatment: with_trend, baseline: lags, min_effect: 0.03, mechanism: trend_gap}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 20}
  full: {trials: all}
