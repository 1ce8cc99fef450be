title: Decomposition for river flow forecasts
hypothesis: Splitting the flow into a slow and a fast component lowers the one-day-ahead error of a linear autoregression.
unit: one simulated gauge of 700 days, the last 150 forecast
conditions:
  direct: ridge autoregression on the flow
  decomposed: ridge autoregression on the slow and fast components
metrics:
  rmse: {better: lower, range: [0, null]}
mechanisms:
  components: separates the flow with a Butterworth low-pass filter
claims:
  - {test: difference, metric: rmse, treatment: decomposed, baseline: direct, min_effect: 0.1, mechanism: components}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
