title: One autoregression for many short sales series
hypothesis: For 40 short simulated series that share nearly the same dynamics, one pooled autoregression forecasts one step ahead better than a separate one per series, with order and penalty tuned for both.
unit: one simulated panel of 40 series, 24 weeks of history and 12 rolling forecasts each
conditions:
  local: a ridge autoregression per series
  pooled: one ridge autoregression for all series
metrics:
  rmse: {better: lower, range: [0, null]}
claims:
  - {test: difference, metric: rmse, treatment: pooled, baseline: local, min_effect: 0.01}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
