title: Boosted trees for shop footfall
hypothesis: Gradient boosting on lagged counts forecasts next-day footfall better than classical statistical forecasting.
unit: one simulated shop, 400 days of history and 80 one-step forecasts
conditions:
  smoothing: exponential smoothing, fitted by least squares on the history
  boosting: gradient boosting on the last 14 days
metrics:
  mae: {better: lower, range: [0, null]}
claims:
  - {test: difference, metric: mae, treatment: boosting, baseline: smoothing, min_effect: 3}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 15}
